package dev.hotproof.agent.capture;

import com.google.gson.JsonArray;
import com.google.gson.JsonObject;
import dev.hotproof.agent.channel.Connection;
import dev.hotproof.boot.Call;
import dev.hotproof.boot.Calls;
import dev.hotproof.boot.Capture;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;

/**
 * One unbroken stretch of capture. What it knows of statements would be out of date after a gap, so each stretch
 * starts afresh.
 */
final class Session implements Capture.Listener {
    private static final int MOST_ENTRIES = 10_000;
    private static final int MOST_WEIGHT = 4 << 20;

    final long since = System.currentTimeMillis();

    private final Backlog logs = new Backlog(MOST_ENTRIES, MOST_WEIGHT);
    private final Backlog sql = new Backlog(MOST_ENTRIES, MOST_WEIGHT);
    private final List<Entry> awaitingRows = new ArrayList<>();
    private final LogReader logReader;
    private final JdbcWatcher jdbc;

    Session(LogHooks logHooks, JdbcHooks jdbcHooks) {
        logReader = new LogReader(this, logHooks);
        jdbc = new JdbcWatcher(this, jdbcHooks);
    }

    @Override
    public void logback(Object event) {
        logReader.logback(event);
    }

    @Override
    public void jul(Object logger, Object record) {
        logReader.jul(logger, record);
    }

    @Override
    public void jdbcEnter(int operation, Object target, Object first, Object second, Object third) {
        jdbc.enter(operation, target, first, second, third);
    }

    @Override
    public void jdbcExit(Object result, Throwable thrown) {
        jdbc.exit(result, thrown);
    }

    void addLog(Entry entry) {
        logs.add(entry);
        if (entry.call != null) {
            entry.call.logs.add(entry);
        }
    }

    void addSql(Entry entry) {
        sql.add(entry);
        if (entry.call != null) {
            entry.call.sql.add(entry);
        }
    }

    void loseLog() {
        lose(logs, call -> call.logs, 1);
    }

    void loseSql(long count) {
        lose(sql, call -> call.sql, count);
    }

    private static void lose(Backlog all, Function<CallRecords, Backlog> ofCall, long count) {
        all.lose(count);
        Call call = Calls.current();
        if (call != null) {
            ofCall.apply((CallRecords) call.attachment).lose(count);
        }
    }

    /** Statements keep their order behind one that awaits its rows, except those of {@code finished}, which all go. */
    synchronized void send(Connection backend, CallRecords finished) {
        if (awaitingRows.size() < MOST_ENTRIES || finished != null) {
            awaitingRows.addAll(sql.takeAll());
        }
        List<Entry> ready = new ArrayList<>();
        List<Entry> held = new ArrayList<>();
        for (Entry entry : awaitingRows) {
            boolean goes = held.isEmpty() && entry.isReady() || finished != null && entry.call == finished;
            (goes ? ready : held).add(entry);
        }
        awaitingRows.clear();
        awaitingRows.addAll(held);
        JsonObject event = new JsonObject();
        event.addProperty("event", "records");
        if (describe(event, logs.takeAll(), ready, logs.takeDropped(), sql.takeDropped())) {
            backend.send(event);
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
