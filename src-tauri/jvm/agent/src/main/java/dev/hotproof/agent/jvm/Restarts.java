package dev.hotproof.agent.jvm;

import java.lang.ref.WeakReference;
import java.net.URLClassLoader;
import java.util.List;

/**
 * Spring Boot's devtools restart an application in a new class loader. The earlier ones, and their copies of every
 * class, stay in the JVM until they are collected, which may be never.
 */
public final class Restarts {
    private static final String LOADER = "org.springframework.boot.devtools.restart.classloader.RestartClassLoader";
    private static final String RESTARTER = "org.springframework.boot.devtools.restart.Restarter";
    private static final String THREAD = "restartedMain";

    private static volatile WeakReference<ClassLoader> live = new WeakReference<>(null);
    /** False with a version of devtools whose live loader cannot be told. */
    private static volatile boolean followed;
    private static volatile Long startedAt;

    private Restarts() {}

    /** As of the last listing of classes. Null without devtools, and between two starts. */
    static ClassLoader liveLoader() {
        return live.get();
    }

    /** When the running context started, as of the last listing of classes. Null without devtools. */
    static Long startedAt() {
        return liveLoader() == null ? null : startedAt;
    }

    public static boolean isReplaced(ClassLoader loader) {
        return followed && isRestartLoader(loader) && loader != live.get();
    }

    /** The live loader asks its parent only for what it lacks, so the parent's copy of such a class is not in use. */
    static boolean isShadowed(Class<?> type) {
        ClassLoader loader = live.get();
        return loader instanceof URLClassLoader && type.getClassLoader() == loader.getParent()
                && ((URLClassLoader) loader).findResource(type.getName().replace('.', '/') + ".class") != null;
    }

    /** A name keeps its hash, which spares reading its letters. */
    static boolean isRestarter(Class<?> type) {
        return type.getName().hashCode() == RESTARTER.hashCode() && type.getName().equals(RESTARTER);
    }

    static void follow(List<Class<?>> restarters) {
        for (Class<?> type : restarters) {
            if (Internals.isInitialized(type)) {
                try {
                    ClassLoader ofContext = ofContext(type);
                    live = new WeakReference<>(isRestartLoader(ofContext) ? ofContext : ofNewestStart());
                    followed = ofContext == null || live.get() != null;
                } catch (ReflectiveOperationException | RuntimeException otherVersion) {
                    followed = false;
                }
                return;
            }
        }
    }

    private static boolean isRestartLoader(ClassLoader loader) {
        return loader != null && loader.getClass().getName().equals(LOADER);
    }

    private static ClassLoader ofContext(Class<?> restarter) throws ReflectiveOperationException {
        Object instance = Reflect.staticField(restarter, "instance");
        Object[] contexts = instance == null ? new Object[0] : ((List<?>) Reflect.field(instance, "rootContexts")).toArray();
        startedAt = contexts.length == 0 ? null : (Long) Reflect.call(contexts[0], "getStartupDate");
        // The context's own getClassLoader() gives the loader of whichever thread asks.
        return contexts.length == 0 ? null : (ClassLoader) Reflect.call(Reflect.call(contexts[0], "getBeanFactory"), "getBeanClassLoader");
    }

    @SuppressWarnings("deprecation")
    private static ClassLoader ofNewestStart() {
        Thread newest = null;
        for (Thread thread : Thread.getAllStackTraces().keySet()) {
            boolean starts = thread.getName().equals(THREAD) && isRestartLoader(thread.getContextClassLoader());
            if (starts && (newest == null || thread.getId() > newest.getId())) {
                newest = thread;
            }
        }
        return newest == null ? null : newest.getContextClassLoader();
    }
}
