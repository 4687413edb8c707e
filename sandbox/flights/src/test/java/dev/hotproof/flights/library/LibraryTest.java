package dev.hotproof.flights.library;

import static org.junit.jupiter.api.Assertions.assertTrue;

import java.util.Set;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Phaser;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;

class LibraryTest {
    /** The journal goes to disk two entries at a time. */
    private final Phaser flush = new Phaser(2);

    private final Catalogue catalogue = new Catalogue(Set.of("Atlas", "Almanac"), this::record);
    private final Loans loans = new Loans(this::record);
    private final CountDownLatch jobs = new CountDownLatch(2);

    @Test
    void lendsOneTitleWhileAnotherIsWithdrawn() throws InterruptedException {
        start("front-desk", () -> loans.lend("Atlas", catalogue));
        start("back-office", () -> catalogue.withdraw("Almanac", loans));
        boolean finished = jobs.await(1, TimeUnit.SECONDS);
        assertTrue(finished, "both jobs finished");
    }

    private void record(String entry) {
        flush.arriveAndAwaitAdvance();
    }

    private void start(String name, Runnable job) {
        Thread thread = new Thread(() -> {
            job.run();
            jobs.countDown();
        }, name);
        thread.setDaemon(true);
        thread.start();
    }
}
