package dev.hotproof.agent.capture;

import java.lang.reflect.Proxy;
import java.sql.BatchUpdateException;
import java.sql.ResultSet;
import java.sql.Savepoint;
import java.sql.Statement;
import java.util.Arrays;

/**
 * Follows JDBC calls on the application's threads. A call passes through a pool's wrappers and a driver's own overloads,
 * so only the outermost on a thread counts; those inside it just tell what the driver knows.
 */
final class JdbcWatcher {
    private static final Operation[] OPERATIONS = Operation.values();
    private static final String UNKNOWN_TEXT = "-- prepared before capture began, by a driver that does not tell its text";

    /** The outermost JDBC call that a thread is in. */
    private static final class Frame {
        Operation operation;
        int depth;
        Object target;
        JdbcType type;
        Object first;
        /** What is being bound, or the name of a savepoint. */
        Object value;
        long startedNanos;
        Dialect dialect = Dialect.UNKNOWN;
        /** The innermost statement that is being executed or has been prepared. */
        Object inner;
        /** The driver's own copy of the values, where that is better than ours. */
        Object[][] bound;
        /** It is only counted, unless it fails. */
        boolean isSpared;
    }

    static final class ThreadState {
        int depth;
        /** The depth of an outermost call that needs no frame, or 0. */
        int quietFrom;
        Frame frame;
    }

    private final Session session;
    private final Callers callers;
    private final OpenObjects statements = new OpenObjects();
    private final OpenObjects cursors = new OpenObjects();

    JdbcWatcher(Session session, JdbcHooks hooks) {
        this.session = session;
        callers = new Callers(hooks.hooked());
    }

    void enter(int code, int site, Object target, Object first, Object second, Object third) {
        ThreadNotes notes = ThreadNotes.of(session);
        ThreadState thread = notes.jdbc;
        thread.depth++;
        Operation operation = OPERATIONS[code];
        Frame frame = thread.frame;
        if (thread.quietFrom > 0) {
            return;
        } else if (frame == null && operation == Operation.QUIET) {
            // The statements that a driver runs to answer it are not the application's.
            thread.quietFrom = thread.depth;
            return;
        } else if (frame == null) {
            JdbcType type = JdbcType.at(site, target);
            // A pool rolls back what was left open when it gets a connection back.
            if (operation == Operation.CLOSE && type.isConnection) {
                return;
            }
            boolean isSpared = notes.sparesSql();
            if (isSpared && readsRows(operation, type)) {
                thread.quietFrom = thread.depth;
                return;
            }
            frame = new Frame();
            frame.isSpared = isSpared;
            frame.operation = operation;
            frame.depth = thread.depth;
            frame.target = target;
            frame.type = type;
            frame.first = first;
            thread.frame = frame;
            begin(frame, second, third);
        } else if (frame.operation.binds() && operation.binds() && frame.first instanceof String && first instanceof Integer) {
            // Only the driver knows the position of a named parameter.
            frame.first = first;
        }
        if (frame.operation.isTimed() && operation.isTimed() && frame.dialect == Dialect.UNKNOWN) {
            JdbcType type = JdbcType.at(site, target);
            frame.dialect = type.dialect;
            if (frame.operation != Operation.PREPARE && type.isPrepared && !(frame.first instanceof String)) {
                frame.inner = target;
                frame.bound = frame.dialect.boundValues(target, frame.operation == Operation.EXECUTE_BATCH);
            }
        }
    }

    private static boolean readsRows(Operation operation, JdbcType type) {
        return operation == Operation.NEXT || operation == Operation.CLOSE && type.isResultSet;
    }

    private static void begin(Frame frame, Object second, Object third) {
        if (frame.operation == Operation.SET) {
            // Now, because the driver may consume a stream.
            frame.value = Literals.snapshot(second, third);
        } else if (frame.operation == Operation.SET_NULL) {
            frame.value = Literals.NULL;
        } else if (frame.operation.isTimed()) {
            boolean namesSavepoint = frame.operation == Operation.ROLLBACK || frame.operation == Operation.RELEASE;
            frame.value = namesSavepoint && frame.first instanceof Savepoint ? nameOf(frame.first) : null;
            frame.startedNanos = System.nanoTime();
        }
    }

    void exit(Object result, Throwable thrown) {
        ThreadState thread = ThreadNotes.of(session).jdbc;
        if (thread.depth == 0) {
            return;
        }
        Frame frame = thread.frame;
        if (frame == null || thread.depth > frame.depth) {
            if (thread.depth-- == thread.quietFrom) {
                thread.quietFrom = 0;
            }
            if (frame != null && frame.operation == Operation.PREPARE && result != null && !(result instanceof Proxy)) {
                frame.inner = result;
            }
            return;
        }
        try {
            if (readsRows(frame.operation, frame.type)) {
                onResultSet(frame, result);
            } else if (frame.type.isStatement) {
                onStatement(frame, result, thrown);
            } else if (frame.type.isConnection) {
                onConnection(frame, result, thrown);
            }
        } finally {
            thread.frame = null;
            thread.depth--;
        }
    }

    private void onConnection(Frame frame, Object result, Throwable thrown) {
        switch (frame.operation) {
            case PREPARE:
                if (thrown != null) {
                    // H2 and SQLite find a fault in the text here, so the statement is never executed.
                    record(frame, Command.Kind.PREPARED, String.valueOf(frame.first), thrown);
                } else if (result != null) {
                    // A dynamic proxy has no hooks, so the calls that follow are first seen on what it wraps.
                    Object statement = frame.inner != null && result instanceof Proxy ? frame.inner : result;
                    StatementState state = stateOf(statement);
                    // A pool that caches statements hands out the same one again.
                    state.clearValues();
                    state.clearBatch();
                    state.template = (String) frame.first;
                }
                break;
            case COMMIT:
                record(frame, Command.Kind.COMMIT, "COMMIT", thrown);
                break;
            case ROLLBACK:
                record(frame, Command.Kind.ROLLBACK, frame.value == null ? "ROLLBACK" : "ROLLBACK TO SAVEPOINT " + frame.value, thrown);
                break;
            case SAVEPOINT:
                record(frame, Command.Kind.PLAIN, "SAVEPOINT " + (result == null ? frame.first : nameOf(result)), thrown);
                break;
            case RELEASE:
                record(frame, Command.Kind.PLAIN, "RELEASE SAVEPOINT " + frame.value, thrown);
                break;
            default:
                // Nothing else of a connection is recorded.
        }
    }

    private void record(Frame frame, Command.Kind kind, String sql, Throwable thrown) {
        if (!isOnlyCounted(frame, 1, thrown)) {
            session.addSql(new SqlEntry(execution(frame, sql, 0), new Command(kind, sql, StatementState.NO_VALUES), 0, thrown));
        }
    }

    private boolean isOnlyCounted(Frame frame, int records, Throwable thrown) {
        boolean isSpared = frame.isSpared && thrown == null;
        if (isSpared) {
            session.loseSql(null, records);
        }
        return isSpared;
    }

    private static String nameOf(Object savepoint) {
        try {
            return ((Savepoint) savepoint).getSavepointName();
        } catch (Exception unnamed) {
            return "savepoint_" + Integer.toHexString(System.identityHashCode(savepoint));
        }
    }

    private void onStatement(Frame frame, Object result, Throwable thrown) {
        if (frame.operation == Operation.CLOSE) {
            StatementState closed = statements.remove(frame.target);
            if (closed != null) {
                closed.settleLast();
            }
        } else if (frame.operation == Operation.EXECUTE) {
            executed(frame, stateOf(frame.target), result, thrown);
        } else if (frame.operation == Operation.EXECUTE_BATCH) {
            executedBatch(frame, stateOf(frame.target), result, thrown);
        } else if (thrown == null) {
            changed(frame, stateOf(frame.target), result);
        }
    }

    private void changed(Frame frame, StatementState state, Object result) {
        int parameter = frame.first instanceof Integer ? (Integer) frame.first : 0;
        switch (frame.operation) {
            case SET:
            case SET_NULL:
            case SET_OPAQUE:
                state.set(parameter, frame.value == null ? Literals.UNKNOWN : frame.value);
                break;
            case REGISTER_OUT:
                state.registerOutput(parameter);
                break;
            case CLEAR_PARAMETERS:
                state.clearValues();
                break;
            case ADD_BATCH:
                state.addToBatch(frame.type, frame.first);
                break;
            case CLEAR_BATCH:
                state.clearBatch();
                break;
            default:
                follow(state, result);
        }
    }

    /** Takes the rows of the last statement from what the application asks for: asking the driver could disturb it. */
    private void follow(StatementState state, Object result) {
        if (state.last == null || state.rowsRead >= 0) {
            return;
        }
        if (result instanceof ResultSet) {
            state.rowsRead = 0;
            state.cursor = System.identityHashCode(result);
            cursors.putIfAbsent(result, state);
        } else if (result instanceof Number && ((Number) result).longValue() >= 0) {
            state.rowsRead = ((Number) result).longValue();
            state.settleLast();
        }
    }

    private void onResultSet(Frame frame, Object result) {
        if (Boolean.TRUE.equals(result)) {
            StatementState state = cursors.get(frame.target);
            if (state != null) {
                state.rowsRead++;
            }
            return;
        }
        StatementState state = cursors.remove(frame.target);
        if (state != null && state.cursor == System.identityHashCode(frame.target)) {
            state.settleLast();
        }
    }

    private void executed(Frame frame, StatementState state, Object result, Throwable thrown) {
        state.settleLast();
        if (isOnlyCounted(frame, 1, thrown)) {
            return;
        }
        Command command = complete(state.command(frame.type, frame.first), frame, state, 0);
        SqlEntry entry = new SqlEntry(execution(frame, command.template, 0), command, 0, thrown);
        if (thrown == null) {
            entry.awaitRows();
            state.last = entry;
            state.rowsRead = -1;
            follow(state, result);
        }
        session.addSql(entry);
    }

    /** Each command of a batch is a record, with an equal share of the time. */
    private void executedBatch(Frame frame, StatementState state, Object result, Throwable thrown) {
        state.settleLast();
        long[] counts = counts(thrown instanceof BatchUpdateException ? ((BatchUpdateException) thrown).getUpdateCounts() : result);
        int size = Math.max(state.batchSize, counts.length);
        if (isOnlyCounted(frame, size, thrown)) {
            state.clearBatch();
            return;
        }
        // Rows may have been added before capture began.
        int unseen = size - state.batchSize;
        SqlEntry.Execution execution = null;
        for (int row = unseen; row < unseen + state.batch.size(); row++) {
            Command command = complete(state.batch.get(row - unseen), frame, state, row);
            execution = execution == null ? execution(frame, command.template, size) : execution;
            long count = row < counts.length ? counts[row] : Statement.EXECUTE_FAILED;
            SqlEntry entry = new SqlEntry(execution, command, row + 1, count == Statement.EXECUTE_FAILED ? thrown : null);
            entry.settle(count);
            session.addSql(entry);
        }
        session.loseSql(Entry.currentCall(), size - state.batch.size());
        state.clearBatch();
    }

    private static long[] counts(Object counts) {
        if (counts instanceof int[]) {
            return Arrays.stream((int[]) counts).asLongStream().toArray();
        }
        return counts instanceof long[] ? (long[]) counts : new long[0];
    }

    /** Adds what only the driver knows. */
    private Command complete(Command command, Frame frame, StatementState state, int row) {
        if (command.template == null && state.template == null) {
            StatementState inner = frame.inner == null ? null : statements.get(frame.inner);
            state.template = inner != null && inner.template != null ? inner.template
                    : frame.inner == null ? null : frame.dialect.recoverTemplate(frame.inner);
        }
        if (command.template == null) {
            command.template = state.template == null ? UNKNOWN_TEXT : state.template;
        }
        if (frame.bound != null && row < frame.bound.length) {
            command.values = frame.bound[row];
        }
        command.isProcedure = command.kind == Command.Kind.CALLABLE && frame.dialect.callsProcedure(frame.inner);
        return command;
    }

    private SqlEntry.Execution execution(Frame frame, String template, int batchSize) {
        long now = System.nanoTime();
        double millis = (now - frame.startedNanos) / 1e6;
        SqlEntry.Execution execution = new SqlEntry.Execution();
        execution.dialect = frame.dialect;
        execution.startedAt = System.currentTimeMillis() - (long) millis;
        execution.millisEach = millis / Math.max(1, batchSize);
        execution.batchSize = batchSize;
        execution.callers = callers;
        execution.stack = callers.take(Entry.currentCall(), template, now);
        return execution;
    }

    private StatementState stateOf(Object statement) {
        StatementState state = statements.get(statement);
        return state != null ? state : statements.putIfAbsent(statement, new StatementState());
    }
}
