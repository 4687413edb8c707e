package dev.hotproof.agent.http;

import com.google.gson.JsonArray;
import com.google.gson.JsonObject;
import dev.hotproof.agent.channel.Connection;
import dev.hotproof.agent.channel.Json;
import dev.hotproof.agent.jvm.Daemons;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Map;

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

    private final Deque<Ended> waiting = new ArrayDeque<>();
    private boolean stopped;

    Tally(Connection backend) {
        Daemons.start("records", () -> {
            try {
                for (List<Ended> ended; (ended = next()) != null; ) {
                    backend.send(event(ended));
                    Thread.sleep(REST_MILLIS + REST_MILLIS_A_REQUEST * ended.size());
                }
            } catch (InterruptedException ending) {
                // Someone is ending every thread.
            }
        });
    }

    /** When too many wait, the oldest loses its id, and its counts go with the next. */
    synchronized void add(String id, Map<Integer, Long> counts) {
        waiting.add(new Ended(id, counts));
        if (waiting.size() > MOST_WAITING) {
            waiting.remove().counts.forEach((counter, count) -> waiting.element().counts.merge(counter, count, Long::sum));
        }
        notifyAll();
    }

    synchronized void stop() {
        stopped = true;
        notifyAll();
    }

    private synchronized List<Ended> next() throws InterruptedException {
        while (waiting.isEmpty() && !stopped) {
            wait();
        }
        List<Ended> ended = new ArrayList<>(waiting);
        waiting.clear();
        return stopped ? null : ended;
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
