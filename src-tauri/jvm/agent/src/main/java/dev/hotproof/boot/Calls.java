package dev.hotproof.boot;

import java.util.Arrays;
import java.util.Map;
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

        Scope(Object key, Call call, Scope outer) {
            this.key = key;
            this.call = call;
            this.outer = outer;
        }
    }

    static final class ThreadState {
        int epoch;
        Scope scope;
        boolean inPoolTask;
    }

    /** Replaced whole, with no lock: a debugger may hold a thread anywhere, and every request begins and ends a call. */
    private static final class Running {
        final Call[] calls;
        /** Hooks sleep between calls and so miss the ends of scopes. A new epoch discards the scopes left open. */
        final int epoch;

        Running(Call[] calls, int epoch) {
            this.calls = calls;
            this.epoch = epoch;
        }
    }

    static final Owners OWNERS = new Owners();

    private static final long LINGER_MILLIS = 60_000;
    private static final int MOST_LINGERING = 8;
    private static final ThreadLocal<ThreadState> STATES = new ThreadLocal<>();
    /** The debugger reads this and {@link Running#calls} by name. */
    private static final AtomicReference<Running> RUNNING = new AtomicReference<>(new Running(new Call[0], 0));

    private Calls() {}

    public static boolean anyRunning() {
        return running().length > 0;
    }

    static Call[] running() {
        return RUNNING.get().calls;
    }

    public static Call begin(Object attachment) {
        Call call = new Call(attachment);
        FastProbe.hasCalls = true;
        for (;;) {
            Running before = RUNNING.get();
            Call[] calls = Arrays.copyOf(before.calls, before.calls.length + 1);
            calls[calls.length - 1] = call;
            if (RUNNING.compareAndSet(before, new Running(calls, calls.length == 1 ? before.epoch + 1 : before.epoch))) {
                return call;
            }
        }
    }

    /** Ends the call on every thread, and returns how often it hit each counter. */
    public static Map<Integer, Long> end(Call call) {
        call.ended = true;
        for (;;) {
            Running before = RUNNING.get();
            Call[] calls = new Call[before.calls.length];
            int kept = 0;
            for (Call other : before.calls) {
                if (other != call) {
                    calls[kept++] = other;
                }
            }
            if (RUNNING.compareAndSet(before, new Running(Arrays.copyOf(calls, kept), before.epoch))) {
                break;
            }
        }
        call.ticket.call = null;
        if (call.handedOut) {
            call.pools.clear();
        }
        return call.counts();
    }

    /**
     * Returns the counts as {@link #end} does. A call that has handed out work ends only a while later, so that the
     * records of a task that outlasts the reply still carry its id.
     */
    public static Map<Integer, Long> reply(Call call) {
        if (!call.handedOut) {
            return end(call);
        }
        call.repliedAt = System.currentTimeMillis();
        endLingering(MOST_LINGERING);
        return call.counts();
    }

    /** Ends the calls that replied long ago, and all but the newest {@code kept} of the others that have replied. */
    public static void endLingering(int kept) {
        Call[] calls = running();
        for (int i = calls.length - 1, newer = 0; i >= 0; i--) {
            long repliedAt = calls[i].repliedAt;
            if (repliedAt != 0 && (++newer > kept || System.currentTimeMillis() - repliedAt > LINGER_MILLIS)) {
                end(calls[i]);
            }
        }
    }

    /** The call that this thread is working for, or null. */
    public static Call current() {
        if (!anyRunning()) {
            return null;
        }
        Scope scope = state().scope;
        return scope == null || scope.call == null || scope.call.ended ? null : scope.call;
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

    static ThreadState state() {
        ThreadState state = STATES.get();
        int epoch = RUNNING.get().epoch;
        if (state == null) {
            state = new ThreadState();
            state.epoch = epoch;
            Thread thread = Thread.currentThread();
            Call starter = ownerOf(thread);
            if (starter != null) {
                OWNERS.put(thread, null);
                state.scope = new Scope(state, starter, null);
            }
            STATES.set(state);
        } else if (state.epoch != epoch) {
            state.epoch = epoch;
            state.scope = null;
            state.inPoolTask = false;
        }
        return state;
    }
}
