package dev.hotproof.agent.bytes;

import dev.hotproof.agent.jvm.LoadedClasses;
import dev.hotproof.agent.jvm.Resources;
import java.lang.instrument.UnmodifiableClassException;
import java.lang.reflect.Constructor;
import java.lang.reflect.Executable;
import java.lang.reflect.Method;
import java.lang.reflect.Parameter;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CopyOnWriteArrayList;
import org.objectweb.asm.ClassReader;
import org.objectweb.asm.ClassWriter;
import org.objectweb.asm.Type;
import org.objectweb.asm.tree.ClassNode;
import org.objectweb.asm.tree.MethodNode;

/**
 * Code that lies over the application's classes for a while, and that reading a class leaves out. It goes in and out by
 * redefinition: a retransformation would leave a cache behind that spoils every later read-back (JDK-7124710). There is
 * one at a time, and it takes turns with swaps.
 */
public abstract class Overlay {
    private final ClassBytes classes;
    private final Set<String> names;
    private final List<String> problems = new CopyOnWriteArrayList<>();

    protected Overlay(ClassBytes classes, Set<String> names) {
        this.classes = classes;
        this.names = names;
    }

    protected abstract void add(ClassNode type);

    /** Undoes {@link #add}. */
    protected abstract void strip(ClassNode type);

    /** The code that a class would load with, or null. */
    public static byte[] unloadedCode(ClassBytes classes, String name, ClassLoader loader) {
        Edit edit = classes.edits.get(name);
        return edit != null && edit.reaches(loader) ? edit.versionFor(loader).bytes : Resources.classFile(loader, name);
    }

    /** The classes that went without it, each with the reason. */
    public final List<String> problems() {
        return Collections.unmodifiableList(problems);
    }

    public final void apply() {
        // Nothing may have to load for the transformer while a class loader is locked.
        over(new Version(Resources.classFile(null, "java.util.concurrent.FutureTask")));
        classes.overlay = this;
        Map<Class<?>, Version> versions = new LinkedHashMap<>();
        for (Class<?> type : loaded()) {
            try {
                if (!Visibility.seesHooks(type.getClassLoader())) {
                    throw new IllegalStateException("its class loader hides the agent's classes");
                }
                versions.put(type, over(base(type)));
            } catch (RuntimeException | LinkageError failure) {
                problems.add(type.getName() + ": " + failure);
            }
        }
        redefine(versions, problems);
    }

    /** Leaves a class alone that has been redefined since. Returns the classes that keep it, each with the reason. */
    public final List<String> remove() {
        classes.overlay = null;
        Map<Class<?>, Version> versions = new LinkedHashMap<>();
        for (Class<?> type : loaded()) {
            classes.bytesOf(type);
            Version latest = latest(type);
            if (latest != null && latest.beneath != null) {
                versions.put(type, latest.beneath);
            }
        }
        List<String> kept = new ArrayList<>();
        redefine(versions, kept);
        return kept;
    }

    /** What a class loads with in place of {@code version}, which is null when no swap has touched it. */
    final Version onLoad(ClassLoader loader, String name, Version version, byte[] bytes) {
        try {
            if (names.contains(name) && Visibility.seesHooks(loader)) {
                return over(version == null ? new Version(bytes) : version);
            }
        } catch (RuntimeException failure) {
            problems.add(name + ": " + failure);
        }
        return version;
    }

    final byte[] without(byte[] bytes) {
        ClassNode type = parse(bytes);
        strip(type);
        return write(type, bytes);
    }

    private Version over(Version base) {
        ClassNode type = parse(base.bytes);
        add(type);
        return new Version(write(type, base.bytes), base, this);
    }

    private Version base(Class<?> type) {
        byte[] read = classes.bytesOf(type);
        Version latest = latest(type);
        if (latest != null) {
            return latest.beneath == null ? latest : latest.beneath;
        } else if (read == null) {
            throw new IllegalStateException("the JVM does not show its code");
        }
        return new Version(withParameterNames(type, read));
    }

    /** Right only after the class has been read, which settles its history. */
    private Version latest(Class<?> type) {
        History history = classes.history(type);
        return history == null ? null : history.current();
    }

    private List<Class<?>> loaded() {
        List<Class<?>> loaded = new ArrayList<>();
        LoadedClasses.named(names, null).values().forEach(loaded::addAll);
        return loaded;
    }

    private void redefine(Map<Class<?>, Version> versions, List<String> failures) {
        try {
            classes.redefine(versions);
        } catch (ClassNotFoundException | UnmodifiableClassException | RuntimeException | LinkageError | InternalError refused) {
            if (versions.size() > 1) {
                versions.forEach((type, version) -> redefine(Collections.singletonMap(type, version), failures));
            } else {
                versions.keySet().forEach(type -> failures.add(type.getName() + ": " + refused));
            }
        }
    }

    /** Older JVMs show a class without the names from {@code -parameters}, by which Spring binds arguments. */
    public static byte[] withParameterNames(Class<?> loaded, byte[] bytes) {
        Map<String, Executable> declared = new HashMap<>();
        for (Method method : loaded.getDeclaredMethods()) {
            declared.put(method.getName() + Type.getMethodDescriptor(method), method);
        }
        for (Constructor<?> constructor : loaded.getDeclaredConstructors()) {
            declared.put("<init>" + Type.getConstructorDescriptor(constructor), constructor);
        }
        ClassNode type = parse(bytes);
        for (MethodNode method : type.methods) {
            Executable executable = method.parameters == null ? declared.get(method.name + method.desc) : null;
            Parameter[] parameters = executable == null ? new Parameter[0] : executable.getParameters();
            for (int i = 0; i < parameters.length && parameters[0].isNamePresent(); i++) {
                method.visitParameter(parameters[i].getName(), parameters[i].getModifiers());
            }
        }
        return write(type, bytes);
    }

    private static ClassNode parse(byte[] bytes) {
        ClassNode type = new ClassNode();
        new ClassReader(bytes).accept(type, 0);
        return type;
    }

    private static byte[] write(ClassNode type, byte[] original) {
        ClassWriter writer = new ClassWriter(new ClassReader(original), 0);
        type.accept(writer);
        return writer.toByteArray();
    }
}
