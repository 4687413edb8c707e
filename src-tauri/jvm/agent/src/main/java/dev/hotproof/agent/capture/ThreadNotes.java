package dev.hotproof.agent.capture;

import dev.hotproof.boot.Calls;

/** Where a thread is in the hooked methods. It shares a thread-local with {@link Calls}, since each one costs a request time. */
final class ThreadNotes {
    final JdbcWatcher.ThreadState jdbc = new JdbcWatcher.ThreadState();
    final OutputWatcher.ThreadState output = new OutputWatcher.ThreadState();

    /** Not the session itself, which an idle thread would keep alive with all its records. */
    private final Object sessionKey;
    private final Calls.ThreadState calls;

    private ThreadNotes(Object sessionKey, Calls.ThreadState calls) {
        this.sessionKey = sessionKey;
        this.calls = calls;
    }

    boolean sparesLogs() {
        CallRecords call = CallRecords.ofThread(calls);
        return call != null && call.sparesLogs;
    }

    boolean sparesSql() {
        CallRecords call = CallRecords.ofThread(calls);
        return call != null && call.sparesSql;
    }

    static ThreadNotes of(Session session) {
        Calls.ThreadState state = Calls.local();
        ThreadNotes notes = (ThreadNotes) state.attachment;
        if (notes == null || notes.sessionKey != session.key) {
            notes = new ThreadNotes(session.key, state);
            state.attachment = notes;
        }
        return notes;
    }
}
