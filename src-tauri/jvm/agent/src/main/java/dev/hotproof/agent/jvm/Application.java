package dev.hotproof.agent.jvm;

import java.io.File;
import java.lang.management.ManagementFactory;
import java.time.Instant;
import java.util.List;
import java.util.Optional;

/** Facts about the program that the agent lives in. */
public final class Application {
    public static final String MAIN_CLASS = findMainClass();

    private Application() {}

    public static long pid() throws ReflectiveOperationException {
        if (Internals.JAVA_VERSION == 8) {
            return Long.parseLong(ManagementFactory.getRuntimeMXBean().getName().split("@")[0]);
        }
        return (Long) onProcess("pid");
    }

    public static long startedAt() throws ReflectiveOperationException {
        try {
            return ManagementFactory.getRuntimeMXBean().getStartTime();
        } catch (NoClassDefFoundError noManagementModule) {
            Optional<?> start = (Optional<?>) Reflect.call(onProcess("info"), "startInstant");
            return start.isPresent() ? ((Instant) start.get()).toEpochMilli() : 0;
        }
    }

    private static Object onProcess(String method) throws ReflectiveOperationException {
        Class<?> handle = Class.forName("java.lang.ProcessHandle");
        return handle.getMethod(method).invoke(handle.getMethod("current").invoke(null));
    }

    /** The loader of the application's own classes: in a Spring Boot jar, not the system loader. */
    public static ClassLoader loader() {
        ClassLoader recent = Spring.recentClassLoader();
        return recent != null ? recent : loader(Spring.find());
    }

    public static ClassLoader loader(Spring spring) {
        ClassLoader ofContext = spring.classLoader();
        if (ofContext != null) {
            return ofContext;
        }
        List<Class<?>> mains = LoadedClasses.named(MAIN_CLASS);
        ClassLoader restarted = Restarts.liveLoader();
        if (restarted != null) {
            return restarted;
        }
        for (Class<?> main : mains) {
            if (main.getClassLoader() != null) {
                return main.getClassLoader();
            }
        }
        return ClassLoader.getSystemClassLoader();
    }

    public static String identity(ClassLoader loader) {
        return Integer.toHexString(System.identityHashCode(loader));
    }

    /** Whether {@code ancestor} is {@code loader} or one of its parents. */
    public static boolean delegatesTo(ClassLoader loader, ClassLoader ancestor) {
        for (ClassLoader next = loader; next != null; next = next.getParent()) {
            if (next == ancestor) {
                return true;
            }
        }
        return ancestor == null;
    }

    private static String findMainClass() {
        String command = System.getProperty("sun.java.command", "");
        String classPath = System.getProperty("java.class.path", "");
        if (new File(classPath).isFile() && command.startsWith(classPath)) {
            for (String attribute : new String[] {"Start-Class", "Main-Class"}) {
                String main = ClassPath.manifestValue(new File(classPath), attribute);
                if (main != null) {
                    return main.trim();
                }
            }
        }
        String main = command.split(" ", 2)[0];
        if (System.getProperty("jdk.module.main") != null) {
            return System.getProperty("jdk.module.main.class", main.substring(main.indexOf('/') + 1));
        }
        return main.replace('/', '.');
    }
}
