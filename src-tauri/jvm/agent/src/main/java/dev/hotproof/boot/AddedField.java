package dev.hotproof.boot;

import java.lang.ref.Reference;
import java.lang.ref.ReferenceQueue;
import java.lang.ref.WeakReference;
import java.lang.reflect.Array;
import java.util.concurrent.atomic.AtomicReferenceArray;

/**
 * The values of one instance field that a swap added, by the identity of their objects, which it holds weakly. Reading
 * takes no lock. The debugger reads {@code table} and its entries by their names.
 */
public final class AddedField {
    private static final class Entry extends WeakReference<Object> {
        final int hash;
        volatile Object value;

        Entry(Object owner, Object value, ReferenceQueue<Object> queue) {
            super(owner, queue);
            this.hash = System.identityHashCode(owner);
            this.value = value;
        }
    }

    private static final int SMALLEST = 16;

    private final Object initial;
    private final ReferenceQueue<Object> collected = new ReferenceQueue<>();
    /** Open addressing. An entry leaves only when the table is replaced, so a reader never misses one. */
    private volatile AtomicReferenceArray<Entry> table = new AtomicReferenceArray<>(SMALLEST);
    private int used;

    /** {@code arrayType} is an array of the field's primitive type, or of Object. */
    public AddedField(Class<?> arrayType) {
        initial = Array.get(Array.newInstance(arrayType.getComponentType(), 1), 0);
    }

    Object get(Object owner) {
        release();
        Entry entry = find(owner);
        return entry == null ? initial : entry.value;
    }

    void set(Object owner, Object value) {
        release();
        Entry entry = find(owner);
        if (entry == null) {
            add(owner, value);
        } else {
            entry.value = value;
        }
    }

    private Entry find(Object owner) {
        if (owner == null) {
            throw new NullPointerException("Cannot use a field of null");
        }
        AtomicReferenceArray<Entry> entries = table;
        int mask = entries.length() - 1;
        for (int at = System.identityHashCode(owner) & mask; ; at = at + 1 & mask) {
            Entry entry = entries.get(at);
            if (entry == null || entry.get() == owner) {
                return entry;
            }
        }
    }

    private synchronized void add(Object owner, Object value) {
        Entry raced = find(owner);
        if (raced != null) {
            raced.value = value;
            return;
        }
        if (used >= table.length() / 2) {
            rebuild();
        }
        insert(table, new Entry(owner, value, collected));
    }

    private void rebuild() {
        int live = 0;
        for (int at = 0; at < table.length(); at++) {
            live += isLive(table.get(at)) ? 1 : 0;
        }
        AtomicReferenceArray<Entry> next = new AtomicReferenceArray<>(Math.max(SMALLEST, Integer.highestOneBit(live) << 3));
        used = 0;
        for (int at = 0; at < table.length(); at++) {
            if (isLive(table.get(at))) {
                insert(next, table.get(at));
            }
        }
        table = next;
    }

    private static boolean isLive(Entry entry) {
        return entry != null && entry.get() != null;
    }

    private void insert(AtomicReferenceArray<Entry> entries, Entry entry) {
        int mask = entries.length() - 1;
        int at = entry.hash & mask;
        while (entries.get(at) != null) {
            at = at + 1 & mask;
        }
        entries.set(at, entry);
        used++;
    }

    /** Lets go of the values of objects that have been collected. */
    private void release() {
        for (Reference<?> gone; (gone = collected.poll()) != null; ) {
            ((Entry) gone).value = null;
        }
    }
}
