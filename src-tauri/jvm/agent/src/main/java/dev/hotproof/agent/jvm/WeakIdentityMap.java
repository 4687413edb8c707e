package dev.hotproof.agent.jvm;

import java.lang.ref.ReferenceQueue;
import java.lang.ref.WeakReference;
import java.util.concurrent.ConcurrentHashMap;

/** Notes about the application's objects that neither keep them alive nor call their {@code equals}. */
public final class WeakIdentityMap<V> {
    private static final class Key extends WeakReference<Object> {
        private final int hash;

        Key(Object referent, ReferenceQueue<Object> queue) {
            super(referent, queue);
            hash = System.identityHashCode(referent);
        }

        @Override
        public int hashCode() {
            return hash;
        }

        @Override
        public boolean equals(Object other) {
            return other == this || other instanceof Key && get() != null && get() == ((Key) other).get();
        }
    }

    private final ConcurrentHashMap<Object, V> entries = new ConcurrentHashMap<>();
    private final ReferenceQueue<Object> collected = new ReferenceQueue<>();

    public V get(Object key) {
        return entries.get(new Key(key, null));
    }

    /** Returns the value that the key now has. */
    public V putIfAbsent(Object key, V value) {
        for (Object stale; (stale = collected.poll()) != null; ) {
            entries.remove(stale);
        }
        V present = entries.putIfAbsent(new Key(key, collected), value);
        return present == null ? value : present;
    }

    public V remove(Object key) {
        return entries.remove(new Key(key, null));
    }
}
