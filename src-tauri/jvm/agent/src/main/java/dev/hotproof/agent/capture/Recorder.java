package dev.hotproof.agent.capture;

import com.google.gson.JsonObject;
import dev.hotproof.agent.channel.Connection;
import dev.hotproof.agent.channel.Json;
import dev.hotproof.agent.jvm.Daemons;
import dev.hotproof.boot.Calls;
import dev.hotproof.boot.Capture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;

/** Turns capture on while a backend listens, and for a while at the start, and sends it the records. */
public final class Recorder {
    private static final long FIRST_BACKEND_SECONDS = 60;
    private static final long SEND_EVERY_MILLIS = 50;
    private static final long SEND_IN_FLOOD_MILLIS = 200;
    private static final long EXIT_MILLIS = 500;

    public final LogHooks logHooks = new LogHooks();
    public final JdbcHooks jdbcHooks = new JdbcHooks();

    private final Traffic traffic = new Traffic();
    private volatile Session session;
    private volatile Connection backend;
    private boolean claimed;

    /** Keeps the start-up records for a backend that connects soon. */
    public synchronized void awaitFirstBackend() {
        open();
        Daemons.start("start-up", () -> {
            pause(TimeUnit.SECONDS.toMillis(FIRST_BACKEND_SECONDS));
            stopUnlessClaimed();
        });
    }

    /** Call before a backend is told that it is connected, so that it misses nothing after. */
    public synchronized void start() {
        claimed = true;
        open();
    }

    public void connected(Connection connection) {
        backend = connection;
        Daemons.start("records", () -> {
            while (backend == connection) {
                Session current = session;
                if (current != null) {
                    current.stream(connection);
                    traffic.measure(current);
                }
                Calls.endLingering(Integer.MAX_VALUE);
                pause(current != null && (current.floodsLogs() || current.floodsSql()) ? SEND_IN_FLOOD_MILLIS : SEND_EVERY_MILLIS);
            }
        });
    }

    public synchronized void disconnected() {
        backend = null;
        claimed = false;
        Calls.endLingering(0);
        stopUnlessClaimed();
    }

    /** For an HTTP request that somebody else has sent. */
    public CallRecords nextRequest() {
        return traffic.nextRequest();
    }

    /** Sends the call's records as events, and puts them in its reply. */
    public void finish(CallRecords call, JsonObject reply) {
        flush(call);
        Session.describe(reply, call.logs.takeAll(), call.sql.takeAll(), call.logs.takeDropped(), call.sql.takeDropped());
    }

    /** Sends what is waiting first, so that a query which follows misses nothing. */
    public void describeCoverage(JsonObject status) {
        flush(null);
        Session current = session;
        status.add("logSources", Json.strings(logHooks.sources()));
        status.add("sqlSources", Json.strings(jdbcHooks.sources()));
        status.addProperty("capturingSince", current == null ? System.currentTimeMillis() : current.since);
        if (logHooks.sources().isEmpty()) {
            status.addProperty("logProblem", logHooks.problem());
        } else {
            status.addProperty("logGap", logHooks.gap());
        }
        if (jdbcHooks.sources().isEmpty()) {
            status.addProperty("sqlProblem", jdbcHooks.problem());
        } else if (jdbcHooks.problem() != null) {
            status.addProperty("sqlGap", "Some statements may be missed: " + jdbcHooks.problem());
        }
    }

    /** A backend that has stopped reading must not hold up the exit. */
    public void flushBeforeExit() throws InterruptedException {
        Thread sender = Daemons.create("records", () -> flush(null));
        sender.start();
        sender.join(EXIT_MILLIS);
    }

    private void open() {
        if (session == null) {
            session = new Session(logHooks, jdbcHooks);
            Capture.listener = session;
        }
    }

    private synchronized void stopUnlessClaimed() {
        if (!claimed) {
            Capture.listener = null;
            session = null;
        }
    }

    private void flush(CallRecords finished) {
        Session current = session;
        Connection connection = backend;
        if (current != null && connection != null) {
            current.flush(connection, finished);
        }
    }

    private static void pause(long millis) {
        long end = System.nanoTime() + TimeUnit.MILLISECONDS.toNanos(millis);
        for (long left; (left = end - System.nanoTime()) > 0; Thread.interrupted()) {
            LockSupport.parkNanos(left);
        }
    }
}
