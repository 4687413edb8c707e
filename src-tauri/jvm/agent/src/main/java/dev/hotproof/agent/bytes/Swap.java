package dev.hotproof.agent.bytes;

import com.google.gson.JsonArray;
import com.google.gson.JsonElement;
import com.google.gson.JsonObject;
import dev.hotproof.agent.channel.Json;
import dev.hotproof.agent.channel.Refusal;
import dev.hotproof.agent.jvm.Internals;
import dev.hotproof.agent.jvm.Listing;
import dev.hotproof.agent.jvm.LoadedClasses;
import dev.hotproof.agent.jvm.Reflect;
import dev.hotproof.agent.structure.Change;
import dev.hotproof.agent.structure.Structure;
import java.lang.instrument.ClassDefinition;
import java.lang.instrument.UnmodifiableClassException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** One swap request: all of its classes change, or none. Swaps must take turns. */
public final class Swap {
    private final ClassBytes classes;
    private final ClassLoader application;
    private final Map<String, Edit> edits = new LinkedHashMap<>();
    private final Map<Class<?>, Version> covered = new HashMap<>();
    private final List<JsonObject> watch;
    private final Structure structure;
    private final Change change;

    public Swap(ClassBytes classes, Structure structure, JsonObject request, ClassLoader application) {
        this.classes = classes;
        this.structure = structure;
        this.application = application;
        watch = Json.objects(request, "watch");
        for (JsonObject requested : Json.objects(request, "classes")) {
            Edit edit = new Edit(classes, requested, application);
            if (edits.put(edit.name, edit) != null) {
                throw new Refusal(Refusal.Code.HOTSWAP_FAILED, "The swap names " + edit.name + " twice.");
            }
        }
        Map<String, byte[]> written = new LinkedHashMap<>();
        edits.forEach((name, edit) -> written.put(name, edit.versionFor(application).bytes));
        change = structure.lower(written, request, application);
        change.classes.forEach((name, bytes) ->
                edits.put(name, new Edit(classes, name, bytes, edits.get(name), change.fresh.containsKey(name), application)));
    }

    /** Runs {@code accepted} as soon as the JVM has taken the new code. */
    public JsonObject run(Runnable accepted) throws InterruptedException {
        JsonArray oldFrames;
        try (OldFrames frames = new OldFrames(watch, edits)) {
            apply();
            change.commit();
            accepted.run();
            oldFrames = frames.find();
        }
        catchUp();
        JsonArray results = structure.explain(classes.describe(new ArrayList<>(edits.keySet()), application), application);
        Map<String, List<Class<?>>> loaded = loaded();
        for (JsonElement element : results) {
            JsonObject result = element.getAsJsonObject();
            Edit edit = edits.get(Json.text(result, "name"));
            result.remove("fileBytes");
            result.addProperty("uncounted", uncounted(edit, loaded.get(edit.name)));
        }
        JsonObject reply = Json.object("classes", results);
        reply.add("oldFrames", oldFrames);
        return reply;
    }

    private void apply() {
        Map<String, Edit> earlier = new HashMap<>(classes.edits);
        try {
            rehearse();
            classes.edits.putAll(edits);
            defineNewClasses();
            change.link();
            redefineOutdated();
        } catch (ReflectiveOperationException | UnmodifiableClassException | RuntimeException | LinkageError | VirtualMachineError failure) {
            change.abandon();
            restore(earlier);
            throw explain(Reflect.cause(failure));
        }
    }

    /** A class cannot be unloaded, so before any loads with new bytes the JVM is asked whether it will take the rest. */
    private void rehearse() throws ClassNotFoundException, UnmodifiableClassException {
        Map<String, List<Class<?>>> loaded = loaded();
        if (loaded.values().stream().noneMatch(List::isEmpty)) {
            return;
        }
        List<ClassDefinition> outlines = new ArrayList<>();
        loaded.forEach((name, copies) -> copies.forEach(type ->
                outlines.add(new ClassDefinition(type, Rehearsal.outline(versionOf(type).bytes)))));
        classes.rehearse(outlines);
        Rehearsal.verify(edits.values(), classes.edits, application);
    }

    /** A class needs its supertypes first, so each round defines those that it can. */
    private void defineNewClasses() throws ReflectiveOperationException {
        List<Edit> waiting = new ArrayList<>(edits.values());
        waiting.removeIf(edit -> !edit.isNew);
        while (!waiting.isEmpty()) {
            Map<String, List<Class<?>>> loaded = loaded();
            boolean progress = waiting.removeIf(edit -> !loaded.get(edit.name).isEmpty());
            ReflectiveOperationException last = null;
            for (Edit edit : waiting) {
                try {
                    define(edit, loaded);
                    progress = true;
                } catch (ReflectiveOperationException failure) {
                    last = failure;
                }
            }
            if (!progress) {
                throw last;
            }
        }
    }

    /** Package-private access works only within one loader, so a new class joins the edited classes of its package. */
    private void define(Edit edit, Map<String, List<Class<?>>> loaded) throws ReflectiveOperationException {
        Class<?> neighbour = change.fresh.containsKey(edit.name) ? change.fresh.get(edit.name) : loaded.values().stream()
                .filter(copies -> !copies.isEmpty())
                .map(copies -> copies.get(0))
                .filter(type -> Internals.packageOf(type.getName()).equals(Internals.packageOf(edit.name)))
                .findFirst()
                .orElse(null);
        ClassLoader loader = neighbour == null ? application : neighbour.getClassLoader();
        Internals.define(edit.name, edit.versionFor(loader).bytes, loader, neighbour == null ? null : neighbour.getProtectionDomain());
    }

    private void redefineOutdated() throws ClassNotFoundException, UnmodifiableClassException {
        Map<Class<?>, Version> versions = new LinkedHashMap<>();
        loaded().values().forEach(copies -> copies.forEach(type -> {
            if (!isUpToDate(type)) {
                versions.put(type, versionOf(type));
            }
        }));
        classes.redefine(versions);
    }

    /** A class that was loading while the swap ran is in no list of loaded classes, yet has its old bytes. */
    private void catchUp() {
        Listing.forget();
        try {
            redefineOutdated();
        } catch (ClassNotFoundException | UnmodifiableClassException | RuntimeException | LinkageError refused) {
            // The read-back shows the old code.
        }
    }

    private void restore(Map<String, Edit> earlier) {
        classes.edits.putAll(earlier);
        classes.edits.keySet().retainAll(earlier.keySet());
        Map<Class<?>, Version> loadedMeanwhile = new HashMap<>();
        Listing.forget();
        loaded().forEach((name, copies) -> copies.forEach(type -> {
            if (isUpToDate(type) && classes.history(type).displaced != null) {
                Edit before = earlier.get(name);
                loadedMeanwhile.put(type, before == null
                        ? new Version(classes.history(type).displaced) : before.versionFor(type.getClassLoader()));
            }
        }));
        try {
            classes.redefine(loadedMeanwhile);
        } catch (ClassNotFoundException | UnmodifiableClassException | RuntimeException | LinkageError refused) {
            // Such a class keeps the new code, and reading it shows that.
        }
    }

    private Refusal explain(Throwable failure) {
        if (failure instanceof Refusal) {
            return (Refusal) failure;
        }
        if (failure instanceof UnsupportedOperationException) {
            return new Refusal(Refusal.Code.HOTSWAP_CLASS_STRUCTURE_CHANGED, failure.getMessage());
        }
        if (failure instanceof VerifyError) {
            // Redefinition says neither which class nor why. Loading does.
            Rehearsal.verify(edits.values(), classes.edits, application);
        }
        String hint = failure instanceof InternalError ? " A class whose static initialiser has failed needs a restart." : "";
        return new Refusal(Refusal.Code.HOTSWAP_FAILED, "The JVM refused the swap: " + failure + "." + hint);
    }

    private String uncounted(Edit edit, List<Class<?>> copies) {
        boolean hidden = copies.isEmpty()
                ? !Visibility.seesHooks(application)
                : copies.stream().anyMatch(type -> !Visibility.seesHooks(type.getClassLoader()));
        return hidden ? "Its class loader hides the agent's counters." : edit.probes.uncounted();
    }

    private boolean isUpToDate(Class<?> type) {
        History history = classes.history(type);
        return history != null && history.has(versionOf(type));
    }

    private Version versionOf(Class<?> type) {
        Version version = edits.get(type.getName()).versionFor(type.getClassLoader());
        return !Coverage.IS_ON ? version : covered.computeIfAbsent(type, unseen -> {
            byte[] held = classes.bytesOf(type);
            return Coverage.marks(held) ? new Version(Coverage.withMembersOf(held, version.bytes)) : version;
        });
    }

    private Map<String, List<Class<?>>> loaded() {
        return LoadedClasses.named(edits.keySet(), application);
    }
}
