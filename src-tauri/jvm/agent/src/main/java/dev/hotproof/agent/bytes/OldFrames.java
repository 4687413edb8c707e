package dev.hotproof.agent.bytes;

import com.google.gson.JsonArray;
import com.google.gson.JsonObject;
import dev.hotproof.agent.channel.Json;
import dev.hotproof.agent.jvm.Internals;
import dev.hotproof.agent.structure.Names;
import dev.hotproof.boot.Counters;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/**
 * Finds the threads that stay inside the old code of swapped methods. A stack trace does not tell old code from new,
 * so a thread is named if it is in the method straight after the swap and is never seen outside it: neither by a later
 * sample, nor by itself as it hits one of the new counters.
 */
final class OldFrames implements AutoCloseable {
    private static final int SAMPLES = 10;
    private static final int MILLIS_BETWEEN_SAMPLES = 10;

    private static final class Watched {
        final String className;
        final String methodName;
        final int firstLine;
        final int lastLine;
        final Set<Thread> seenOutside = ConcurrentHashMap.newKeySet();
        final List<Thread> inside = new ArrayList<>();

        Watched(JsonObject watch, Map<String, Edit> edits) {
            className = Json.text(watch, "className");
            methodName = Json.text(watch, "methodName");
            Edit edit = edits.get(className);
            // Lines only tell overloads apart: a frame from an older version than the last may be on any line.
            boolean byLine = edit == null || edit.probes.isOverloaded(methodName);
            firstLine = byLine ? Json.number(watch, "firstLine") : 0;
            lastLine = byLine ? Json.number(watch, "lastLine") : 0;
        }

        boolean isIn(StackTraceElement[] stack, int from) {
            return Arrays.stream(stack).skip(from).anyMatch(frame -> {
                int line = frame.getLineNumber();
                return frame.getMethodName().equals(methodName) && Names.written(frame.getClassName()).equals(className)
                        && (lastLine == 0 || line <= 0 || line >= firstLine && line <= lastLine);
            });
        }
    }

    private final List<Watched> watched = new ArrayList<>();
    private final Map<Integer, Set<Thread>> reported = new HashMap<>();

    OldFrames(List<JsonObject> watch, Map<String, Edit> edits) {
        watch.forEach(method -> watched.add(new Watched(method, edits)));
        for (Edit edit : edits.values()) {
            edit.probes.counters.forEach(counter -> reported.put(counter, ConcurrentHashMap.newKeySet()));
        }
        Counters.observer = this::hit;
    }

    JsonArray find() throws InterruptedException {
        if (!watched.isEmpty()) {
            Map<Thread, StackTraceElement[]> stacks = new HashMap<>(Thread.getAllStackTraces());
            Internals.virtualThreads().forEach(thread -> stacks.put(thread, thread.getStackTrace()));
            stacks.forEach((thread, stack) -> watched.stream()
                    .filter(method -> method.isIn(stack, 0))
                    .forEach(method -> method.inside.add(thread)));
        }
        for (int i = 0; i < SAMPLES && watched.stream().anyMatch(method -> !method.inside.isEmpty()); i++) {
            Thread.sleep(MILLIS_BETWEEN_SAMPLES);
            for (Watched method : watched) {
                method.inside.removeIf(thread -> method.seenOutside.contains(thread) || !method.isIn(thread.getStackTrace(), 0));
            }
        }
        JsonArray frames = new JsonArray();
        watched.forEach(method -> method.inside.forEach(thread -> frames.add(describe(thread, method))));
        return frames;
    }

    @Override
    public void close() {
        Counters.observer = null;
    }

    /** Runs on the application's threads. The frame that hit the counter is new code; those below it may be old. */
    private void hit(int counter) {
        Set<Thread> threads = reported.get(counter);
        if (threads == null || !threads.add(Thread.currentThread())) {
            return;
        }
        StackTraceElement[] stack = new Throwable().getStackTrace();
        int newFrame = 0;
        for (int i = 0; i < stack.length; i++) {
            if (stack[i].getClassName().equals(Counters.class.getName())) {
                newFrame = i + 1;
            }
        }
        for (Watched method : watched) {
            if (!method.isIn(stack, newFrame + 1)) {
                method.seenOutside.add(Thread.currentThread());
            }
        }
    }

    @SuppressWarnings("deprecation") // Thread.threadId() needs Java 19.
    private static JsonObject describe(Thread thread, Watched method) {
        JsonObject frame = new JsonObject();
        frame.addProperty("thread", thread.getName().isEmpty() ? "#" + thread.getId() : thread.getName());
        frame.addProperty("className", method.className);
        frame.addProperty("methodName", method.methodName);
        return frame;
    }
}
