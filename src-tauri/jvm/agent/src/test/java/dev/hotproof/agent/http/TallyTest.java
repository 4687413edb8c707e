package dev.hotproof.agent.http;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNotNull;
import static org.junit.jupiter.api.Assertions.assertTrue;

import com.google.gson.JsonArray;
import com.google.gson.JsonElement;
import com.google.gson.JsonObject;
import dev.hotproof.agent.capture.CallRecords;
import dev.hotproof.boot.Call;
import dev.hotproof.boot.Calls;
import dev.hotproof.boot.Counters;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class TallyTest {
    private static final int REQUESTS = 200_000;

    @Test
    void everyHitOfAFloodIsToldOnceInEventsOfAtMostAHundredRequests() throws InterruptedException {
        BlockingQueue<JsonObject> events = new LinkedBlockingQueue<>();
        Tally tally = new Tally(events::add);
        IntStream.range(0, REQUESTS).parallel().forEach(number -> {
            Call call = Calls.begin(new CallRecords("request-" + number));
            Calls.enter(call, call);
            Counters.hit(7);
            Counters.hit(7);
            Calls.leave(call);
            Calls.end(call);
            tally.add(call);
        });

        long hits = 0;
        while (hits < 2 * REQUESTS) {
            JsonObject event = events.poll(1, TimeUnit.MINUTES);
            assertNotNull(event, "only " + hits + " hits were told");
            JsonArray requests = event.getAsJsonArray("requests");
            assertTrue(requests.size() <= 100, "an event names " + requests.size());
            for (JsonElement request : requests) {
                JsonElement count = request.getAsJsonObject().getAsJsonObject("counts").get("7");
                hits += count == null ? 0 : count.getAsLong();
            }
        }
        tally.stop();
        assertEquals(2 * REQUESTS, hits);
    }
}
