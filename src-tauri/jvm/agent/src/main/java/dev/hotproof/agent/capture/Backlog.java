package dev.hotproof.agent.capture;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicReference;

/**
 * A bounded queue that never makes a producer wait. It drops its oldest entries, and counts them.
 *
 * <p>A producer pushes onto a chain, with one atomic write. The reader takes whole chains, cuts them into short stretches,
 * and walks only those that it hands on. While nobody reads, two full chains are held, and the reader cuts them to the bound.
 */
final class Backlog {
    private static final int STRETCH = 64;

    /** An entry, with the totals of the chain that it heads. */
    private static final class Link {
        final Entry entry;
        final int weight;
        final int chainSize;
        final long chainWeight;
        Link older;
        /** The head of the stretch before this link's. */
        Link landmark;

        Link(Entry entry, Link older) {
            this.entry = entry;
            this.older = older;
            weight = entry.weight();
            chainSize = older == null ? 1 : older.chainSize + 1;
            chainWeight = older == null ? weight : older.chainWeight + weight;
            landmark = older == null || older.chainSize % STRETCH == 0 ? older : older.landmark;
        }

        /** Returns the next older link. */
        Link detach() {
            Link next = older;
            older = null;
            landmark = null;
            return next;
        }
    }

    /** What has been added since the reader last looked. */
    private static final class Arrivals {
        final Link newest;
        /** The chain before, which is full. Null when there is none. */
        final Link full;
        final long dropped;

        Arrivals(Link newest, Link full, long dropped) {
            this.newest = newest;
            this.full = full;
            this.dropped = dropped;
        }
    }

    private final AtomicReference<Arrivals> arrivals = new AtomicReference<>();
    private final AtomicLong dropped = new AtomicLong();
    private final int mostEntries;
    private final int mostWeight;

    /** The reader's, oldest first: single entries, and after them the heads of stretches that have not been walked. */
    private final Deque<Link> singles = new ArrayDeque<>();
    private final Deque<Link> stretches = new ArrayDeque<>();
    private int size;
    private long weight;

    Backlog(int mostEntries, int mostWeight) {
        this.mostEntries = mostEntries;
        this.mostWeight = mostWeight;
    }

    void add(Entry entry) {
        Arrivals before;
        do {
            before = arrivals.get();
        } while (!arrivals.compareAndSet(before, with(before, entry)));
    }

    private Arrivals with(Arrivals before, Entry entry) {
        if (before == null) {
            return new Arrivals(new Link(entry, null), null, 0);
        } else if (before.newest.chainSize < mostEntries && before.newest.chainWeight <= mostWeight) {
            return new Arrivals(new Link(entry, before.newest), before.full, before.dropped);
        }
        return new Arrivals(new Link(entry, null), before.newest, before.dropped + (before.full == null ? 0 : before.full.chainSize));
    }

    void lose(long count) {
        dropped.addAndGet(count);
    }

    /** What is queued now, oldest first. */
    List<Entry> takeAll() {
        return take(mostEntries);
    }

    synchronized int size() {
        keepNewest(mostEntries);
        return size;
    }

    synchronized List<Entry> take(int most) {
        keepNewest(mostEntries);
        List<Entry> taken = new ArrayList<>();
        while (taken.size() < most && size > 0) {
            if (singles.isEmpty()) {
                unchainOldest(mostEntries);
            }
            taken.add(removeOldest());
        }
        return taken;
    }

    synchronized void keepNewest(int most) {
        Arrivals arrived = arrivals.getAndSet(null);
        if (arrived != null) {
            lose(arrived.dropped);
            append(arrived.full);
            append(arrived.newest);
        }
        int before = size;
        while (size > most || weight > mostWeight) {
            if (singles.isEmpty()) {
                unchainOldest(most);
            } else {
                removeOldest();
            }
        }
        lose(before - size);
    }

    long dropped() {
        keepNewest(mostEntries);
        return dropped.get();
    }

    long takeDropped() {
        keepNewest(mostEntries);
        return dropped.getAndSet(0);
    }

    private void append(Link chain) {
        if (chain == null) {
            return;
        }
        Deque<Link> heads = new ArrayDeque<>();
        for (Link head = chain; head != null; head = head.landmark) {
            heads.addFirst(head);
        }
        stretches.addAll(heads);
        size += chain.chainSize;
        weight += chain.chainWeight;
    }

    /** Leaves out the entries that are past the bounds. */
    private void unchainOldest(int most) {
        Link head = stretches.remove();
        Link end = head.landmark;
        size -= head.chainSize - (end == null ? 0 : end.chainSize);
        weight -= head.chainWeight - (end == null ? 0 : end.chainWeight);
        for (Link link = head; link != end && size < most && weight + link.weight <= mostWeight; link = link.detach()) {
            singles.addFirst(link);
            size++;
            weight += link.weight;
        }
        // The next stretch still points at it.
        head.detach();
    }

    private Entry removeOldest() {
        Link oldest = singles.remove();
        size--;
        weight -= oldest.weight;
        return oldest.entry;
    }
}
