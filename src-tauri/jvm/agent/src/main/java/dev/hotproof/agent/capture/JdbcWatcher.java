package dev.hotproof.agent.capture;

import com.google.gson.JsonPrimitive;
import dev.hotproof.agent.channel.Json;
import dev.hotproof.agent.jvm.WeakIdentityMap;
import dev.hotproof.agent.values.Text;
import java.sql.BatchUpdateException;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * Follows JDBC calls on the application's threads. A call passes through a pool's wrappers and a driver's own overloads,
 * so only the outermost on a thread counts; those inside it just tell which driver is at work.
 */
final class JdbcWatcher {
    private static final Operation[] OPERATIONS = Operation.values();
    private static final int LARGEST_BATCH = 1000;
    private static final int LONGEST_SQL = 200_000;

    /** One execution: its text, with the values bound at the time. */
    private static final class Command {
        final String template;
        final Map<Integer, Object> values;

        Command(String template, Map<Integer, Object> values) {
            this.template = template;
            this.values = values;
        }
    }

    private static final class StatementState {
        String template;
        final Map<Integer, Object> values = new HashMap<>();
        final List<Command> batch = new ArrayList<>();
        int batchSize;
        Entry last;
    }

    private static final class Cursor {
        Entry entry;
        long rows;
    }

    /** The outermost JDBC call that a thread is in. */
    private static final class Frame {
        int depth;
        Operation operation;
        Object target;
        Object first;
        Object second;
        Object third;
        long startedAt;
        long startedNanos;
        Dialect dialect;
        String innerTemplate;
    }

    private final Session session;
    private final JdbcHooks hooks;
    private final ThreadLocal<Frame> frames = new ThreadLocal<>();
    private final WeakIdentityMap<StatementState> statements = new WeakIdentityMap<>();
    private final WeakIdentityMap<Cursor> cursors = new WeakIdentityMap<>();

    JdbcWatcher(Session session, JdbcHooks hooks) {
        this.session = session;
        this.hooks = hooks;
    }

    void enter(int code, Object target, Object first, Object second, Object third) {
        Frame frame = frames.get();
        if (frame == null) {
            frame = new Frame();
            frames.set(frame);
            frame.operation = OPERATIONS[code];
            frame.target = target;
            frame.first = first;
            frame.second = second;
            frame.third = third;
        }
        frame.depth++;
        if ((frame.operation == Operation.EXECUTE || frame.operation == Operation.EXECUTE_BATCH) && frame.dialect == null) {
            frame.startedAt = System.currentTimeMillis();
            frame.startedNanos = System.nanoTime();
            frame.dialect = Dialect.of(target.getClass().getName());
            StatementState state = statements.get(target);
            if (frame.innerTemplate == null && target instanceof PreparedStatement) {
                frame.innerTemplate = state != null && state.template != null ? state.template
                        : frame.dialect == null ? null : frame.dialect.recoverTemplate(target);
            }
        }
    }

    void exit(Object result, Throwable thrown) {
        Frame frame = frames.get();
        if (frame == null || --frame.depth > 0) {
            return;
        }
        frames.set(null);
        if (frame.operation == Operation.PREPARE && result instanceof Statement) {
            // A pool that caches statements hands out the same one again.
            statements.remove(result);
            stateOf(result).template = (String) frame.first;
        } else if (frame.target instanceof Statement) {
            onStatement(frame, stateOf(frame.target), result, thrown);
        } else if (frame.target instanceof ResultSet) {
            onResultSet(frame, result);
        }
    }

    private void onStatement(Frame frame, StatementState state, Object result, Throwable thrown) {
        if (frame.operation == Operation.EXECUTE) {
            executed(frame, state, result, thrown);
        } else if (frame.operation == Operation.EXECUTE_BATCH) {
            executedBatch(frame, state, result, thrown);
        } else if (thrown == null) {
            changed(frame, state, result);
        }
    }

    private void changed(Frame frame, StatementState state, Object result) {
        switch (frame.operation) {
            case SET:
            case SET_NULL:
                state.values.put((Integer) frame.first, frame.operation == Operation.SET ? Literals.snapshot(frame.second, frame.third) : null);
                break;
            case CLEAR_PARAMETERS:
                state.values.clear();
                break;
            case ADD_BATCH:
                if (++state.batchSize <= LARGEST_BATCH) {
                    state.batch.add(command(frame, state));
                }
                break;
            case CLEAR_BATCH:
                state.batch.clear();
                state.batchSize = 0;
                break;
            default:
                if (state.last != null) {
                    follow(state, result);
                }
        }
    }

    /** Takes the rows of the last statement from what the application asks for: asking the driver could disturb it. */
    private void follow(StatementState state, Object result) {
        if (result instanceof ResultSet) {
            cursors.putIfAbsent(result, new Cursor()).entry = state.last;
        } else if (result instanceof Number && ((Number) result).longValue() >= 0) {
            state.last.settle(((Number) result).longValue());
            state.last = null;
        } else if (result == null) {
            state.last.stopWaiting();
        }
    }

    private void onResultSet(Frame frame, Object result) {
        Cursor cursor = cursors.get(frame.target);
        if (cursor != null && Boolean.TRUE.equals(result)) {
            cursor.rows++;
        } else if (cursor != null) {
            cursor.entry.settle(cursor.rows);
            cursors.remove(frame.target);
        }
    }

    private void executed(Frame frame, StatementState state, Object result, Throwable thrown) {
        if (state.last != null) {
            state.last.stopWaiting();
        }
        Entry entry = entry(frame, command(frame, state), millisSince(frame), Callers.nearest(hooks.hooked()), thrown);
        entry.awaitRows();
        state.last = entry;
        follow(state, result);
        session.addSql(entry);
    }

    /** Each command of a batch is a record, with an equal share of the time. */
    private void executedBatch(Frame frame, StatementState state, Object result, Throwable thrown) {
        double millis = millisSince(frame) / Math.max(1, state.batchSize);
        String caller = Callers.nearest(hooks.hooked());
        long[] counts = counts(thrown instanceof BatchUpdateException ? ((BatchUpdateException) thrown).getUpdateCounts() : result);
        for (int i = 0; i < state.batch.size(); i++) {
            long count = i < counts.length ? counts[i] : Statement.EXECUTE_FAILED;
            Entry entry = entry(frame, state.batch.get(i), millis, caller, count == Statement.EXECUTE_FAILED ? thrown : null);
            entry.settle(count < 0 ? null : Long.valueOf(count));
            session.addSql(entry);
        }
        session.loseSql(state.batchSize - state.batch.size());
        state.batch.clear();
        state.batchSize = 0;
        state.last = null;
    }

    private static long[] counts(Object counts) {
        if (counts instanceof int[]) {
            return Arrays.stream((int[]) counts).asLongStream().toArray();
        }
        return counts instanceof long[] ? (long[]) counts : new long[0];
    }

    private static Command command(Frame frame, StatementState state) {
        return frame.first instanceof String
                ? new Command((String) frame.first, null) : new Command(state.template, new HashMap<>(state.values));
    }

    private static Entry entry(Frame frame, Command command, double millis, String caller, Throwable thrown) {
        Dialect dialect = frame.dialect == null ? Dialect.UNKNOWN : frame.dialect;
        String known = command.template == null ? frame.innerTemplate : command.template;
        String template = known == null ? "-- prepared before capture began, by a driver that does not tell its text" : known;
        List<String> parameters = new ArrayList<>();
        String sql = command.values == null ? template : SqlText.fill(template, command.values, dialect, parameters);
        parameters.replaceAll(parameter -> Text.cut(parameter, LONGEST_SQL / parameters.size() + 100));
        return new Entry(frame.startedAt)
                .with("sql", Text.cut(sql, LONGEST_SQL))
                .with("template", Text.cut(template, LONGEST_SQL))
                .with("parameters", Json.strings(parameters))
                .with("consumeTimeMillis", new JsonPrimitive(Math.round(millis * 1000) / 1000.0))
                .with("dbType", dialect.dbType())
                .with("error", thrown == null ? null : Text.summary(thrown))
                .with("caller", caller);
    }

    private static double millisSince(Frame frame) {
        return (System.nanoTime() - frame.startedNanos) / 1e6;
    }

    private StatementState stateOf(Object statement) {
        StatementState state = statements.get(statement);
        return state != null ? state : statements.putIfAbsent(statement, new StatementState());
    }
}
