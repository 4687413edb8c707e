package dev.hotproof.flights.tickets;

import static org.junit.jupiter.api.Assertions.assertEquals;

import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Phaser;
import org.junit.jupiter.api.Test;

class BoxOfficeTest {
    /** The card processor settles payments in batches of two. */
    private final Phaser batch = new Phaser(2);

    private final BoxOffice office = new BoxOffice(customer -> batch.arriveAndAwaitAdvance());
    private final Set<Integer> seats = ConcurrentHashMap.newKeySet();

    @Test
    void everyCustomerGetsASeatOfTheirOwn() throws InterruptedException {
        List<Thread> counters = List.of(counter("north"), counter("south"));
        counters.forEach(Thread::start);
        for (Thread counter : counters) {
            counter.join();
        }
        assertEquals(2, seats.size(), "seats for two customers");
    }

    private Thread counter(String name) {
        return new Thread(() -> seats.add(office.sell("customer at " + name).seat()), name);
    }
}
