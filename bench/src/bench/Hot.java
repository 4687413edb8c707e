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

    public static void main(String[] arguments) {
        Hot hot = new Hot();
        Scanner counts = new Scanner(System.in);
        System.out.println("ready");
        for (int round = 1; counts.hasNextInt(); round++) {
            int count = counts.nextInt();
            long began = System.nanoTime();
            for (int value = 0; value < count; value++) {
                hot.add(value);
            }
            System.out.println("round " + round + ": " + (System.nanoTime() - began) + " ns, " + hot.total);
        }
    }
}
