package dev.hotproof.agent.jvm;

import java.lang.ref.Reference;
import java.lang.ref.WeakReference;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Map;

/** The Spring contexts of this JVM at one moment, found through Spring's own static registries. */
public final class Spring {
    public enum State { ABSENT, STARTING, READY }

    private static final String BOOT = "org.springframework.boot.SpringApplication";
    private static final String FACTORY = "org.springframework.beans.factory.support.DefaultListableBeanFactory";
    private static final String CONTEXT = "org.springframework.context.ApplicationContext";

    private static final long RECENT_NANOS = 1_000_000_000;

    private static volatile boolean everReady;
    private static volatile Reference<Object> lastFound = new WeakReference<>(null);
    private static volatile long lastFoundAt;

    /** Active contexts, the application's own first. */
    private final List<Object> contexts = new ArrayList<>();

    private Spring() {}

    public static Spring find() {
        Spring spring = new Spring();
        Map<String, List<Class<?>>> loaded = LoadedClasses.named(Arrays.asList(BOOT, FACTORY), null);
        for (String registry : Arrays.asList(BOOT, FACTORY)) {
            for (Class<?> type : loaded.get(registry)) {
                if (Internals.isInitialized(type)) {
                    spring.addFrom(type);
                }
            }
        }
        spring.contexts.sort(Comparator.comparingInt(Spring::rank));
        lastFound = new WeakReference<>(spring.contexts.isEmpty() ? null : spring.contexts.get(0));
        lastFoundAt = System.nanoTime();
        return spring;
    }

    /**
     * The loader of the context that was found a moment ago, if that still runs; otherwise null. Finding goes through
     * every loaded class, and each of a reload's requests needs the loader.
     */
    static ClassLoader recentClassLoader() {
        Object context = System.nanoTime() - lastFoundAt < RECENT_NANOS ? lastFound.get() : null;
        return Boolean.TRUE.equals(ask(context, "isActive")) && Boolean.TRUE.equals(ask(context, "isRunning")) ? loaderOf(context) : null;
    }

    public List<Object> contexts() {
        return Collections.unmodifiableList(contexts);
    }

    public State state() {
        if (contexts.isEmpty()) {
            return isBooting() ? State.STARTING : State.ABSENT;
        }
        // A context runs once its last lifecycle bean has started, and the web server is such a bean.
        if (!Boolean.TRUE.equals(ask(contexts.get(0), "isRunning"))) {
            return State.STARTING;
        }
        everReady = true;
        return State.READY;
    }

    public String applicationName() {
        return property("spring.application.name");
    }

    /** Never asks the server: a Tomcat that is asked for its port while it starts adds a connector on 8080. */
    public Integer webPort() {
        String port = property("local.server.port");
        return port != null && port.matches("\\d{1,5}") ? Integer.valueOf(port) : null;
    }

    /** Null unless the application is a servlet one. */
    public Object servletContext() {
        return contexts.isEmpty() ? null : ask(contexts.get(0), "getServletContext");
    }

    ClassLoader classLoader() {
        return contexts.isEmpty() ? null : loaderOf(contexts.get(0));
    }

    private static ClassLoader loaderOf(Object context) {
        return (ClassLoader) ask(ask(context, "getBeanFactory"), "getBeanClassLoader");
    }

    private String property(String name) {
        try {
            Object environment = contexts.isEmpty() ? null : ask(contexts.get(0), "getEnvironment");
            return environment == null ? null : (String) Reflect.call(environment, "getProperty", String.class, name);
        } catch (ReflectiveOperationException unresolvable) {
            return null;
        }
    }

    private void addFrom(Class<?> registry) {
        try {
            if (registry.getName().equals(BOOT)) {
                Object hook = Reflect.staticField(registry, "shutdownHook");
                Arrays.stream(((Collection<?>) Reflect.field(hook, "contexts")).toArray()).forEach(this::add);
                return;
            }
            for (Object reference : ((Map<?, ?>) Reflect.staticField(registry, "serializableFactories")).values()) {
                Object factory = ((Reference<?>) reference).get();
                if (factory != null) {
                    addContextOf(factory);
                }
            }
        } catch (ReflectiveOperationException | RuntimeException otherVersionOrChanging) {
            // The other registry knows the same contexts.
        }
    }

    private void addContextOf(Object factory) throws ReflectiveOperationException {
        ((Map<?, ?>) Reflect.field(factory, "resolvableDependencies")).forEach((type, value) -> {
            if (((Class<?>) type).getName().equals(CONTEXT)) {
                add(value);
            }
        });
    }

    private void add(Object context) {
        if (Boolean.TRUE.equals(ask(context, "isActive")) && contexts.stream().noneMatch(known -> known == context)) {
            contexts.add(context);
        }
    }

    /** Actuator's management context and Spring Cloud's bootstrap context are not the application's. */
    private static int rank(Object context) {
        if (ask(context, "getServerNamespace") != null || "bootstrap".equals(ask(context, "getId"))) {
            return 2;
        }
        return Reflect.isA(context.getClass(), "org.springframework.web.context.WebApplicationContext") ? 0 : 1;
    }

    /** Before there is a context: Spring Boot is on some stack, or a main class that names it has yet to reach it. */
    private static boolean isBooting() {
        boolean mainRuns = false;
        for (Map.Entry<Thread, StackTraceElement[]> thread : Thread.getAllStackTraces().entrySet()) {
            mainRuns |= thread.getKey().getName().equals("main");
            if (Arrays.stream(thread.getValue()).anyMatch(frame -> frame.getClassName().equals(BOOT))) {
                return true;
            }
        }
        return mainRuns && !everReady && mainClassNamesBoot();
    }

    private static boolean mainClassNamesBoot() {
        byte[] main = Resources.classFile(null, Application.MAIN_CLASS);
        if (main == null) {
            return Resources.classFile(null, "BOOT-INF.classes." + Application.MAIN_CLASS) != null;
        }
        return ClassText.contains(main, "org/springframework/boot/") && ClassText.contains(main, "SpringApplication");
    }

    /** Null when this kind of context has no such method, or cannot answer yet. */
    private static Object ask(Object target, String getter) {
        try {
            return target == null ? null : Reflect.call(target, getter);
        } catch (ReflectiveOperationException | LinkageError unanswered) {
            return null;
        }
    }
}
