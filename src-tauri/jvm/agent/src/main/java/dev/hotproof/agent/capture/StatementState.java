package dev.hotproof.agent.capture;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;

/** What the application has told one JDBC statement so far. */
final class StatementState {
    static final Object[] NO_VALUES = {};
    private static final int LARGEST_BATCH = 10_000;
    private static final int MOST_PARAMETERS = 250_000;

    String template;
    final List<Command> batch = new ArrayList<>();
    /** It counts the rows that were too many to keep, too. */
    int batchSize;
    /** The last execution, while its rows are not known. */
    SqlEntry last;
    /** How many rows of its result the application has read, or -1 before it has asked for that result. */
    long rowsRead;
    /** The identity hash of that result. An earlier one may be closed after the statement has run again. */
    int cursor;

    private Object[] values = NO_VALUES;
    private BitSet outputs;

    void set(int parameter, Object value) {
        if (hasRoomFor(parameter)) {
            values[parameter - 1] = value;
        }
    }

    void registerOutput(int parameter) {
        if (hasRoomFor(parameter)) {
            outputs = outputs == null ? new BitSet() : outputs;
            outputs.set(parameter - 1);
        }
    }

    private boolean hasRoomFor(int parameter) {
        if (parameter > values.length && parameter <= MOST_PARAMETERS) {
            values = Arrays.copyOf(values, parameter * 2);
        }
        return parameter >= 1 && parameter <= values.length;
    }

    void clearValues() {
        values = NO_VALUES;
    }

    /** {@code sql} is the first argument of the method that executes or batches it. */
    Command command(JdbcType statement, Object sql) {
        if (sql instanceof String) {
            return new Command(Command.Kind.PLAIN, (String) sql, NO_VALUES);
        }
        Object[] bound = Arrays.copyOf(values, Math.max(values.length, outputs == null ? 0 : outputs.length()));
        for (int i = 0; outputs != null && i < bound.length; i++) {
            bound[i] = bound[i] == null && outputs.get(i) ? Literals.OUT : bound[i];
        }
        return new Command(statement.isCallable ? Command.Kind.CALLABLE : Command.Kind.PREPARED, template, bound);
    }

    void addToBatch(JdbcType statement, Object sql) {
        if (++batchSize <= LARGEST_BATCH) {
            batch.add(command(statement, sql));
        }
    }

    void clearBatch() {
        batch.clear();
        batchSize = 0;
    }

    /** Ends the wait of the last execution with the rows that were read. */
    void settleLast() {
        if (last != null) {
            last.settle(rowsRead);
            last = null;
        }
    }
}
