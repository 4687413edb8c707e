package dev.hotproof.boot;

import java.util.Arrays;
import java.util.Map;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicReference;

/** The calls that are running, and which of them each thread is working for. */
public final class Calls {
    /** A stretch of one thread's work, done for one call or (null) for none. */
    static final class Scope {
        final Object key;
        final Call call;
        final Scope outer;
        /** It was entered by {@link Requests}, and will be left there. */
        boolean serves;
        /** Its request ends with it. */
        boolean isLast;
        /** Its request can be found by no other thread yet. */
        boolean isLocal;

        Scope(Object key, Call call, Scope outer) {
            this.key = key;
            this.call = call;
            this.outer = outer;
        }
    }

    /** Only its own thread uses it. */
    public static final class ThreadState {
        /** The agent's own state for this thread. */
        public Object attachment;

        int epoch;
        Scope scope;
        boolean inPoolTask;

        private ThreadState() {}

        /** The call that the thread is working for, or null. Those of an earlier epoch have all ended. */
        public Call call() {
            Call call = scope == null ? null : scope.call;
            return call == null || call.ended.get() ? null : call;
        }
    }

    static final Owners OWNERS = new Owners();

    private static final long LINGER_MILLIS = 60_000;
    private static final int MOST_LINGERING = 8;
    private static final ThreadLocal<ThreadState> STATES = new ThreadLocal<>();
    private static final long ONE_EPOCH = 1L << 32;
    /**
     * How many calls run, in the low half, which the debugger reads by this name. Hooks sleep between calls and so miss
     * the ends of scopes, so the high half counts epochs: a new one discards the scopes left open.
     */
    private static final AtomicLong RUNNING = new AtomicLong();
    /** The running calls that have handed out work. Replaced whole, with no lock: a debugger may hold a thread anywhere. */
    private static final AtomicReference<Call[]> SPREAD = new AtomicReference<>(new Call[0]);

    private Calls() {}

    public static boolean anyRunning() {
        return (int) RUNNING.get() > 0;
    }

    static Call[] spread() {
        return SPREAD.get();
    }

    public static Call begin(Call.Attachment attachment) {
        Call call = new Call(attachment);
        if (!FastProbe.hasCalls) {
            FastProbe.hasCalls = true;
        }
        long before;
        do {
            before = RUNNING.get();
        } while (!RUNNING.compareAndSet(before, before + ((int) before == 0 ? ONE_EPOCH + 1 : 1)));
        return call;
    }

    /** Ends the call on every thread. False when it had ended already. */
    public static boolean end(Call call) {
        if (!call.ended.compareAndSet(false, true)) {
            return false;
        }
        RUNNING.decrementAndGet();
        call.ticket.call = null;
        if (call.handedOut) {
            withdraw(call);
        }
        return true;
    }

    /** Call before any of its work reaches another thread. */
    static void handOut(Call call) {
        if (call.handedOut) {
            return;
        }
        call.pools.compareAndSet(null, new IdentityTable<>(1 << 6));
        Call[] before;
        Call[] after;
        do {
            before = SPREAD.get();
            after = without(before, call, 1);
            after[after.length - 1] = call;
        } while (!SPREAD.compareAndSet(before, after));
        call.handedOut = true;
        if (call.ended.get()) {
            withdraw(call);
        }
    }

    private static void withdraw(Call call) {
        Call[] before;
        do {
            before = SPREAD.get();
        } while (!SPREAD.compareAndSet(before, without(before, call, 0)));
        call.pools.get().clear();
    }

    private static Call[] without(Call[] calls, Call call, int room) {
        Call[] others = new Call[calls.length];
        int kept = 0;
        for (Call other : calls) {
            if (other != call) {
                others[kept++] = other;
            }
        }
        return Arrays.copyOf(others, kept + room);
    }

    /**
     * Ends the call, and returns its counts. A call that has handed out work ends only a while later, so that the
     * records of a task that outlasts the reply still carry its id.
     */
    public static Map<Integer, Long> reply(Call call) {
        if (call.handedOut) {
            call.repliedAt = System.currentTimeMillis();
            endLingering(MOST_LINGERING);
        } else {
            end(call);
        }
        return call.counts();
    }

    /** Ends the calls that replied long ago, and all but the newest {@code kept} of the others that have replied. */
    public static void endLingering(int kept) {
        Call[] calls = spread();
        for (int i = calls.length - 1, newer = 0; i >= 0; i--) {
            long repliedAt = calls[i].repliedAt;
            if (repliedAt != 0 && (++newer > kept || System.currentTimeMillis() - repliedAt > LINGER_MILLIS)) {
                end(calls[i]);
            }
        }
    }

    /** The call that this thread is working for, or null. */
    public static Call current() {
        return anyRunning() ? local().call() : null;
    }

    /** Its id, for the debugger. */
    public static String currentId() {
        Call call = current();
        return call == null ? null : call.attachment.invocationId();
    }

    /** Makes this thread work for {@code call}, or for none, until {@link #leave} is given the same key. */
    public static void enter(Object key, Call call) {
        if (anyRunning()) {
            ThreadState state = state();
            state.scope = new Scope(key, call, state.scope);
        }
    }

    public static void leave(Object key) {
        if (anyRunning()) {
            ThreadState state = state();
            if (state.scope != null && state.scope.key == key) {
                state.scope = state.scope.outer;
            }
        }
    }

    static Call ownerOf(Object task) {
        return OWNERS.get(task);
    }

    /** Without the scopes of an earlier epoch. */
    static ThreadState state() {
        ThreadState state = local();
        int epoch = epoch();
        if (state.epoch != epoch) {
            state.epoch = epoch;
            state.scope = null;
            state.inPoolTask = false;
        }
        return state;
    }

    public static ThreadState local() {
        ThreadState state = STATES.get();
        return state != null ? state : firstState();
    }

    private static ThreadState firstState() {
        ThreadState state = new ThreadState();
        state.epoch = epoch();
        Thread thread = Thread.currentThread();
        Call starter = ownerOf(thread);
        if (starter != null) {
            OWNERS.put(thread, null);
            state.scope = new Scope(state, starter, null);
        }
        STATES.set(state);
        return state;
    }

    private static int epoch() {
        return (int) (RUNNING.get() >>> 32);
    }
}
