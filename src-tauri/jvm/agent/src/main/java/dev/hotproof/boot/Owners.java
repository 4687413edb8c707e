package dev.hotproof.boot;

import java.lang.ref.WeakReference;
import java.util.concurrent.atomic.AtomicReferenceArray;

/**
 * Which call each task, thread or subscriber belongs to. One table serves all calls, so a look-up costs the same
 * however many requests run. It is bounded, keeps no object of the program alive, and takes no lock, because the
 * scheduler of virtual threads runs through it.
 */
final class Owners {
    private static final int BUCKETS = 1 << 14;
    private static final int LONGEST_CHAIN = 64;

    /** What entries hold in place of their call, so that one write ends them all. */
    static final class Ticket {
        volatile Call call;
    }

    private static final class Node extends WeakReference<Object> {
        final Ticket ticket;
        final Node next;

        Node(Object key, Ticket ticket, Node next) {
            super(key);
            this.ticket = ticket;
            this.next = next;
        }
    }

    private final AtomicReferenceArray<Node> buckets = new AtomicReferenceArray<>(BUCKETS);

    /** The running call that owns the key, or null. */
    Call get(Object key) {
        for (Node node = buckets.get(bucket(key)); node != null; node = node.next) {
            if (node.get() == key) {
                return node.ticket.call;
            }
        }
        return null;
    }

    /** Gives the key to {@code owner}, or to none. A full table leaves it with none. */
    void put(Object key, Call owner) {
        int bucket = bucket(key);
        while (true) {
            Node head = buckets.get(bucket);
            int live = 0;
            boolean isTidy = true;
            for (Node node = head; node != null; node = node.next) {
                boolean stays = stays(node, node.get(), key);
                live += stays ? 1 : 0;
                isTidy &= stays;
            }
            Node rest = isTidy ? head : without(head, key);
            boolean adds = owner != null && live < LONGEST_CHAIN;
            if (buckets.compareAndSet(bucket, head, adds ? new Node(key, owner.ticket, rest) : rest)) {
                return;
            }
        }
    }

    private static Node without(Node head, Object key) {
        Node rest = null;
        for (Node node = head; node != null; node = node.next) {
            Object held = node.get();
            if (stays(node, held, key)) {
                rest = new Node(held, node.ticket, rest);
            }
        }
        return rest;
    }

    private static boolean stays(Node node, Object held, Object replaced) {
        return held != null && held != replaced && node.ticket.call != null;
    }

    private static int bucket(Object key) {
        return System.identityHashCode(key) & (BUCKETS - 1);
    }
}
