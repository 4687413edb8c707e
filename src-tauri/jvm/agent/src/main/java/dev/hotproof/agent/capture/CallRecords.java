package dev.hotproof.agent.capture;

import com.google.gson.JsonObject;
import java.util.function.Consumer;
import java.util.function.Supplier;

/** The records of one call, for its reply. */
public final class CallRecords {
    private static final int MOST_ENTRIES = 1000;
    private static final int MOST_WEIGHT = 4 << 20;

    /** Told of each statement on the thread that ran it. Its rows are known only later. */
    public volatile Consumer<Supplier<JsonObject>> onStatement;

    public final String invocationId;

    /** Null when no reply waits for them. */
    final Backlog logs;
    final Backlog sql;

    public CallRecords(String invocationId) {
        this(invocationId, new Backlog(MOST_ENTRIES, MOST_WEIGHT), new Backlog(MOST_ENTRIES, MOST_WEIGHT));
    }

    private CallRecords(String invocationId, Backlog logs, Backlog sql) {
        this.invocationId = invocationId;
        this.logs = logs;
        this.sql = sql;
    }

    /** For a request that somebody else sent: its records carry the id, and cost no more than any other. */
    public static CallRecords ofRequest(String invocationId) {
        return new CallRecords(invocationId, null, null);
    }

    /** False for a request that somebody else sent. */
    public boolean hasReply() {
        return sql != null;
    }
}
