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

        void close(Call call);
    }

    public static volatile Listener listener;

    private Requests() {}

    public static void open(int server, Object key, Object head) {
        Listener current = listener;
        if (current == null) {
            return;
        }
        try {
            // A server uses one key for a connection's requests in turn.
            close(key);
            Call call = current.open(server, head);
            call.request.set(key);
            Calls.OWNERS.put(key, call);
        } catch (Throwable unfollowed) {
            // The request is served as if there were no agent.
        }
    }

    /** Reactor Netty reports every state of a connection through one method. */
    public static void openIfReceived(int server, Object key, Object state) {
        if (listener != null && String.valueOf(state).equals("[request_received]")) {
            open(server, key, key);
        }
    }

    /** The request that this thread serves goes by another key too. */
    public static void alias(Object key) {
        if (Calls.anyRunning()) {
            Calls.OWNERS.put(key, Calls.current());
        }
    }

    /** Until {@link #leave}, this thread works for the owner of {@code key}. With no owner it works for no call. */
    public static void serve(Object place, Object key) {
        if (Calls.anyRunning() && key != null) {
            Calls.ThreadState state = Calls.state();
            state.scope = new Calls.Scope(place, Calls.ownerOf(key), state.scope);
            state.scope.serves = true;
        }
    }

    public static void leave(Object place) {
        if (Calls.anyRunning()) {
            Calls.Scope scope = Calls.state().scope;
            Calls.leave(place);
            if (scope != null && scope.key == place && scope.isLast) {
                end(scope.call);
            }
        }
    }

    /** The server is done with a request. What this thread is still doing for it, such as a listener, is part of it. */
    public static void close(Object key) {
        Call call = Calls.anyRunning() && key != null ? Calls.ownerOf(key) : null;
        if (call == null || !call.request.compareAndSet(key, null)) {
            return;
        }
        Calls.Scope outermost = null;
        for (Calls.Scope scope = Calls.state().scope; scope != null; scope = scope.outer) {
            if (scope.serves && scope.call == call) {
                outermost = scope;
            }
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
        if (current != null) {
            try {
                current.close(call);
            } catch (Throwable lost) {
                // As in open.
            }
        }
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
