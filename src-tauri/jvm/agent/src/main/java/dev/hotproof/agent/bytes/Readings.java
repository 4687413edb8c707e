package dev.hotproof.agent.bytes;

import dev.hotproof.agent.jvm.Internals;
import java.lang.ref.WeakReference;
import java.util.ArrayDeque;
import java.util.Deque;

/**
 * The classes that were read back last. The JVM never frees its copy of a class whose retransformation failed, which is
 * how one is read. So a class is read again only once the JVM has counted another redefinition of it.
 */
final class Readings {
    private static final int MOST = 32;

    /** What the JVM presented for a class, or for an outdated cache the bytes that it was last given. */
    static final class Reading extends WeakReference<Class<?>> {
        /** Null when the JVM withholds them. */
        byte[] bytes;
        boolean stale;

        private final int redefinitions;

        Reading(Class<?> type) {
            super(type);
            redefinitions = Internals.redefinitions(type);
        }
    }

    private final Deque<Reading> newestFirst = new ArrayDeque<>();

    /** Null unless it still holds. */
    synchronized Reading of(Class<?> type) {
        int redefinitions = Internals.redefinitions(type);
        newestFirst.removeIf(read -> read.get() == type && read.redefinitions != redefinitions);
        return newestFirst.stream().filter(read -> read.get() == type).findFirst().orElse(null);
    }

    synchronized void keep(Reading read) {
        if (read.bytes != null && read.redefinitions >= 0) {
            newestFirst.addFirst(read);
        }
        if (newestFirst.size() > MOST) {
            newestFirst.removeLast();
        }
    }

    synchronized void forget(Class<?> type) {
        newestFirst.removeIf(read -> read.get() == type);
    }
}
