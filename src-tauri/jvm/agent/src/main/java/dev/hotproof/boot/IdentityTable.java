package dev.hotproof.boot;

import java.util.concurrent.atomic.AtomicReferenceArray;

/** A bounded identity map that takes no lock, because the scheduler of virtual threads runs through it. */
final class IdentityTable<V> {
    private static final int LONGEST_CHAIN = 64;

    private static final class Node<V> {
        final Object key;
        final V value;
        final Node<V> next;
        final int length;

        Node(Object key, V value, Node<V> next) {
            this.key = key;
            this.value = value;
            this.next = next;
            this.length = next == null ? 1 : next.length + 1;
        }
    }

    private final AtomicReferenceArray<Node<V>> buckets;

    IdentityTable(int bucketCount) {
        buckets = new AtomicReferenceArray<>(bucketCount);
    }

    V get(Object key) {
        return find(buckets.get(bucket(key)), key);
    }

    /** Returns the value that the key now has, or null when the table is full. */
    V putIfAbsent(Object key, V value) {
        int bucket = bucket(key);
        while (true) {
            Node<V> head = buckets.get(bucket);
            V present = find(head, key);
            if (present != null || head != null && head.length >= LONGEST_CHAIN) {
                return present;
            }
            if (buckets.compareAndSet(bucket, head, new Node<>(key, value, head))) {
                return value;
            }
        }
    }

    void clear() {
        for (int bucket = 0; bucket < buckets.length(); bucket++) {
            buckets.lazySet(bucket, null);
        }
    }

    private V find(Node<V> head, Object key) {
        for (Node<V> node = head; node != null; node = node.next) {
            if (node.key == key) {
                return node.value;
            }
        }
        return null;
    }

    private int bucket(Object key) {
        return (System.identityHashCode(key) & Integer.MAX_VALUE) % buckets.length();
    }
}
