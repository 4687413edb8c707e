package dev.hotproof.boot;

import java.util.Arrays;
import java.util.concurrent.atomic.AtomicIntegerFieldUpdater;
import java.util.concurrent.atomic.AtomicLongFieldUpdater;

/**
 * One fast breakpoint or logpoint: its switch, its counts and its ring. The debugger reads and writes the fields by
 * name, so it needs no thread to do so. It also defines this class and {@link FastSite} in a JVM without the agent.
 */
public final class FastProbe implements Runnable {
    static final int ON = 1;
    static final int SPENT = 2;

    static final int LOGS = 0;
    static final int STOPS_ONCE = 1;
    /** Hands every true or throwing hit to the debugger, which treats it as that of an ordinary breakpoint. */
    static final int FILTERS = 3;

    private static final int TICK_MILLIS = 500;
    private static final int MAX_TEXT = 1000;
    private static final AtomicIntegerFieldUpdater<FastProbe> STATE =
            AtomicIntegerFieldUpdater.newUpdater(FastProbe.class, "state");
    private static final AtomicLongFieldUpdater<FastProbe> WRITTEN =
            AtomicLongFieldUpdater.newUpdater(FastProbe.class, "written");
    private static final AtomicLongFieldUpdater<FastProbe> ERRORS =
            AtomicLongFieldUpdater.newUpdater(FastProbe.class, "errors");

    /** Ticks until all probes go inert. A living debugger keeps topping it up. */
    static volatile int credit;
    /** Set by the agent's first call. Until then {@link Calls} may not exist. */
    static volatile boolean hasCalls;
    private static volatile FastProbe[] all = {};
    private static boolean isWatched;

    final long id;
    final int mode;
    /** For the debugger that finds this left over. */
    final String description;
    volatile Class<?>[] hosts = {};
    volatile int state;
    volatile boolean removed;
    /** Not atomic, to keep the false path cheap, so threads that collide lose counts. */
    long falseConditions;
    volatile long errors;

    private final String[] ring;
    volatile long written;
    /** While the debugger reads the ring, records from this number on would overwrite what it reads. */
    volatile long limit = Long.MAX_VALUE;
    /** The records below this number may never arrive. */
    volatile long skipped;

    private FastProbe(long id, int mode, int capacity, String description) {
        this.id = id;
        this.mode = mode;
        this.ring = new String[capacity];
        this.description = description;
    }

    /** Takes no lock: the debugger makes one at a time, and could have suspended the thread that held it. */
    static FastProbe create(long id, int mode, int capacity, String description) {
        FastProbe probe = new FastProbe(id, mode, capacity, description);
        FastProbe[] kept = new FastProbe[all.length + 1];
        int count = 0;
        for (FastProbe other : all) {
            if (!other.removed) {
                kept[count++] = other;
            }
        }
        kept[count++] = probe;
        all = Arrays.copyOf(kept, count);
        if (!isWatched) {
            Thread watch = new Thread(new FastProbe(0, LOGS, 0, ""), "hotproof-probes");
            watch.setDaemon(true);
            watch.setContextClassLoader(null);
            watch.start();
            isWatched = true;
        }
        return probe;
    }

    /** Uses up the credit, and lets go of the application's classes that removed probes hold. */
    @Override
    public void run() {
        while (true) {
            try {
                Thread.sleep(TICK_MILLIS);
                if (credit > 0) {
                    credit--;
                }
                FastSite.sweep();
            } catch (InterruptedException | VirtualMachineError passing) {
                // Were this thread to end, probes would outlive their debugger.
            }
        }
    }

    boolean spend() {
        return mode != STOPS_ONCE || STATE.compareAndSet(this, ON, SPENT);
    }

    /** Says whether it is the first. */
    boolean countError() {
        return ERRORS.getAndIncrement(this) == 0;
    }

    /** A record is its number, time, kind, thread and text, with a NUL between them. The oldest is overwritten. */
    void record(char kind, String text) {
        String thread = Thread.currentThread().getName().replace('\0', ' ');
        String rest = "\0" + System.currentTimeMillis() + '\0' + kind + '\0' + cut(thread) + '\0' + text;
        long number = WRITTEN.getAndIncrement(this);
        if (number < limit) {
            ring[(int) number & (ring.length - 1)] = number + rest;
        } else {
            skipped = number + 1;
        }
    }

    /** A value as it is now, since it may have changed by the time it is read. */
    static String show(Object value) {
        if (value instanceof String) {
            return '"' + cut((String) value) + '"';
        }
        if (value instanceof Character) {
            return "'" + value + "'";
        }
        if (value instanceof Enum) {
            return ((Enum<?>) value).name();
        }
        if (value != null && value.getClass().isArray()) {
            String wrapped = Arrays.deepToString(new Object[] {value});
            return cut(wrapped.substring(1, wrapped.length() - 1));
        }
        return cut(String.valueOf(String.valueOf(value)));
    }

    static String describe(Throwable thrown) {
        try {
            return cut(thrown.toString());
        } catch (RuntimeException unprintable) {
            return thrown.getClass().getName();
        }
    }

    private static String cut(String text) {
        return text.length() <= MAX_TEXT ? text : text.substring(0, MAX_TEXT) + '\u2026';
    }
}
