package dev.hotproof.agent.capture;

import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicLong;

/** A bounded queue that never makes a producer wait. It drops its oldest entries, and counts them. */
final class Backlog {
    private final Queue<Entry> entries = new ConcurrentLinkedQueue<>();
    private final AtomicLong weight = new AtomicLong();
    private final AtomicLong size = new AtomicLong();
    private final AtomicLong dropped = new AtomicLong();
    private final int mostEntries;
    private final int mostWeight;

    Backlog(int mostEntries, int mostWeight) {
        this.mostEntries = mostEntries;
        this.mostWeight = mostWeight;
    }

    void add(Entry entry) {
        entries.add(entry);
        size.incrementAndGet();
        weight.addAndGet(entry.weight());
        while ((size.get() > mostEntries || weight.get() > mostWeight) && poll() != null) {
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
        return (int) size.get();
    }

    List<Entry> take(int most) {
        List<Entry> taken = new ArrayList<>();
        Entry entry;
        for (int left = most; left > 0 && (entry = poll()) != null; left--) {
            taken.add(entry);
        }
        return taken;
    }

    long takeDropped() {
        return dropped.getAndSet(0);
    }

    private Entry poll() {
        Entry entry = entries.poll();
        if (entry != null) {
            size.decrementAndGet();
            weight.addAndGet(-entry.weight());
        }
        return entry;
    }
}
