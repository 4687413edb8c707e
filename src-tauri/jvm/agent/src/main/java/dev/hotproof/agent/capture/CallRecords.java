package dev.hotproof.agent.capture;

import com.google.gson.JsonObject;
import dev.hotproof.boot.Call;
import dev.hotproof.boot.Calls;
import java.util.function.Consumer;
import java.util.function.Supplier;

/** The records of one call, for its reply. */
public final class CallRecords implements Call.Attachment {
    private static final int MOST_ENTRIES = 1000;
    private static final int MOST_WEIGHT = 4 << 20;

    /** Told of each statement on the thread that ran it. Its rows are known only later. */
    public volatile Consumer<Supplier<JsonObject>> onStatement;

    /** Null when no reply waits for them. */
    final Backlog logs;
    final Backlog sql;
    /** For a request outside the sample of a flood: its log records below a warning are only counted. */
    final boolean sparesLogs;
    /** The same for its statements that succeed. */
    final boolean sparesSql;

    private final int requestNumber;
    /** A request's is spelt out only when someone asks. */
    private String invocationId;

    public CallRecords(String invocationId) {
        this.invocationId = invocationId;
        requestNumber = 0;
        logs = new Backlog(MOST_ENTRIES, MOST_WEIGHT);
        sql = new Backlog(MOST_ENTRIES, MOST_WEIGHT);
        sparesLogs = false;
        sparesSql = false;
    }

    /** For a request that somebody else sent: its records carry its id, and cost no more than any other. */
    CallRecords(int requestNumber, boolean sparesLogs, boolean sparesSql) {
        this.requestNumber = requestNumber;
        logs = null;
        sql = null;
        this.sparesLogs = sparesLogs;
        this.sparesSql = sparesSql;
    }

    /** Null outside a call. */
    static CallRecords ofThread(Calls.ThreadState thread) {
        Call call = thread.call();
        return call == null ? null : (CallRecords) call.attachment;
    }

    @Override
    public String invocationId() {
        String id = invocationId;
        if (id == null) {
            id = "request-" + Long.toHexString(Integer.toUnsignedLong(requestNumber) | 1L << 32).substring(1);
            invocationId = id;
        }
        return id;
    }

    @Override
    public boolean hasReply() {
        return sql != null;
    }
}
