package dev.hotproof.agent.capture;

import com.google.gson.JsonObject;
import dev.hotproof.boot.Calls;

/**
 * One log or SQL record. It is made on the thread that it is about, as cheaply as can be, and holds no object of the
 * application. Its text is put together only if it is sent.
 */
abstract class Entry {
    /** Null outside a call. */
    final CallRecords call = currentCall();
    final long timestamp;

    private final String thread;

    @SuppressWarnings("deprecation") // Thread.threadId() needs Java 19.
    Entry(long timestamp) {
        this.timestamp = timestamp;
        Thread current = Thread.currentThread();
        thread = current.getName().isEmpty() ? "#" + current.getId() : current.getName();
    }

    static CallRecords currentCall() {
        return CallRecords.ofThread(Calls.local());
    }

    /** Roughly its size in characters. It must not change once the entry is in a backlog. */
    abstract int weight();

    abstract void describe(JsonObject json);

    /** Whether all that it will ever know is known. */
    boolean isReady() {
        return true;
    }

    final JsonObject toJson() {
        JsonObject json = new JsonObject();
        json.addProperty("timestamp", timestamp);
        json.addProperty("thread", thread);
        json.addProperty("invocationId", call == null ? null : call.invocationId());
        describe(json);
        return json;
    }
}
