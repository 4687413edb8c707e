package bench;

import java.util.Scanner;

/** For each count on standard input, passes its hot line that often and prints the nanoseconds that took. */
public final class Hot {
    private long total;
    private int wanted = -1;

    private Hot() {}

    private void add(int value) {
        total = total * 31 + value; // @hot
    }

    /** Not part of main: a frame that was running when its class was rewritten is never compiled again. */
    private long time(int count) {
        long began = System.nanoTime();
        for (int value = 0; value < count; value++) {
            add(value);
        }
        return System.nanoTime() - began;
    }

    public static void main(String[] arguments) {
        Hot hot = new Hot();
        Scanner counts = new Scanner(System.in);
        System.out.println("ready");
        for (int round = 1; counts.hasNextInt(); round++) {
            System.out.println("round " + round + ": " + hot.time(counts.nextInt()) + " ns, " + hot.total);
        }
    }
}
