package bench;

import java.util.ArrayList;
import java.util.List;

/** An object of objects. */
public final class Order {
    public final String customer;
    public final List<String> items = new ArrayList<>();

    Order(int number) {
        customer = "customer " + number;
        items.add("mug " + number);
        items.add("kettle " + number);
    }
}
