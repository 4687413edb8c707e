package dev.hotproof.agent.capture;

import com.google.gson.JsonElement;
import com.google.gson.JsonObject;
import dev.hotproof.boot.Call;
import dev.hotproof.boot.Calls;

/** One log or SQL record. It is made on the thread that it is about, and holds no object of the application. */
final class Entry {
    private static final long LONGEST_WAIT_NANOS = 500_000_000;

    /** Null outside a call. */
    final CallRecords call;

    private final JsonObject fields = new JsonObject();
    private final long madeAt = System.nanoTime();
    private int weight = 200;
    private volatile Long rows;
    private volatile boolean awaitsRows;
    private boolean hasRows;

    @SuppressWarnings("deprecation") // Thread.threadId() needs Java 19.
    Entry(long timestamp) {
        Call current = Calls.current();
        call = current == null ? null : (CallRecords) current.attachment;
        Thread thread = Thread.currentThread();
        fields.addProperty("timestamp", timestamp);
        with("thread", thread.getName().isEmpty() ? "#" + thread.getId() : thread.getName());
        with("invocationId", call == null ? null : call.invocationId);
    }

    Entry with(String field, String text) {
        fields.addProperty(field, text);
        weight += text == null ? 0 : text.length();
        return this;
    }

    Entry with(String field, JsonElement value) {
        fields.add(field, value);
        weight += value.toString().length();
        return this;
    }

    /** A query's rows are known only once the application has read them, so its record waits a little. */
    void awaitRows() {
        hasRows = true;
        awaitsRows = true;
    }

    void settle(Long count) {
        hasRows = true;
        rows = count;
        awaitsRows = false;
    }

    void stopWaiting() {
        awaitsRows = false;
    }

    boolean isReady() {
        return !awaitsRows || System.nanoTime() - madeAt > LONGEST_WAIT_NANOS;
    }

    /** Roughly its size in characters. */
    int weight() {
        return weight;
    }

    JsonObject toJson() {
        JsonObject json = fields.deepCopy();
        if (hasRows) {
            json.addProperty("rows", rows);
        }
        return json;
    }
}
