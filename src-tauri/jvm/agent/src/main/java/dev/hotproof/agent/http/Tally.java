package dev.hotproof.agent.http;

import com.google.gson.JsonArray;
import com.google.gson.JsonObject;
import dev.hotproof.agent.channel.Json;
import dev.hotproof.agent.jvm.Daemons;
import dev.hotproof.boot.Call;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;

/** Tells one backend what ended requests have reached. No server thread waits for it. */
final class Tally {
    private static final int MOST_WAITING = 100;
    private static final long REST_MILLIS = 20;
    /** Each event has the backend store its journal and history, so the busier the server, the fewer are sent. */
    private static final long REST_MILLIS_A_REQUEST = 10;

    private static final class Ended {
        final String id;
        final Map<Integer, Long> counts;

        Ended(String id, Map<Integer, Long> counts) {
            this.id = id;
            this.counts = counts;
        }
    }

    private final List<Ended> waiting = new ArrayList<>();
    private final ConcurrentHashMap<Integer, AtomicLong> unnamed = new ConcurrentHashMap<>();
    private volatile boolean isFull;
    private boolean stopped;

    Tally(Consumer<JsonObject> backend) {
        Daemons.start("records", () -> {
            try {
                for (List<Ended> ended; (ended = next()) != null; ) {
                    backend.accept(event(ended));
                    Thread.sleep(REST_MILLIS + REST_MILLIS_A_REQUEST * ended.size());
                }
            } catch (InterruptedException ending) {
                // Someone is ending every thread.
            }
        });
    }

    /** Once enough are waiting, a request goes without its id and takes no lock. */
    void add(Call call) {
        if (!isFull && enqueue(call.attachment.invocationId(), call.counts())) {
            return;
        }
        call.addCountsTo(unnamed);
        if (!isFull) {
            // The others have just been sent, perhaps without these counts, so another event must follow.
            enqueue(call.attachment.invocationId(), new TreeMap<>());
        }
    }

    private synchronized boolean enqueue(String id, Map<Integer, Long> counts) {
        if (isFull) {
            return false;
        }
        waiting.add(new Ended(id, counts));
        isFull = waiting.size() == MOST_WAITING;
        notifyAll();
        return true;
    }

    synchronized void stop() {
        stopped = true;
        notifyAll();
    }

    private synchronized List<Ended> next() throws InterruptedException {
        while (waiting.isEmpty() && !stopped) {
            wait();
        }
        if (stopped) {
            return null;
        }
        List<Ended> ended = new ArrayList<>(waiting);
        waiting.clear();
        isFull = false;
        unnamed.forEach((counter, sum) -> {
            if (sum.get() > 0) {
                ended.get(0).counts.merge(counter, sum.getAndSet(0), Long::sum);
            }
        });
        return ended;
    }

    private static JsonObject event(List<Ended> all) {
        JsonArray requests = new JsonArray();
        for (Ended ended : all) {
            JsonObject request = Json.object("counts", toJson(ended.counts));
            request.addProperty("invocationId", ended.id);
            requests.add(request);
        }
        JsonObject event = Json.object("requests", requests);
        event.addProperty("event", "requests");
        return event;
    }

    static JsonObject toJson(Map<Integer, Long> counts) {
        JsonObject json = new JsonObject();
        counts.forEach((counter, count) -> json.addProperty(counter.toString(), count));
        return json;
    }
}
