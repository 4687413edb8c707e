package dev.hotproof.agent.structure;

import com.google.gson.JsonArray;
import com.google.gson.JsonElement;
import com.google.gson.JsonObject;
import dev.hotproof.agent.bytes.ClassBytes;
import dev.hotproof.agent.channel.Json;
import dev.hotproof.agent.channel.Refusal;
import dev.hotproof.agent.jvm.Daemons;
import dev.hotproof.agent.jvm.LoadedClasses;
import dev.hotproof.agent.jvm.Reflect;
import dev.hotproof.agent.jvm.Restarts;
import dev.hotproof.agent.values.Text;
import java.lang.management.ManagementFactory;
import java.lang.ref.WeakReference;
import java.util.ArrayList;
import java.util.Base64;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.objectweb.asm.Opcodes;

/**
 * Edits that change the members of loaded classes. The backend deals in classes as they are written, and this keeps
 * what the JVM was given in their place. Requests that change it take turns with swaps.
 */
public final class Structure {
    private static final int SECONDS_TO_INITIALISE = 10;
    private static final String ENHANCED = "AllowEnhancedClassRedefinition";

    /** There is one agent in a JVM, and calls look here for added methods. */
    private static final Map<String, Lowered> LOWERED = new ConcurrentHashMap<>();

    private final ClassBytes classes;
    /** The companions whose static fields wait to be initialised. */
    private final List<String> waiting = new ArrayList<>();
    private WeakReference<ClassLoader> home = new WeakReference<>(null);
    private Boolean jvmAddsMembers;

    public Structure(ClassBytes classes) {
        this.classes = classes;
        Change.start();
    }

    static Lowered of(String className) {
        return LOWERED.get(Names.path(className));
    }

    public JsonObject answer(String op, JsonObject request, ClassLoader application) throws InterruptedException {
        if (op.equals("initialise_added")) {
            return initialise(application);
        }
        Map<String, byte[]> requested = new LinkedHashMap<>();
        Json.objects(request, "classes").forEach(it -> requested.put(Json.text(it, "name"), Base64.getDecoder().decode(Json.text(it, "bytes"))));
        World world = world(requested, application);
        return op.equals("rename_classes") ? rename(world) : foresee(new Lowering(world, Collections.emptyMap(), jvmAddsMembers()));
    }

    /** What a swap of these classes must give the JVM. It throws a refusal for what cannot be done. */
    public Change lower(Map<String, byte[]> requested, JsonObject request, ClassLoader application) {
        Map<String, Integer> counters = new HashMap<>();
        for (JsonObject method : Json.objects(request, "removedOverrides")) {
            String key = Names.path(Json.text(method, "className")) + "." + Json.text(method, "name") + Json.text(method, "descriptor");
            counters.put(key, Json.number(method, "counter"));
        }
        Lowering lowering = new Lowering(world(requested, application), counters, jvmAddsMembers());
        lowering.refusals.forEach((name, reasons) -> {
            throw new Refusal(Refusal.Code.HOTSWAP_CLASS_STRUCTURE_CHANGED, "In " + Names.dotted(name) + ", " + String.join("; ", reasons) + ".");
        });
        return new Change(lowering, waiting);
    }

    private World world(Map<String, byte[]> requested, ClassLoader application) {
        follow(application);
        Map<String, byte[]> byPath = new LinkedHashMap<>();
        requested.forEach((name, bytes) -> byPath.put(Names.path(name), bytes));
        return new World(classes, application, LOWERED, byPath);
    }

    /** A loader that has replaced the application's has the classes as they are on disk. */
    private synchronized void follow(ClassLoader application) {
        ClassLoader known = home.get();
        if (known == null || Restarts.isReplaced(known)) {
            LOWERED.clear();
            Change.announce(LOWERED);
        }
        home = new WeakReference<>(LOWERED.isEmpty() ? application : known);
    }

    /** As JetBrains' runtime and DCEVM do when they are asked to. */
    private boolean jvmAddsMembers() {
        if (jvmAddsMembers == null) {
            try {
                Class<?> bean = Class.forName("com.sun.management.HotSpotDiagnosticMXBean");
                Object options = ManagementFactory.class.getMethod("getPlatformMXBean", Class.class).invoke(null, bean);
                jvmAddsMembers = "true".equals(Reflect.call(bean.getMethod("getVMOption", String.class).invoke(options, ENHANCED), "getValue"));
            } catch (ReflectiveOperationException | LinkageError noSuchOption) {
                jvmAddsMembers = false;
            }
        }
        return jvmAddsMembers;
    }

    private static JsonObject rename(World world) {
        JsonArray renamed = new JsonArray();
        Renaming renaming = new Renaming(world);
        renaming.run().forEach((compiled, bytes) -> {
            JsonObject type = new JsonObject();
            type.addProperty("compiledName", Names.dotted(compiled));
            type.addProperty("name", Names.dotted(renaming.nameOf(compiled)));
            type.addProperty("bytes", Json.base64(bytes));
            renamed.add(type);
        });
        return Json.object("classes", renamed);
    }

    private static JsonObject foresee(Lowering lowering) {
        JsonObject refusals = new JsonObject();
        lowering.refusals.forEach((name, reasons) -> refusals.add(Names.dotted(name), Json.strings(reasons)));
        List<String> covered = new ArrayList<>();
        List<String> others = new ArrayList<>();
        lowering.changes().keySet().stream().filter(part -> !lowering.world.requested.containsKey(part)).forEach(part -> others.add(Names.dotted(part)));
        JsonArray overrides = new JsonArray();
        for (Subject subject : lowering.subjects.values()) {
            String name = Names.dotted(subject.name);
            covered.addAll(subject.initialiserIsCovered ? Collections.singleton(name) : Collections.emptySet());
            if (!lowering.world.requested.containsKey(subject.name)) {
                continue;
            }
            for (Member gone : subject.forwarded) {
                if (!gone.is(Opcodes.ACC_SYNTHETIC) && Member.all(Code.outline(lowering.world.current(subject.name))).containsKey(gone.key)) {
                    JsonObject method = new JsonObject();
                    method.addProperty("className", name);
                    method.addProperty("name", gone.name);
                    method.addProperty("descriptor", gone.descriptor);
                    overrides.add(method);
                }
            }
        }
        JsonObject outlook = Json.object("refusals", refusals);
        outlook.add("caveats", lowering.refusals.isEmpty() ? Caveats.of(lowering) : new JsonArray());
        outlook.add("initialised", Json.strings(covered));
        outlook.add("alsoRedefined", Json.strings(others));
        outlook.add("removedOverrides", overrides);
        outlook.addProperty("addsStatics", lowering.subjects.values().stream().anyMatch(subject -> subject.statics != null));
        return outlook;
    }

    /** Runs the initialisers of the static fields that the last swap added, on a thread that may block or stop. */
    private JsonObject initialise(ClassLoader application) throws InterruptedException {
        JsonArray caveats = new JsonArray();
        for (String companion : waiting) {
            String host = Names.written(companion);
            ClassLoader loader = LoadedClasses.named(companion).get(0).getClassLoader();
            FutureTask<Class<?>> task = new FutureTask<>(() -> {
                Class.forName(host, true, loader);
                return Class.forName(companion, true, loader);
            });
            Thread thread = Daemons.create("initialiser", task);
            thread.setContextClassLoader(application);
            thread.start();
            String problem;
            try {
                task.get(SECONDS_TO_INITIALISE, TimeUnit.SECONDS);
                continue;
            } catch (ExecutionException thrown) {
                LOWERED.get(Names.path(host)).failed = Names.path(companion);
                problem = "threw " + Text.summary(Reflect.cause(thrown.getCause())) + ". Code that uses them fails until an edit of the class mends it.";
            } catch (TimeoutException slow) {
                problem = "had not ended after " + SECONDS_TO_INITIALISE + " seconds. Code that uses them waits for it.";
            }
            caveats.add(Caveats.caveat("STATIC_INITIALIZER", "added to " + host, "The initialiser of the static fields added to " + host + " " + problem));
        }
        waiting.clear();
        return Json.object("caveats", caveats);
    }

    /**
     * Adds to the description of each lowered class how it is written, and for it and each companion what the JVM was
     * given and what it holds. The backend compares those.
     */
    public JsonArray explain(JsonArray descriptions, ClassLoader application) {
        follow(application);
        for (JsonElement element : descriptions) {
            JsonObject description = element.getAsJsonObject();
            Lowered lowered = LOWERED.get(Names.path(Json.text(description, "name")));
            if (lowered == null) {
                continue;
            }
            List<String> names = new ArrayList<>();
            lowered.parts.keySet().forEach(part -> names.add(Names.dotted(part)));
            JsonArray parts = new JsonArray();
            for (JsonElement read : classes.describe(names, application)) {
                JsonObject held = read.getAsJsonObject();
                if (!Json.has(held, "bytes") && Lowered.hasOnlyFields(lowered.parts.get(Names.path(Json.text(held, "name"))))) {
                    // The JVM does not show a class whose initialiser has failed, which is a caveat.
                    continue;
                }
                JsonObject part = Json.object("held", held.get("bytes"));
                part.addProperty("given", Json.base64(lowered.parts.get(Names.path(Json.text(held, "name")))));
                description.addProperty("stale", Json.flag(description, "stale") || Json.flag(held, "stale"));
                parts.add(part);
            }
            JsonObject explanation = Json.object("parts", parts);
            explanation.addProperty("written", Json.base64(lowered.written));
            description.add("lowered", explanation);
        }
        return descriptions;
    }
}
