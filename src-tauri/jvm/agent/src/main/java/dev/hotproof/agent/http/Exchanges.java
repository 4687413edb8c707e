package dev.hotproof.agent.http;

import com.google.gson.JsonObject;
import dev.hotproof.agent.call.CacheWatch;
import dev.hotproof.agent.capture.CallRecords;
import dev.hotproof.agent.capture.Recorder;
import dev.hotproof.agent.channel.Connection;
import dev.hotproof.agent.channel.Json;
import dev.hotproof.agent.channel.Refusal;
import dev.hotproof.boot.Call;
import dev.hotproof.boot.Calls;
import dev.hotproof.boot.Requests;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CountDownLatch;
import java.util.function.BooleanSupplier;

/** The HTTP requests under way while a backend listens: those that it sent, and everyone else's. */
public final class Exchanges implements Requests.Listener {
    /** Carries the id of a request that the backend sent. Only the first request with an id is taken for it. */
    private static final String MARK = "X-Hotproof-Request";
    private static final int MOST_OPEN = 1000;

    /** A request that the backend has announced. Its fields are guarded by the {@link Exchanges}. */
    private static final class Expected {
        final CallRecords records;
        final CountDownLatch ended = new CountDownLatch(1);
        final boolean evictsCaches;
        final List<String> notes = new ArrayList<>();
        Call call;
        CacheWatch caches;
        JsonObject cacheUse;
        Map<Integer, Long> counts = Collections.emptyMap();
        boolean cancelled;

        Expected(String id, boolean evictsCaches) {
            this.records = new CallRecords(id);
            this.evictsCaches = evictsCaches;
        }
    }

    private final Recorder recorder;
    private final ServerHooks hooks;
    private final BooleanSupplier mayHaveSwaps;
    private final Map<String, Expected> expected = new ConcurrentHashMap<>();
    /** Those of everyone else's requests that are kept, oldest first. */
    private final Set<Call> others = new LinkedHashSet<>();
    private volatile Tally tally;
    private volatile boolean hasOthers;

    public Exchanges(Recorder recorder, ServerHooks hooks, BooleanSupplier mayHaveSwaps) {
        this.recorder = recorder;
        this.hooks = hooks;
        this.mayHaveSwaps = mayHaveSwaps;
    }

    public synchronized void connected(Connection backend) {
        tally = new Tally(backend::send);
        Requests.listener = this;
    }

    public synchronized void disconnected() {
        Requests.listener = null;
        new ArrayList<>(others).forEach(this::close);
        for (Expected awaited : expected.values()) {
            end(awaited);
            if (awaited.call != null) {
                Calls.end(awaited.call);
            }
        }
        expected.clear();
        if (tally != null) {
            tally.stop();
            tally = null;
        }
    }

    public JsonObject expect(JsonObject request) {
        String id = Json.text(request, "invocationId");
        expected.put(id, new Expected(id, Json.flag(request, "evictCaches")));
        return new JsonObject();
    }

    /** The backend's side of the exchange is over, so a request that no server has shown by now never will be. */
    public synchronized JsonObject sent(JsonObject request) {
        Expected awaited = expected.get(Json.text(request, "invocationId"));
        if (awaited != null && awaited.call == null) {
            end(awaited);
        }
        return new JsonObject();
    }

    public synchronized void cancel(JsonObject request) {
        Expected awaited = expected.get(Json.text(request, "invocationId"));
        if (awaited != null && awaited.ended.getCount() > 0) {
            awaited.cancelled = true;
            end(awaited);
        }
    }

    public JsonObject await(JsonObject request) throws InterruptedException {
        String id = Json.text(request, "invocationId");
        Expected awaited = expected.get(id);
        if (awaited == null) {
            throw Refusal.invalid("No request " + id + " is expected.");
        }
        try {
            awaited.ended.await();
        } finally {
            expected.remove(id);
        }
        JsonObject reply = Json.object("counts", Tally.toJson(awaited.counts));
        reply.addProperty("followed", awaited.call != null);
        reply.addProperty("cancelled", awaited.cancelled);
        reply.addProperty("problem", hooks.problem());
        reply.add("cache", awaited.cacheUse);
        reply.add("notes", Json.strings(awaited.notes));
        recorder.finish(awaited.records, reply);
        return reply;
    }

    @Override
    public Call open(int server, Object head) throws ReflectiveOperationException {
        String mark = expected.isEmpty() ? null : WebServer.values()[server].header(head, MARK);
        Call awaited = mark == null ? null : begin(expected.get(mark));
        return awaited != null ? awaited : Calls.begin(recorder.nextRequest());
    }

    private synchronized Call begin(Expected awaited) {
        if (awaited == null || awaited.call != null || awaited.ended.getCount() == 0) {
            return null;
        }
        awaited.call = Calls.begin(awaited.records);
        awaited.caches = new CacheWatch(awaited.call, null, null, awaited.evictsCaches);
        return awaited.call;
    }

    @Override
    public synchronized void keep(Call call) {
        if (tally == null) {
            Calls.end(call);
        } else if (!call.attachment.hasReply()) {
            if (others.size() >= MOST_OPEN) {
                close(others.iterator().next());
            }
            others.add(call);
            hasOthers = true;
        }
    }

    @Override
    public boolean keepsAny() {
        return hasOthers || !expected.isEmpty();
    }

    @Override
    public void close(Call call) {
        if (call.attachment.hasReply()) {
            closeAwaited(call);
            return;
        }
        if (hasOthers) {
            forget(call);
        }
        Tally told = tally;
        if (Calls.end(call) && told != null && mayHaveSwaps.getAsBoolean()) {
            told.add(call);
        }
    }

    private synchronized void forget(Call call) {
        others.remove(call);
        hasOthers = !others.isEmpty();
    }

    private synchronized void closeAwaited(Call call) {
        for (Expected awaited : expected.values()) {
            if (awaited.call == call) {
                end(awaited);
            }
        }
    }

    private static void end(Expected awaited) {
        if (awaited.call != null && awaited.ended.getCount() > 0) {
            awaited.counts = Calls.reply(awaited.call);
            awaited.cacheUse = awaited.caches.end(awaited.notes);
        }
        awaited.ended.countDown();
    }
}
