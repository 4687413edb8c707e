package dev.hotproof.agent.resources;

import com.google.gson.JsonArray;
import com.google.gson.JsonObject;
import dev.hotproof.agent.capture.CallRecords;
import dev.hotproof.agent.channel.Json;
import dev.hotproof.agent.jvm.Application;
import dev.hotproof.agent.jvm.Reflect;
import dev.hotproof.agent.jvm.Resources;
import dev.hotproof.agent.jvm.Spring;
import dev.hotproof.agent.jvm.WeakIdentityMap;
import dev.hotproof.agent.values.Text;
import dev.hotproof.boot.Call;
import dev.hotproof.boot.Calls;
import dev.hotproof.boot.Served;
import java.io.File;
import java.io.IOException;
import java.net.URL;
import java.nio.file.Files;
import java.security.NoSuchAlgorithmException;
import java.util.ArrayList;
import java.util.Base64;
import java.util.Collections;
import java.util.Enumeration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/** The edited resources, laid over the class path. Nothing that the user's build wrote is touched. */
public final class Overlay implements Served.Listener {
    private static final Cache[] CACHES = Cache.values();
    /** Of earlier content, in one reply. */
    private static final int MOST_EARLIER_BYTES = 32 << 20;

    /** When a cache was last cleared. */
    private static final class Cleared {
        volatile int generation;
        volatile CallRecords call;
    }

    private final Map<String, Copy> copies = new ConcurrentHashMap<>();
    private final Set<Kind> kinds = ConcurrentHashMap.newKeySet();
    /** Names that have gone out of effect since the last request. */
    private final Set<String> lost = ConcurrentHashMap.newKeySet();
    private final WeakIdentityMap<Cleared> caches = new WeakIdentityMap<>();
    private final Bundles bundles = new Bundles();
    private final Mappers mappers = new Mappers();
    private volatile int generation;
    private File folder;
    private int room;

    /** Answers {@code serve_resources}. With none to serve, it still has every cache read its files again. */
    public synchronized JsonObject serve(JsonObject request) throws IOException, ReflectiveOperationException, NoSuchAlgorithmException {
        JsonArray results = new JsonArray();
        room = MOST_EARLIER_BYTES;
        Spring spring = Spring.find();
        ClassLoader loader = Application.loader(spring);
        Thread thread = Thread.currentThread();
        ClassLoader own = thread.getContextClassLoader();
        // MyBatis finds the classes that a mapper names through it.
        thread.setContextClassLoader(loader);
        try {
            for (JsonObject resource : Json.objects(request, "resources")) {
                results.add(serve(resource, spring, loader));
            }
        } finally {
            thread.setContextClassLoader(own);
        }
        generation++;
        bundles.refresh(copies.values());
        JsonObject reply = Json.object("resources", results);
        List<String> gone = new ArrayList<>(lost);
        lost.removeAll(gone);
        reply.add("lost", Json.strings(gone));
        return reply;
    }

    private JsonObject serve(JsonObject resource, Spring spring, ClassLoader loader) throws IOException, NoSuchAlgorithmException {
        String name = Json.text(resource, "name");
        byte[] bytes = Base64.getDecoder().decode(Json.text(resource, "bytes"));
        int counter = Json.number(resource, "counter");
        Copy before = copies.get(name);
        Kind kind = before != null && before.kind == Kind.MESSAGES ? before.kind : Kind.of(name, bytes, spring, bundles);
        JsonObject result = new JsonObject();
        if (kind == null) {
            return result;
        }
        Served.listener = this;
        kinds.add(kind);
        List<String> parts = Collections.singletonList(MapperFile.WHOLE);
        try {
            URL present = loader.getResource(name);
            result.addProperty("isNew", present == null);
            result.addProperty("earlier", present == null ? null : Json.base64(earlier(present)));
            before = before != null && present == before.url ? before : null;
            Copy copy = new Copy(name, kind, bytes, counter, write(name, bytes), before == null ? present : before.original, loader);
            if (kind == Kind.MAPPER) {
                parts = prepareMapper(copy, before, Json.number(resource, "counters"), resource.get("dependent").getAsBoolean());
                result.addProperty("namespace", copy.mapper.namespace);
                // In one step, so that a look-up in between does not catch up with the earlier copy.
                synchronized (mappers) {
                    copies.put(name, copy);
                    mappers.apply(copy, spring, loader);
                    copy.mapper.spareCounters = 0;
                }
                parts = copy.mapper.found == null ? parts : copy.mapper.found;
            }
            copies.put(name, copy);
            lost.remove(name);
        } catch (IOException | ReflectiveOperationException | RuntimeException | LinkageError refused) {
            Copy kept = before;
            copies.compute(name, (key, failed) -> kept);
            result.addProperty("problem", rootMessage(refused));
            return result;
        }
        result.addProperty("kind", kind.name());
        result.add("parts", Json.strings(parts));
        result.add("sha256", Resources.describe(loader, name).get("sha256"));
        return result;
    }

    /** What a revert would serve again, or null. */
    private byte[] earlier(URL present) {
        try {
            byte[] bytes = Resources.readAll(present.openStream());
            room -= Math.min(bytes.length, room);
            return room > 0 ? bytes : null;
        } catch (IOException goneOrTooLarge) {
            return null;
        }
    }

    /** Returns the changed parts, whose counters follow each other. */
    private static List<String> prepareMapper(Copy copy, Copy before, int mostParts, boolean isDependent) throws IOException {
        copy.mapper = new MapperFile(copy.bytes);
        copy.mapper.isDependent = isDependent;
        List<String> parts = new ArrayList<>();
        if (before != null && before.mapper != null) {
            parts = copy.mapper.changedSince(before.mapper);
            copy.mapper.counters.putAll(before.mapper.counters);
            copy.mapper.counters.remove(MapperFile.WHOLE);
        } else if (copy.original != null) {
            try {
                parts = copy.mapper.changedSince(new MapperFile(Resources.readAll(copy.original.openStream())));
            } catch (IOException goneOrBroken) {
                // The whole file counts.
            }
        }
        if (isDependent || parts.isEmpty() || parts.size() > mostParts) {
            parts = Collections.singletonList(MapperFile.WHOLE);
            copy.mapper.spareCounters = isDependent ? 0 : mostParts;
        }
        for (int i = 0; i < parts.size(); i++) {
            copy.mapper.counters.put(parts.get(i), copy.counter + i);
        }
        return parts;
    }

    private static String rootMessage(Throwable failure) {
        Throwable cause = Reflect.cause(failure);
        String message = Text.message(cause);
        return message == null ? cause.getClass().getName() : Text.cut(message, 1000);
    }

    /** Each version has a folder of its own, as the program may be reading an earlier one. */
    private File write(String name, byte[] bytes) throws IOException {
        if (folder == null || !folder.isDirectory()) {
            folder = Files.createTempDirectory("hotproof-resources").toFile();
            folder.deleteOnExit();
        }
        File file = Files.createTempDirectory(folder.toPath(), "").toFile();
        for (String part : name.split("/")) {
            if (part.isEmpty() || part.equals("..") || part.contains("\\")) {
                throw new IOException("its name leaves the class path");
            }
            file.mkdir();
            file.deleteOnExit();
            file = new File(file, part);
        }
        file.deleteOnExit();
        Files.write(file.toPath(), bytes);
        return file;
    }

    @Override
    public URL found(URL url, ClassLoader loader, String name) throws IOException {
        Copy copy = copies.get(name);
        if (copy == null || !copy.replaces(url, loader)) {
            return url;
        } else if (copy.isOvertakenAt(url)) {
            withdraw(copy);
            return url;
        }
        return copy.url;
    }

    @Override
    public Enumeration<URL> foundAll(Enumeration<URL> urls, ClassLoader loader, String name) throws IOException {
        if (!copies.containsKey(name)) {
            return urls;
        }
        List<URL> found = Collections.list(urls);
        if (found.isEmpty()) {
            found.add(null);
        }
        for (int i = 0; i < found.size(); i++) {
            found.set(i, Served.found(found.get(i), loader, name));
        }
        found.remove(null);
        return Collections.enumeration(found);
    }

    /**
     * A cache is cleared after each reload, and once in each call too: another thread may have filled it since, and a
     * call is credited only with what it read itself.
     */
    @Override
    public void using(int code, Object owner) throws ReflectiveOperationException, IOException {
        Cache cache = CACHES[code];
        if (!kinds.contains(cache.kind)) {
            return;
        } else if (cache == Cache.STATEMENT) {
            mappers.count(owner);
            return;
        } else if (cache.kind == Kind.MAPPER) {
            mappers.catchUp(owner, copies.values(), this::withdraw);
            return;
        }
        Cleared known = caches.get(owner);
        Cleared cleared = known != null ? known : caches.putIfAbsent(owner, new Cleared());
        Call current = Calls.current();
        CallRecords call = current == null ? null : (CallRecords) current.attachment;
        boolean isNewCall = call != null && call.hasReply() && call != cleared.call;
        if (isNewCall || cleared.generation != generation) {
            cleared.generation = generation;
            cleared.call = isNewCall ? call : cleared.call;
            if (cache == Cache.BUNDLE_SOURCE) {
                bundles.refresh(copies.values());
            }
            cache.clear(owner);
        }
    }

    private void withdraw(Copy copy) {
        if (copies.remove(copy.name, copy)) {
            lost.add(copy.name);
            generation++;
        }
    }
}
