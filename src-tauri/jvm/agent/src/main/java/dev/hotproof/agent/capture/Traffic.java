package dev.hotproof.agent.capture;

import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.atomic.AtomicInteger;

/**
 * Numbers everyone else's HTTP requests. Under a load test that floods capture, nearly every record would be made only to be
 * dropped, and would push out the failures. So only a sample of the requests is then recorded whole.
 */
final class Traffic {
    private static final int HEAVY_PER_SECOND = 1_000;
    private static final int SAMPLED_PER_SECOND = 10;
    /** A longer gap between two measurements means that the whole JVM stood still. */
    private static final double LONGEST_STEP_SECONDS = 0.4;

    private final AtomicInteger lastNumber = new AtomicInteger(ThreadLocalRandom.current().nextInt());
    private volatile int sampledOneIn = 1;
    private volatile boolean floodsLogs;
    private volatile boolean floodsSql;
    private int numberSeen = lastNumber.get();
    private long seenAt = System.nanoTime();

    CallRecords nextRequest() {
        int number = lastNumber.incrementAndGet();
        boolean isSpare = number % sampledOneIn != 0;
        return new CallRecords(number, isSpare && floodsLogs, isSpare && floodsSql);
    }

    /** Sizes the sample by the requests since the last time. */
    synchronized void measure(Session session) {
        floodsLogs = session.floodsLogs();
        floodsSql = session.floodsSql();
        long now = System.nanoTime();
        double seconds = (now - seenAt) / 1e9;
        int requests = lastNumber.get() - numberSeen;
        if (seconds <= LONGEST_STEP_SECONDS || requests == 0) {
            sampledOneIn = requests > seconds * HEAVY_PER_SECOND ? (int) (requests / seconds / SAMPLED_PER_SECOND) : 1;
        }
        numberSeen += requests;
        seenAt = now;
    }
}
