package bench;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.math.BigDecimal;
import java.util.List;
import java.util.concurrent.locks.LockSupport;

/** A program to stop in. It has 200 threads, and serves an order with new values for each line of input. */
public final class Depot {
    private static final int THREADS = 200;

    private enum Size { LARGE }

    private long served;

    private Depot() {}

    public static void main(String[] args) throws IOException {
        for (int i = 1; i < THREADS; i++) {
            Thread idle = new Thread(Depot::idle, "idle-" + i);
            idle.setDaemon(true);
            idle.start();
        }
        Depot depot = new Depot();
        depot.serve(0);
        System.out.println("ready");
        BufferedReader input = new BufferedReader(new InputStreamReader(System.in));
        for (int number = 1; input.readLine() != null; number++) {
            depot.serve(number);
        }
    }

    private static void idle() {
        for (;;) {
            LockSupport.park();
        }
    }

    private void serve(int number) {
        weigh(number, "sku " + number, new int[] {number, 2, 3}, new Parcel(number), BigDecimal.valueOf(number, 2));
        pack(3, "sku " + number, new Parcel(250), new Order(7));
    }

    private void weigh(int quantity, String sku, int[] sizes, Parcel parcel, BigDecimal price) {
        Size size = Size.LARGE;
        served += quantity + sku.length() + sizes.length + parcel.grams + price.scale() + size.ordinal(); // @flat
    }

    private void pack(int quantity, String sku, Parcel parcel, Order order) {
        List<String> items = order.items;
        served += quantity + sku.length() + parcel.grams + items.size(); // @nested
    }
}
