package dev.hotproof.agent.call;

import com.google.gson.JsonObject;
import dev.hotproof.agent.channel.Json;
import dev.hotproof.agent.channel.Refusal;
import dev.hotproof.agent.jvm.LoadedClasses;
import dev.hotproof.agent.jvm.Reflect;
import dev.hotproof.agent.values.Text;
import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Base64;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;

/** A pre/post script. It runs on the call's thread, so that what it sets there reaches the method, but outside the call. */
final class Script {
    private static final String CLASS = "RunMethodAround";
    private static final String SHARED = "Map<String, String> headers, String xxlJobParam, String className, "
            + "String methodName, List<String> parameterTypes, Object[] arguments";

    private final Map<String, Method> hooks = new HashMap<>();
    private final Object instance;
    private final List<Object> shared;

    /** Its own classes come first, so that a project may have one of the same name. */
    private static final class Loader extends ClassLoader implements LoadedClasses.Scratch {
        private final JsonObject classes;

        Loader(ClassLoader parent, JsonObject classes) {
            super(parent);
            this.classes = classes;
        }

        @Override
        protected synchronized Class<?> loadClass(String name, boolean resolve) throws ClassNotFoundException {
            if (!classes.has(name) || findLoadedClass(name) != null) {
                return super.loadClass(name, resolve);
            }
            byte[] bytes = Base64.getDecoder().decode(Json.text(classes, name));
            return defineClass(name, bytes, 0, bytes.length);
        }
    }

    Script(JsonObject request, Target target, Map<String, String> headers, Object[] arguments) throws ReflectiveOperationException {
        JsonObject classes = request.getAsJsonObject("script");
        String name = classes.keySet().stream().filter(it -> ("." + it).endsWith("." + CLASS)).findFirst()
                .orElseThrow(() -> Refusal.invalid("The script declares no class " + CLASS + "."));
        Class<?> type = new Loader(target.loader, classes).loadClass(name);
        find(type, "onBefore");
        find(type, "onAfter", Object.class);
        find(type, "onException", Throwable.class);
        find(type, "onFinally", Object.class, Throwable.class);
        if (hooks.isEmpty()) {
            throw Refusal.invalid("The script has none of onBefore, onAfter, onException and onFinally.");
        }
        try {
            instance = Reflect.accessible(type.getDeclaredConstructor()).newInstance();
        } catch (ReflectiveOperationException | LinkageError failure) {
            throw new Refusal(Refusal.Code.INVOCATION_FAILED,
                    "The method did not run, because the script could not be constructed: " + Text.summary(Reflect.cause(failure)));
        }
        shared = Arrays.asList(headers, Json.text(request, "xxlJobParam", null), target.type.getName(),
                target.method.getName(), Lookup.parameterTypes(target.method), arguments);
    }

    private void find(Class<?> type, String name, Class<?>... more) throws ReflectiveOperationException {
        List<Class<?>> given = new ArrayList<>(Arrays.asList(Map.class, String.class, String.class, String.class, List.class, Object[].class));
        given.addAll(Arrays.asList(more));
        boolean isDeclared = false;
        for (Method method : type.getDeclaredMethods()) {
            Class<?>[] taken = method.getParameterTypes();
            isDeclared |= method.getName().equals(name);
            if (method.getName().equals(name) && taken.length == given.size()
                    && IntStream.range(0, taken.length).allMatch(i -> taken[i].isAssignableFrom(given.get(i)))) {
                hooks.put(name, Reflect.accessible(method));
            }
        }
        if (isDeclared && !hooks.containsKey(name)) {
            StringBuilder wanted = new StringBuilder(SHARED);
            Arrays.stream(more).forEach(it -> wanted.append(it == Object.class ? ", Object result" : ", Throwable thrown"));
            throw Refusal.invalid("The script's " + name + " must take (" + wanted + ").");
        }
    }

    /** Refuses the call, after onFinally, when onBefore throws or {@code check} refuses what it did. */
    void before(Runnable check) {
        Throwable failure = run("onBefore");
        try {
            if (failure != null) {
                throw new Refusal(Refusal.Code.INVOCATION_FAILED, "The method did not run, because " + describe("onBefore", failure));
            }
            check.run();
        } catch (Refusal refusal) {
            run("onFinally", null, failure == null ? refusal : failure);
            throw refusal;
        }
    }

    /** What fails here changes nothing about the result, and goes into {@code notes}. */
    void after(Object result, Throwable thrown, List<String> notes) {
        String hook = thrown == null ? "onAfter" : "onException";
        Throwable[] failures = {run(hook, thrown == null ? result : thrown), run("onFinally", result, thrown)};
        for (int i = 0; i < failures.length; i++) {
            if (failures[i] != null) {
                notes.add("After the method, " + describe(i == 0 ? hook : "onFinally", failures[i]));
            }
        }
    }

    private Throwable run(String hook, Object... more) {
        List<Object> arguments = new ArrayList<>(shared);
        arguments.addAll(Arrays.asList(more));
        try {
            if (hooks.containsKey(hook)) {
                hooks.get(hook).invoke(instance, arguments.toArray());
            }
            return null;
        } catch (ReflectiveOperationException failure) {
            return Reflect.cause(failure);
        }
    }

    private static String describe(String hook, Throwable failure) {
        String line = Arrays.stream(failure.getStackTrace()).filter(frame -> (CLASS + ".java").equals(frame.getFileName()))
                .map(frame -> " at line " + frame.getLineNumber()).findFirst().orElse("");
        return "the script's " + hook + line + " threw " + Text.summary(failure);
    }
}
