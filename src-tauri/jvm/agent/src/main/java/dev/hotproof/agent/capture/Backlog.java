package dev.hotproof.agent.capture;

import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicLong;

/** A bounded queue that never makes a producer wait. It drops its oldest entries, and counts them. */
final class Backlog {
    private static final int WEIGHT_BITS = 40;
    private static final long ONE_ENTRY = 1L << WEIGHT_BITS;

    private final Queue<Entry> entries = new ConcurrentLinkedQueue<>();
    /** The number of entries above their weight, so that the program's threads contend for one word and not two. */
    private final AtomicLong load = new AtomicLong();
    private final AtomicLong dropped = new AtomicLong();
    private final int mostEntries;
    private final int mostWeight;

    Backlog(int mostEntries, int mostWeight) {
        this.mostEntries = mostEntries;
        this.mostWeight = mostWeight;
    }

    void add(Entry entry) {
        load.addAndGet(ONE_ENTRY + entry.weight());
        entries.add(entry);
        while (isOverfull() && poll() != null) {
            dropped.incrementAndGet();
        }
    }

    void lose(long count) {
        dropped.addAndGet(count);
    }

    /** What is queued now, oldest first. */
    List<Entry> takeAll() {
        return take(size());
    }

    int size() {
        return (int) (load.get() >> WEIGHT_BITS);
    }

    List<Entry> take(int most) {
        List<Entry> taken = new ArrayList<>();
        Entry entry;
        for (int left = most; left > 0 && (entry = poll()) != null; left--) {
            taken.add(entry);
        }
        return taken;
    }

    long dropped() {
        return dropped.get();
    }

    long takeDropped() {
        return dropped.getAndSet(0);
    }

    private boolean isOverfull() {
        long now = load.get();
        return now >> WEIGHT_BITS > mostEntries || now % ONE_ENTRY > mostWeight;
    }

    private Entry poll() {
        Entry entry = entries.poll();
        if (entry != null) {
            load.addAndGet(-ONE_ENTRY - entry.weight());
        }
        return entry;
    }
}
