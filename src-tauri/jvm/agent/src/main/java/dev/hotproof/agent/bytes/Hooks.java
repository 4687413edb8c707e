package dev.hotproof.agent.bytes;

import dev.hotproof.agent.jvm.Resources;
import java.util.Collections;
import java.util.Set;
import java.util.concurrent.ConcurrentSkipListSet;
import org.objectweb.asm.ClassReader;
import org.objectweb.asm.ClassWriter;
import org.objectweb.asm.tree.ClassNode;

/** A set of hooks in the JDK or in libraries. It describes them; {@link ClassBytes} decides when they go in. */
public abstract class Hooks {
    private final Set<String> hooked = new ConcurrentSkipListSet<>();
    private volatile String problem;

    /** Whether a class that was loaded before the agent may need hooks. */
    protected abstract boolean mayHook(Class<?> loaded);

    /** Runs for every class that loads, so it must be quick and must load no class. */
    protected abstract boolean mayHook(String path, byte[] bytes);

    /** Returns whether it changed the class. */
    protected abstract boolean weave(ClassLoader loader, ClassNode type);

    /** The names of the classes that hold hooks. */
    public final Set<String> hooked() {
        return Collections.unmodifiableSet(hooked);
    }

    /** Why some class went without its hooks, or null. */
    public final String problem() {
        return problem;
    }

    /** Does once what a transformer will do, so that no class loads for it while a class loader is locked. */
    final void warmUp() {
        byte[] sample = Resources.classFile(null, "java.util.concurrent.FutureTask");
        mayHook("sample", sample);
        ClassReader reader = new ClassReader(sample);
        ClassNode type = new ClassNode();
        reader.accept(type, 0);
        weave(null, type);
        type.accept(new ClassWriter(reader, 0));
        Visibility.seesHooks(ClassLoader.getSystemClassLoader());
        hooked.add("sample");
        hooked.clear();
    }

    final byte[] apply(ClassLoader loader, String path, byte[] bytes) {
        if (!mayHook(path, bytes)) {
            return bytes;
        }
        String name = path.replace('/', '.');
        try {
            ClassReader reader = new ClassReader(bytes);
            ClassNode type = new ClassNode();
            reader.accept(type, 0);
            if (!weave(loader, type)) {
                return bytes;
            }
            if (!Visibility.seesHooks(loader)) {
                failed(name, "its class loader hides the agent's classes");
                return bytes;
            }
            ClassWriter writer = new ClassWriter(reader, 0);
            type.accept(writer);
            byte[] woven = writer.toByteArray();
            hooked.add(name);
            return woven;
        } catch (RuntimeException | LinkageError failure) {
            failed(name, failure.toString());
            return bytes;
        }
    }

    final void failed(String className, String reason) {
        hooked.remove(className);
        problem = className + " could not be instrumented: " + reason;
    }
}
