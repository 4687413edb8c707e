package dev.hotproof.agent.capture;

import java.lang.ref.WeakReference;
import java.util.concurrent.atomic.AtomicReferenceArray;

/**
 * The state of each open statement or result set, by its identity, without keeping it alive. These come and go with every
 * query, so threads share no lock or count here, as they would in a ConcurrentHashMap.
 */
final class OpenObjects {
    private static final int BUCKETS = 1 << 10;

    private static final class Node extends WeakReference<Object> {
        final StatementState state;
        final Node next;

        Node(Object key, StatementState state, Node next) {
            super(key);
            this.state = state;
            this.next = next;
        }
    }

    private final AtomicReferenceArray<Node> buckets = new AtomicReferenceArray<>(BUCKETS);

    StatementState get(Object key) {
        return find(buckets.get(bucket(key)), key);
    }

    /** Returns the state that the key now has. Objects of its bucket that were collected unclosed are forgotten. */
    StatementState putIfAbsent(Object key, StatementState state) {
        int bucket = bucket(key);
        while (true) {
            Node head = buckets.get(bucket);
            StatementState present = find(head, key);
            if (present != null) {
                return present;
            } else if (buckets.compareAndSet(bucket, head, new Node(key, state, without(head, null)))) {
                return state;
            }
        }
    }

    StatementState remove(Object key) {
        int bucket = bucket(key);
        while (true) {
            Node head = buckets.get(bucket);
            StatementState present = find(head, key);
            if (present == null || buckets.compareAndSet(bucket, head, without(head, key))) {
                return present;
            }
        }
    }

    private static StatementState find(Node head, Object key) {
        for (Node node = head; node != null; node = node.next) {
            if (node.get() == key) {
                return node.state;
            }
        }
        return null;
    }

    /** The chain without that key and the collected ones. What follows the last of them is shared. */
    private static Node without(Node head, Object key) {
        Node shared = head;
        for (Node node = head; node != null; node = node.next) {
            Object held = node.get();
            shared = held == null || held == key ? node.next : shared;
        }
        Node rest = shared;
        for (Node node = head; node != shared; node = node.next) {
            Object held = node.get();
            rest = held == null || held == key ? rest : new Node(held, node.state, rest);
        }
        return rest;
    }

    private static int bucket(Object key) {
        return System.identityHashCode(key) & (BUCKETS - 1);
    }
}
