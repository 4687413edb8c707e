package dev.hotproof.boot;

/**
 * Hooks in web servers and in Reactor that make each HTTP request a call. A request is known by a key, an object that
 * its server keeps for as long as it lasts. They do nothing without a listener, and never throw.
 */
public final class Requests {
    /** Runs on the server's threads. */
    public interface Listener {
        /** Begins a call for a request. {@code head} is the server's object with its headers. */
        Call open(int server, Object head) throws Exception;

        /** The request may outlast its thread's work, so its end may never be seen. */
        void keep(Call call);

        /** Whether any request is kept, or is one that a reply waits for. */
        boolean keepsAny();

        void close(Call call);
    }

    public static volatile Listener listener;

    private Requests() {}

    public static void open(int server, Object key, Object head) {
        Call call = begin(server, key, head);
        if (call != null) {
            share(call);
        }
    }

    /**
     * Opens a request and serves it. Most end before their thread leaves {@code place}, and such a one is entered in no table
     * that threads share: the misses in the processor's caches would cost about 1% of a server's throughput.
     */
    public static void receive(int server, Object place, Object key) {
        Call call = begin(server, key, key);
        if (call == null) {
            serve(place, key);
        } else if (call.attachment.hasReply()) {
            enter(place, call);
            share(call);
        } else {
            enter(place, call).isLocal = true;
        }
    }

    /** Null for a request that is not followed. */
    private static Call begin(int server, Object key, Object head) {
        Listener current = listener;
        if (current == null) {
            return null;
        }
        try {
            // A server uses one key for a connection's requests in turn.
            close(key);
            Call call = current.open(server, head);
            call.request.set(key);
            return call;
        } catch (Throwable unfollowed) {
            // The request is served as if there were no agent.
            return null;
        }
    }

    /** Lets other threads find a request by its key. */
    private static void share(Call call) {
        Listener current = listener;
        try {
            if (current == null) {
                Calls.end(call);
            } else {
                current.keep(call);
                Calls.OWNERS.put(call.request.get(), call);
            }
        } catch (Throwable unfollowed) {
            Calls.end(call);
        }
    }

    private static boolean keepsAny() {
        Listener current = listener;
        return current != null && current.keepsAny();
    }

    /** Reactor Netty reports every state of a connection through one method. */
    public static void openIfReceived(int server, Object key, Object state) {
        if (listener != null && String.valueOf(state).equals("[request_received]")) {
            open(server, key, key);
        }
    }

    /** The request that this thread serves goes by another key too. */
    public static void alias(Object key) {
        if (!Calls.anyRunning()) {
            return;
        }
        for (Calls.Scope scope = Calls.state().scope; scope != null; scope = scope.outer) {
            if (scope.isLocal && !scope.isLast) {
                scope.isLocal = false;
                share(scope.call);
            }
        }
        Calls.OWNERS.put(key, Calls.current());
    }

    /** Until {@link #leave}, this thread works for the owner of {@code key}. With no owner it works for no call. */
    public static void serve(Object place, Object key) {
        if (Calls.anyRunning() && key != null) {
            enter(place, Calls.ownerOf(key));
        }
    }

    private static Calls.Scope enter(Object place, Call call) {
        Calls.ThreadState state = Calls.state();
        state.scope = new Calls.Scope(place, call, state.scope);
        state.scope.serves = true;
        return state.scope;
    }

    public static void leave(Object place) {
        if (!Calls.anyRunning()) {
            return;
        }
        Calls.ThreadState state = Calls.state();
        Calls.Scope scope = state.scope;
        // A frame that a debugger popped has had no exit.
        while (scope != null && scope.key != place) {
            scope = scope.outer;
        }
        if (scope == null) {
            return;
        }
        state.scope = scope.outer;
        if (scope.isLast) {
            end(scope.call);
        } else if (scope.isLocal) {
            share(scope.call);
        }
    }

    /** The server is done with a request. What this thread is still doing for it, such as a listener, is part of it. */
    public static void close(Object key) {
        if (key == null || !Calls.anyRunning()) {
            return;
        }
        Calls.Scope outermost = null;
        for (Calls.Scope scope = Calls.state().scope; scope != null; scope = scope.outer) {
            if (scope.serves && scope.call != null && scope.call.request.get() == key) {
                outermost = scope;
            }
        }
        Call call = outermost != null ? outermost.call : keepsAny() ? Calls.ownerOf(key) : null;
        if (call == null || !call.request.compareAndSet(key, null)) {
            return;
        }
        if (outermost == null) {
            end(call);
        } else {
            outermost.isLast = true;
        }
    }

    /** For {@code AsyncContext.start}. Containers wrap its task in lambdas, which no hook can follow. */
    public static Runnable carry(Runnable task) {
        Call call = Calls.current();
        return call == null || task == null ? task : new Carried(task, call.ticket);
    }

    private static void end(Call call) {
        Listener current = listener;
        try {
            if (current != null) {
                current.close(call);
                return;
            }
        } catch (Throwable lost) {
            // What it reached goes untold.
        }
        Calls.end(call);
    }

    private static final class Carried implements Runnable {
        private final Runnable task;
        private final Owners.Ticket owner;

        Carried(Runnable task, Owners.Ticket owner) {
            this.task = task;
            this.owner = owner;
        }

        @Override
        public void run() {
            Calls.enter(this, owner.call);
            try {
                task.run();
            } finally {
                Calls.leave(this);
            }
        }
    }
}
