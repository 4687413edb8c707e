package dev.hotproof.agent.capture;

import dev.hotproof.agent.values.Text;
import dev.hotproof.boot.Calls;

/**
 * Follows logging and printing on the application's threads, so that each record is taken once. What an appender prints
 * is not recorded again, and what one library or stream passes on to another is recorded where it ends up.
 */
final class OutputWatcher {
    private static final LogLibrary[] LIBRARIES = LogLibrary.values();
    private static final Prints.Form[] FORMS = Prints.Form.values();

    /** A hooked method that a thread is in. */
    private static final class Frame {
        final Object key;
        final Frame outer;
        LogEntry record;
        /** It has a record that is only counted. */
        boolean isSpared;
        /** Set when this is the outermost frame, and a print. */
        Prints.Stream stream;
        Prints.Form form;
        Object printed;
        /** The message of the last record that was taken inside it. */
        String inner;

        Frame(Object key, Frame outer) {
            this.key = key;
            this.outer = outer;
        }
    }

    static final class ThreadState {
        Frame top;
        boolean reading;
        Prints.Stream out;
        Prints.Stream err;
    }

    private final Session session;
    private final LogHooks hooks;
    private final Prints prints;

    OutputWatcher(Session session, LogHooks hooks, Prints prints) {
        this.session = session;
        this.hooks = hooks;
        this.prints = prints;
    }

    void logEnter(Object key) {
        ThreadState state = state();
        state.top = new Frame(key, state.top);
    }

    /** Formatting may run the application's {@code toString}, which is not the call's doing and may itself log. */
    void logged(int code, Object logger, Object event, Object level, Object thrown) {
        ThreadNotes notes = ThreadNotes.of(session);
        ThreadState state = notes.output;
        LogLibrary library = LIBRARIES[code];
        if (state.reading || state.top == null || library.passesOn(logger) && hooks.seesBackend()) {
            return;
        }
        if (notes.sparesLogs() && library.isRoutine(event, level)) {
            state.top.isSpared = true;
            return;
        }
        LogEntry entry = new LogEntry();
        state.reading = true;
        Calls.enter(entry, null);
        try {
            library.read(entry, logger, event, level, thrown);
            state.top.record = entry;
        } catch (ReflectiveOperationException | RuntimeException unreadable) {
            session.loseLog(entry.call);
        } finally {
            Calls.leave(entry);
            state.reading = false;
        }
    }

    void printEnter(Object key, boolean isError, int form, Object value, Object offset, Object length) {
        ThreadState state = state();
        Frame frame = new Frame(key, state.top);
        state.top = frame;
        if (frame.outer != null || state.reading) {
            return;
        }
        if (state.out == null) {
            state.err = new Prints.Stream("ERROR", "System.err");
            state.out = new Prints.Stream("INFO", "System.out");
        }
        frame.form = FORMS[form];
        frame.printed = frame.form.copy(value, offset, length);
        frame.stream = isError ? state.err : state.out;
    }

    void exit(Object key) {
        ThreadState state = state();
        Frame frame = state.top;
        // A frame that a debugger popped has had no exit.
        while (frame != null && frame.key != key) {
            frame = frame.outer;
        }
        if (frame == null) {
            return;
        }
        state.top = frame.outer;
        if (frame.record != null && (frame.inner == null || !frame.inner.contains(frame.record.message))) {
            session.addLog(frame.record);
            frame.inner = frame.record.message;
        } else if (frame.isSpared && frame.inner == null) {
            session.loseLog(null);
            frame.inner = "";
        }
        if (frame.outer != null) {
            frame.outer.inner = frame.inner == null ? frame.outer.inner : frame.inner;
        } else if (frame.stream != null && frame.inner != null) {
            prints.discard(frame.stream);
        } else if (frame.stream != null) {
            print(state, frame);
        }
    }

    private void print(ThreadState state, Frame frame) {
        if (frame.form != Prints.Form.TRACE) {
            prints.add(frame.stream, frame.form, frame.printed);
            return;
        }
        LogEntry entry = new LogEntry();
        Throwable thrown = (Throwable) frame.printed;
        // The JVM prints the name of a dying thread first, with no line break.
        String before = prints.discard(frame.stream);
        state.reading = true;
        Calls.enter(entry, null);
        try {
            session.addLog(entry.fill(frame.stream.level, frame.stream.name, before + Text.summary(thrown), thrown));
        } finally {
            Calls.leave(entry);
            state.reading = false;
        }
    }

    private ThreadState state() {
        return ThreadNotes.of(session).output;
    }
}
