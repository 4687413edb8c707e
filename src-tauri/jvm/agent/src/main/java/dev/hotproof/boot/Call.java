package dev.hotproof.boot;

import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicReference;

/** One invocation or HTTP request: what it has counted, and the work it has handed to other threads. */
public final class Call {
    /** The agent's own state for a call. */
    public interface Attachment {
        String invocationId();

        /** False for a request that somebody else sent. */
        boolean hasReply();
    }

    public final Attachment attachment;

    final Owners.Ticket ticket = new Owners.Ticket();
    /** The key of the HTTP request that this call is, until its server is done with it. */
    final AtomicReference<Object> request = new AtomicReference<>();
    /** Null until it has handed out work. */
    final AtomicReference<IdentityTable<PoolLedger>> pools = new AtomicReference<>();
    final AtomicBoolean ended = new AtomicBoolean();
    volatile boolean handedOut;
    /** When it replied, if it lingers for the work that it handed out; else 0. */
    volatile long repliedAt;

    private final ConcurrentHashMap<Integer, AtomicLong> counts = new ConcurrentHashMap<>();

    Call(Attachment attachment) {
        this.attachment = attachment;
        ticket.call = this;
    }

    void count(int counter) {
        add(counts, counter, 1);
    }

    /** Adds its own hits to those of other calls. */
    public void addCountsTo(ConcurrentHashMap<Integer, AtomicLong> sums) {
        for (Map.Entry<Integer, AtomicLong> entry : counts.entrySet()) {
            add(sums, entry.getKey(), entry.getValue().get());
        }
    }

    private static void add(ConcurrentHashMap<Integer, AtomicLong> counts, Integer counter, long hits) {
        AtomicLong count = counts.get(counter);
        if (count == null) {
            count = counts.putIfAbsent(counter, new AtomicLong(hits));
        }
        if (count != null) {
            count.addAndGet(hits);
        }
    }

    /** How often it has hit each counter. */
    public Map<Integer, Long> counts() {
        Map<Integer, Long> snapshot = new TreeMap<>();
        for (Integer counter : Counters.LASTING) {
            snapshot.put(counter, 1L);
        }
        for (Map.Entry<Integer, AtomicLong> entry : counts.entrySet()) {
            snapshot.put(entry.getKey(), entry.getValue().get());
        }
        return snapshot;
    }
}
