package dev.hotproof.agent.bytes;

import com.google.gson.JsonArray;
import com.google.gson.JsonObject;
import dev.hotproof.agent.bytes.Readings.Reading;
import dev.hotproof.agent.channel.Json;
import dev.hotproof.agent.jvm.Internals;
import dev.hotproof.agent.jvm.Listing;
import dev.hotproof.agent.jvm.LoadedClasses;
import dev.hotproof.agent.jvm.Resources;
import dev.hotproof.agent.jvm.WeakIdentityMap;
import java.lang.instrument.ClassDefinition;
import java.lang.instrument.ClassFileTransformer;
import java.lang.instrument.Instrumentation;
import java.lang.instrument.UnmodifiableClassException;
import java.security.ProtectionDomain;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.objectweb.asm.ClassWriter;
import org.objectweb.asm.Opcodes;

/**
 * The one place where class bytes change or are read back.
 *
 * <p>When a retransformable transformer changes a class, the JVM caches the bytes it was given, and JDK 17 presents
 * that cache ever after, whatever has been redefined since (JDK-7124710). So swapped bytes go in with their counters
 * already in place, through redefinition or a transformer that is not retransformable. Only hooks in libraries, and
 * the repair of an outdated cache, use the retransformable one.
 */
public final class ClassBytes {
    /** A well-formed class that nothing is named after: the JVM rejects it, and other agents can still parse it. */
    private static final byte[] WRONG_CLASS = wrongClass();

    /** The class that ends a rehearsal. */
    private static final class Curtain {}

    /** The latest swapped bytes by class name, for copies that load later. */
    final Map<String, Edit> edits = new ConcurrentHashMap<>();
    /** For classes that load while it is in place. */
    volatile Overlay overlay;

    private final Instrumentation instrumentation;
    private final List<Hooks> hooks;
    private final WeakIdentityMap<Map<String, History>> histories = new WeakIdentityMap<>();
    private final Readings readings = new Readings();
    private final ThreadLocal<Reading> reading = new ThreadLocal<>();
    private final ThreadLocal<Class<?>> beingRedefined = new ThreadLocal<>();
    private volatile Thread swapper;
    private volatile Map<Class<?>, Version> swapping;

    public ClassBytes(Instrumentation instrumentation, List<Hooks> hooks) {
        this.instrumentation = instrumentation;
        this.hooks = hooks;
    }

    public void install() {
        hooks.forEach(Hooks::warmUp);
        history(null, "");
        Listing.noteLoad();
        instrumentation.addTransformer(new Definitions(), false);
        instrumentation.addTransformer(new Retransformations(), true);
        Set<Class<?>> hookable = new LinkedHashSet<>();
        for (Class<?> loaded : LoadedClasses.all()) {
            // A superclass may turn out to need hooks only once its subclass has been seen.
            for (Class<?> type = loaded; type != null && needsHooks(type); type = type.getSuperclass()) {
                hookable.add(type);
            }
        }
        if (retransform(hookable.toArray(new Class<?>[0])) != null) {
            hookable.forEach(this::hookAlone);
        }
    }

    private boolean needsHooks(Class<?> type) {
        return hooks.stream().anyMatch(set -> set.mayHook(type)) && instrumentation.isModifiableClass(type);
    }

    private void hookAlone(Class<?> type) {
        Throwable failure = retransform(type);
        if (failure != null) {
            hooks.stream().filter(set -> set.mayHook(type)).forEach(set -> set.failed(type.getName(), failure.toString()));
        }
    }

    private Throwable retransform(Class<?>... types) {
        try {
            instrumentation.retransformClasses(types);
            return null;
        } catch (UnmodifiableClassException | RuntimeException | LinkageError | InternalError refused) {
            return refused;
        }
    }

    public JsonArray describe(List<String> names, ClassLoader application) {
        Map<String, List<Class<?>>> loaded = LoadedClasses.named(names, application);
        JsonArray classes = new JsonArray();
        names.forEach(name -> classes.add(describe(name, loaded.get(name), application)));
        return classes;
    }

    private JsonObject describe(String name, List<Class<?>> copies, ClassLoader application) {
        byte[] file = Resources.classFile(copies.isEmpty() ? application : copies.get(0).getClassLoader(), name);
        Edit edit = edits.get(name);
        String state = file == null ? "ABSENT" : "ON_CLASS_PATH";
        byte[] bytes = file;
        boolean stale = false;
        if (!copies.isEmpty()) {
            Reading read = read(copies.get(0));
            state = "LOADED";
            bytes = read.bytes == null ? file : read.bytes;
            stale = read.stale || read.bytes == null;
            if (Coverage.marks(bytes) && history(copies.get(0)) != null) {
                bytes = Coverage.withoutMembers(bytes);
            } else if (Coverage.marks(bytes) && Coverage.wasMadeFrom(bytes, file)) {
                bytes = file;
            }
        } else if (edit != null && edit.reaches(application)) {
            state = "PENDING";
            bytes = edit.versionFor(application).bytes;
        }
        JsonObject description = new JsonObject();
        description.addProperty("name", name);
        description.addProperty("state", state);
        description.addProperty("bytes", Json.base64(bytes));
        description.addProperty("fileBytes", Json.base64(file));
        description.addProperty("initialized", !copies.isEmpty() && Internals.isInitialized(copies.get(0)));
        description.addProperty("stale", stale);
        description.addProperty("copies", copies.size());
        return description;
    }

    /** The code of a loaded class, or null when the JVM withholds it. */
    public byte[] bytesOf(Class<?> type) {
        return read(type).bytes;
    }

    /** The same, without the members that JaCoCo adds, which a swap puts back. */
    public byte[] uninstrumented(Class<?> type) {
        byte[] bytes = bytesOf(type);
        if (!Coverage.marks(bytes)) {
            return bytes;
        }
        byte[] file = Resources.classFile(type.getClassLoader(), type.getName());
        return history(type) == null && Coverage.wasMadeFrom(bytes, file) ? file : Coverage.withoutMembers(bytes);
    }

    /** Starts a retransformation and makes it fail while it parses, before it links, pauses or changes anything. */
    private Reading read(Class<?> type) {
        Reading known = readings.of(type);
        if (known != null) {
            return known;
        }
        Reading read = new Reading(type);
        reading.set(read);
        try {
            retransform(type);
        } finally {
            reading.remove();
        }
        readings.keep(read);
        return read;
    }

    /** Changes all classes or none. Callers take turns. */
    void redefine(Map<Class<?>, Version> versions) throws ClassNotFoundException, UnmodifiableClassException {
        List<ClassDefinition> definitions = new ArrayList<>();
        versions.forEach((type, version) -> definitions.add(new ClassDefinition(type, version.bytes)));
        boolean accepted = false;
        try {
            redefine(definitions, versions);
            accepted = true;
        } finally {
            for (Map.Entry<Class<?>, Version> entry : versions.entrySet()) {
                History history = history(entry.getKey());
                if (!accepted && history != null) {
                    history.withdraw(entry.getValue());
                }
            }
        }
    }

    /** Has the JVM judge these definitions without applying them. Throws what it throws at a change of structure. */
    void rehearse(List<ClassDefinition> definitions) throws ClassNotFoundException, UnmodifiableClassException {
        List<ClassDefinition> doomed = new ArrayList<>(definitions);
        doomed.add(new ClassDefinition(Curtain.class, WRONG_CLASS));
        try {
            redefine(doomed, new ConcurrentHashMap<>());
        } catch (LinkageError curtain) {
            // Any other linkage error recurs in the real redefinition.
        }
    }

    private void redefine(List<ClassDefinition> definitions, Map<Class<?>, Version> versions)
            throws ClassNotFoundException, UnmodifiableClassException {
        swapping = versions;
        swapper = Thread.currentThread();
        try {
            instrumentation.redefineClasses(definitions.toArray(new ClassDefinition[0]));
        } finally {
            swapper = null;
            swapping = null;
            definitions.forEach(definition -> readings.forget(definition.getDefinitionClass()));
        }
    }

    /** Null for a class that no swap or overlay has touched. */
    History history(Class<?> type) {
        return history(type.getClassLoader(), type.getName());
    }

    History history(ClassLoader loader, String name) {
        Map<String, History> ofLoader = histories.get(loader == null ? this : loader);
        return ofLoader == null ? null : ofLoader.get(name);
    }

    private Map<String, History> historiesOf(ClassLoader loader) {
        return histories.putIfAbsent(loader == null ? this : loader, new ConcurrentHashMap<>());
    }

    private static byte[] wrongClass() {
        ClassWriter writer = new ClassWriter(0);
        writer.visit(Opcodes.V1_8, Opcodes.ACC_SUPER, "dev/hotproof/agent/Abandoned", null, "java/lang/Object", null);
        return writer.toByteArray();
    }

    /** Sees loads and redefinitions, but no retransformation. The JVM ignores what a transformer throws. */
    private final class Definitions implements ClassFileTransformer {
        @Override
        public byte[] transform(ClassLoader loader, String path, Class<?> type, ProtectionDomain domain, byte[] bytes) {
            if (type != null) {
                beingRedefined.set(type);
                return redefining(type, bytes);
            }
            if (loader instanceof LoadedClasses.Scratch) {
                return null;
            }
            Listing.noteLoad();
            Overlay over = overlay;
            if (path == null || edits.isEmpty() && over == null) {
                return null;
            }
            String name = path.replace('/', '.');
            Edit edit = edits.get(name);
            Version edited = edit == null || !edit.reaches(loader) ? null : edit.versionFor(loader);
            Version version = over == null ? edited : over.onLoad(loader, name, edited, bytes);
            if (version == null) {
                return null;
            }
            historiesOf(loader).put(name, new History(version, edited == null ? null : bytes));
            return version.bytes;
        }

        private byte[] redefining(Class<?> type, byte[] bytes) {
            if (swapper == Thread.currentThread()) {
                Version ours = swapping.get(type);
                if (ours != null) {
                    historiesOf(type.getClassLoader()).putIfAbsent(type.getName(), new History(null, null));
                    history(type).propose(type, ours);
                }
                return null;
            }
            History history = history(type);
            if (history == null) {
                return null;
            }
            Version theirs = new Version(bytes);
            history.propose(type, theirs);
            return theirs.bytes;
        }
    }

    /** Runs after {@link Definitions}, and also when anyone retransforms a class. */
    private final class Retransformations implements ClassFileTransformer {
        @Override
        public byte[] transform(ClassLoader loader, String path, Class<?> type, ProtectionDomain domain, byte[] presented) {
            if (path == null || loader == ClassBytes.class.getClassLoader() && type == null) {
                return null;
            }
            byte[] bytes = presented;
            if (type != null && beingRedefined.get() == type) {
                beingRedefined.remove();
            } else if (type != null) {
                Reading read = reading.get();
                History history = history(type);
                Version latest = history == null ? null : history.settle(type);
                bytes = latest == null || latest.isIn(presented) ? presented : latest.bytes;
                if (read != null && read.get() == type) {
                    read.bytes = latest == null || latest.overlay == null ? bytes : latest.overlay.without(bytes);
                    read.stale = bytes != presented;
                    return WRONG_CLASS;
                }
            }
            if (!(loader instanceof LoadedClasses.Scratch)) {
                for (Hooks set : hooks) {
                    bytes = set.apply(loader, path, bytes);
                }
            }
            return bytes == presented ? null : bytes;
        }
    }
}
