package dev.hotproof.agent.jvm;

import java.lang.instrument.Instrumentation;
import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.security.ProtectionDomain;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;

/** What the agent needs from the JDK beyond the public API of Java 8. */
public final class Internals {
    public static final int JAVA_VERSION =
            Integer.parseInt(System.getProperty("java.specification.version").replace("1.8", "8"));

    private static final int MOST_VIRTUAL_THREADS = 20_000;

    private static Instrumentation instrumentation;
    private static Object unsafe;
    private static Method shouldBeInitialized;

    private Internals() {}

    public static void start(Instrumentation given) throws ReflectiveOperationException {
        instrumentation = given;
        Class<?> type = Class.forName(JAVA_VERSION == 8 ? "sun.misc.Unsafe" : "jdk.internal.misc.Unsafe");
        unsafe = Reflect.staticField(type, "theUnsafe");
        shouldBeInitialized = type.getMethod("shouldBeInitialized", Class.class);
    }

    /** Opens the package of {@code type} to the agent, and to nobody else. */
    static void open(Class<?> type) throws ReflectiveOperationException {
        if (JAVA_VERSION == 8) {
            return;
        }
        Method getModule = Class.class.getMethod("getModule");
        Class<?> module = getModule.getReturnType();
        Map<String, Set<Object>> opens =
                Collections.singletonMap(packageOf(type.getName()), Collections.singleton(getModule.invoke(Internals.class)));
        Instrumentation.class
                .getMethod("redefineModule", module, Set.class, Map.class, Map.class, Set.class, Map.class)
                .invoke(instrumentation, getModule.invoke(type), Collections.emptySet(), Collections.emptyMap(), opens,
                        Collections.emptySet(), Collections.emptyMap());
    }

    public static String packageOf(String className) {
        return className.substring(0, Math.max(0, className.lastIndexOf('.')));
    }

    public static Class<?>[] loadedClasses() {
        return instrumentation.getAllLoadedClasses();
    }

    public static Class<?> define(String name, byte[] bytes, ClassLoader loader, ProtectionDomain domain)
            throws ReflectiveOperationException {
        return (Class<?>) unsafe.getClass()
                .getMethod("defineClass", String.class, byte[].class, int.class, int.class, ClassLoader.class,
                        ProtectionDomain.class)
                .invoke(unsafe, name, bytes, 0, bytes.length, loader, domain);
    }

    public static Object allocate(Class<?> type) throws ReflectiveOperationException {
        return unsafe.getClass().getMethod("allocateInstance", Class.class).invoke(unsafe, type);
    }

    public static boolean isInitialized(Class<?> type) {
        try {
            return !(Boolean) shouldBeInitialized.invoke(unsafe, type);
        } catch (ReflectiveOperationException failure) {
            throw new IllegalStateException("This JVM does not tell whether a class is initialised", failure);
        }
    }

    /** Grows whenever the class, or a superclass, is redefined. -1 when this JVM does not tell. */
    public static int redefinitions(Class<?> type) {
        try {
            Field count = Class.class.getDeclaredField("classRedefinedCount");
            return Reflect.accessible(count).getInt(type);
        } catch (ReflectiveOperationException absent) {
            return -1;
        }
    }

    /** The virtual threads that the JDK tracks, which by default is all of them. */
    public static List<Thread> virtualThreads() {
        List<Thread> threads = new ArrayList<>();
        if (JAVA_VERSION >= 21) {
            try {
                Method root = Class.forName("jdk.internal.vm.ThreadContainers").getMethod("root");
                collect(Reflect.accessible(root).invoke(null), threads);
            } catch (ReflectiveOperationException untracked) {
                return threads;
            }
        }
        return threads;
    }

    private static void collect(Object container, List<Thread> threads) throws ReflectiveOperationException {
        ((Stream<?>) Reflect.call(container, "threads"))
                .filter(thread -> thread.getClass().getName().endsWith("VirtualThread"))
                .limit(MOST_VIRTUAL_THREADS - threads.size())
                .forEach(thread -> threads.add((Thread) thread));
        for (Object child : ((Stream<?>) Reflect.call(container, "children")).toArray()) {
            collect(child, threads);
        }
    }
}
