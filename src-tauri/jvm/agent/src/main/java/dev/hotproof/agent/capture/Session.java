package dev.hotproof.agent.capture;

import com.google.gson.JsonArray;
import com.google.gson.JsonObject;
import dev.hotproof.agent.channel.Connection;
import dev.hotproof.boot.Capture;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;
import java.util.function.Supplier;

/**
 * One unbroken stretch of capture. What it knows of statements would be out of date after a gap, so each stretch
 * starts afresh.
 */
final class Session implements Capture.Listener {
    private static final int MOST_ENTRIES = 10_000;
    private static final int MOST_WEIGHT = 8 << 20;
    /** Past these rates records wait for a query, which gets the newest: sending them all would slow a busy program. */
    private static final int LOGS_PER_SECOND = 3_000;
    private static final int STATEMENTS_PER_SECOND = 500;
    private static final long WAIT_FOR_ROWS_NANOS = 50_000_000;

    final long since = System.currentTimeMillis();
    final Object key = new Object();

    private final Backlog logs = new Backlog(MOST_ENTRIES, MOST_WEIGHT);
    private final Backlog sql = new Backlog(MOST_ENTRIES, MOST_WEIGHT);
    private final Pace logPace = new Pace(logs, MOST_ENTRIES, LOGS_PER_SECOND);
    private final Pace sqlPace = new Pace(sql, MOST_ENTRIES, STATEMENTS_PER_SECOND);
    private final List<Entry> awaitingRows = new ArrayList<>();
    private final Prints prints = new Prints(this);
    private final OutputWatcher output;
    private final JdbcWatcher jdbc;

    Session(LogHooks logHooks, JdbcHooks jdbcHooks) {
        output = new OutputWatcher(this, logHooks, prints);
        jdbc = new JdbcWatcher(this, jdbcHooks);
    }

    @Override
    public void logEnter(Object key) {
        output.logEnter(key);
    }

    @Override
    public void logged(int library, Object logger, Object event, Object level, Object thrown) {
        output.logged(library, logger, event, level, thrown);
    }

    @Override
    public void printEnter(Object key, boolean isError, int form, Object value, Object offset, Object length) {
        output.printEnter(key, isError, form, value, offset, length);
    }

    @Override
    public void outputExit(Object key) {
        output.exit(key);
    }

    @Override
    public void jdbcEnter(int operation, int site, Object target, Object first, Object second, Object third) {
        jdbc.enter(operation, site, target, first, second, third);
    }

    @Override
    public void jdbcExit(Object result, Throwable thrown) {
        jdbc.exit(result, thrown);
    }

    void addLog(Entry entry) {
        logs.add(entry);
        if (entry.call != null && entry.call.hasReply()) {
            entry.call.logs.add(entry);
        }
    }

    void addSql(Entry entry) {
        sql.add(entry);
        if (entry.call != null && entry.call.hasReply()) {
            entry.call.sql.add(entry);
            Consumer<Supplier<JsonObject>> observer = entry.call.onStatement;
            if (observer != null) {
                observer.accept(entry::toJson);
            }
        }
    }

    void loseLog(CallRecords call) {
        logs.lose(1);
        if (call != null && call.hasReply()) {
            call.logs.lose(1);
        }
    }

    void loseSql(CallRecords call, long count) {
        sql.lose(count);
        if (call != null && call.hasReply()) {
            call.sql.lose(count);
        }
    }

    /** Sends what is ready. Statements keep their order behind one that awaits its rows. */
    synchronized void stream(Connection backend) {
        prints.flush(null);
        if (awaitingRows.size() < MOST_ENTRIES) {
            awaitingRows.addAll(sqlPace.takeDue());
        }
        int ready = 0;
        while (ready < awaitingRows.size() && awaitingRows.get(ready).isReady()) {
            ready++;
        }
        send(backend, logPace.takeDue(), awaitingRows.subList(0, ready));
    }

    synchronized boolean floodsLogs() {
        return logPace.isFlooded();
    }

    synchronized boolean floodsSql() {
        return sqlPace.isFlooded();
    }

    /** Sends everything, for a query or for the reply of {@code finished}. */
    synchronized void flush(Connection backend, CallRecords finished) {
        prints.flush(finished);
        awaitingRows.addAll(sql.takeAll());
        long deadline = System.nanoTime() + WAIT_FOR_ROWS_NANOS;
        for (Entry entry : awaitingRows) {
            while (!entry.isReady() && (finished == null || entry.call != finished) && System.nanoTime() - deadline < 0) {
                LockSupport.parkNanos(1_000_000);
            }
        }
        send(backend, logs.takeAll(), awaitingRows);
    }

    /** Empties {@code statements}. */
    private void send(Connection backend, List<Entry> records, List<Entry> statements) {
        List<Entry> taken = new ArrayList<>(statements);
        statements.clear();
        JsonObject event = new JsonObject();
        event.addProperty("event", "records");
        try {
            if (describe(event, records, taken, logs.takeDropped(), sql.takeDropped())) {
                backend.send(event);
            }
        } catch (RuntimeException tooLarge) {
            logs.lose(records.size());
            sql.lose(taken.size());
        }
    }

    /** Returns whether there was anything to tell. */
    static boolean describe(JsonObject into, List<Entry> logs, List<Entry> sql, long droppedLogs, long droppedSql) {
        into.add("logs", toJson(logs));
        into.add("sql", toJson(sql));
        into.addProperty("droppedLogs", droppedLogs);
        into.addProperty("droppedSql", droppedSql);
        return logs.size() + sql.size() + droppedLogs + droppedSql > 0;
    }

    private static JsonArray toJson(List<Entry> entries) {
        JsonArray array = new JsonArray();
        entries.forEach(entry -> array.add(entry.toJson()));
        return array;
    }
}
