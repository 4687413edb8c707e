package dev.hotproof.agent.capture;

import com.google.gson.JsonObject;
import dev.hotproof.agent.channel.Json;
import dev.hotproof.agent.values.Text;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;

/** A statement, a row of a batch, or the end of a transaction. */
final class SqlEntry extends Entry {
    private static final long LONGEST_WAIT_MILLIS = 500;
    private static final int LONGEST_SQL = 200_000;
    private static final int WEIGHT_OF_STACK = 2000;

    /** What the rows of a batch have in common. */
    static final class Execution {
        Dialect dialect;
        long startedAt;
        double millisEach;
        int batchSize;
        Callers callers;
        /** Null when none was taken. */
        Throwable stack;

        private volatile List<String> frames;

        private List<String> frames() {
            if (frames == null) {
                frames = stack == null ? Collections.emptyList() : callers.in(stack);
            }
            return frames;
        }
    }

    private final Execution execution;
    private final Command command;
    private final int batchRow;
    private final String error;
    private final int weight;
    private volatile long rows = -1;
    private volatile boolean awaitsRows;

    /** {@code batchRow} counts from 1, and is 0 outside a batch. */
    SqlEntry(Execution execution, Command command, int batchRow, Throwable thrown) {
        super(execution.startedAt);
        this.execution = execution;
        this.command = command;
        this.batchRow = batchRow;
        error = thrown == null ? null : errorOf(thrown);
        int size = 200 + command.template.length() + (error == null ? 0 : error.length());
        for (Object value : command.values) {
            size += Literals.weight(value);
        }
        weight = size + (execution.stack == null || batchRow > 1 ? 0 : WEIGHT_OF_STACK);
    }

    /** A pool may wrap the driver's exception in one that says little. */
    private static String errorOf(Throwable thrown) {
        Throwable cause = thrown.getCause();
        String summary = Text.summary(thrown);
        return cause == null || summary.contains(String.valueOf(Text.message(cause))) ? summary : summary + "\nCaused by: " + Text.summary(cause);
    }

    /** A query's rows are known only once the application has read them, so its record waits a little. */
    void awaitRows() {
        awaitsRows = true;
    }

    /** A negative count is an unknown one. */
    void settle(long count) {
        rows = count;
        awaitsRows = false;
    }

    @Override
    boolean isReady() {
        return !awaitsRows || System.currentTimeMillis() - timestamp - execution.millisEach > LONGEST_WAIT_MILLIS;
    }

    @Override
    int weight() {
        return weight;
    }

    @Override
    void describe(JsonObject json) {
        List<String> parameters = new ArrayList<>();
        String sql = SqlText.fill(command, execution.dialect, parameters);
        parameters.replaceAll(parameter -> Text.cut(parameter, LONGEST_SQL / parameters.size() + 100));
        json.addProperty("kind", command.kind.name());
        json.addProperty("sql", Text.cut(sql, LONGEST_SQL));
        json.addProperty("template", Text.cut(command.template, LONGEST_SQL));
        json.add("parameters", Json.strings(parameters));
        json.addProperty("consumeTimeMillis", Math.round(execution.millisEach * 1000) / 1000.0);
        json.addProperty("dbType", execution.dialect.dbType());
        json.addProperty("rows", rows < 0 ? null : Long.valueOf(rows));
        json.addProperty("error", error);
        List<String> frames = execution.frames();
        json.addProperty("caller", frames.isEmpty() ? null : frames.get(0));
        if (call != null && frames.size() > 1) {
            json.add("via", Json.strings(frames.subList(1, frames.size())));
        }
        if (batchRow > 0) {
            JsonObject batch = new JsonObject();
            batch.addProperty("row", batchRow);
            batch.addProperty("size", execution.batchSize);
            json.add("batch", batch);
        }
    }
}
