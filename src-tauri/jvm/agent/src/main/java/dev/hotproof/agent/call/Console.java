package dev.hotproof.agent.call;

import com.google.gson.JsonElement;
import com.google.gson.JsonObject;
import dev.hotproof.agent.channel.Json;
import dev.hotproof.agent.channel.Refusal;
import dev.hotproof.agent.jvm.Application;
import dev.hotproof.agent.jvm.Reflect;
import dev.hotproof.agent.jvm.Spring;
import dev.hotproof.agent.values.Text;
import dev.hotproof.agent.values.TextView;
import java.lang.invoke.MethodHandles;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Base64;
import java.util.List;
import java.util.function.BiFunction;
import java.util.function.Function;

/** Runs an expression that the backend has compiled, in the application's class loader, with its beans at hand. */
public final class Console {
    private static final int LONGEST_TEXT = 64_000;
    private static final int MOST_CAUSES = 3;

    private final Spring spring = Spring.find();

    /** Holds the one class that loads the rest. */
    private static final class Starter extends ClassLoader {
        Starter() {
            super(null);
        }

        Class<?> define(byte[] bytes) {
            return defineClass(null, bytes, 0, bytes.length);
        }
    }

    /** The descriptors of the supertypes of each named bean. No bean is made for this. */
    public JsonObject beanTypes(JsonObject request) throws ReflectiveOperationException {
        JsonObject types = new JsonObject();
        for (String name : Json.list(request, "names", JsonElement::getAsString)) {
            Object context = contextOf(name);
            Class<?> type = context == null ? null : (Class<?>) Reflect.call(context, "getType", String.class, name);
            if (type != null && !type.isArray()) {
                List<String> descriptors = new ArrayList<>();
                Reflect.hierarchy(type).forEach(it -> descriptors.add("L" + it.getName().replace('.', '/') + ";"));
                types.add(name, Json.strings(descriptors));
            }
        }
        return Json.object("types", types);
    }

    public JsonObject evaluate(JsonObject request) throws ReflectiveOperationException {
        ClassLoader loader = Application.loader(spring);
        Thread.currentThread().setContextClassLoader(loader);
        Object function = load(request, loader);
        Object[] inputs = {(Function<Object, Object>) this::bean};
        String id = Json.text(request, "invocationId");
        Invocation.THREADS.put(id, Thread.currentThread());
        try {
            Object result = Function.class.getMethod("apply", Object.class).invoke(function, (Object) inputs);
            return result == inputs ? reply("void", "") : shown(result);
        } catch (ReflectiveOperationException failure) {
            return thrown(failure.getCause() == null ? failure : failure.getCause());
        } finally {
            Invocation.THREADS.remove(id);
        }
    }

    /** The value of a compiled text, such as a lambda that is an argument. */
    Object value(JsonObject compiled, ClassLoader loader) throws ReflectiveOperationException {
        Object[] inputs = {(Function<Object, Object>) this::bean};
        return Function.class.getMethod("apply", Object.class).invoke(load(compiled, loader), (Object) inputs);
    }

    private static Object load(JsonObject compiled, ClassLoader loader) throws ReflectiveOperationException {
        BiFunction<Object, Class<?>, Object> behindProxy = Console::behindProxy;
        return new Starter().define(bytes(compiled, "loader"))
                .getMethod("load", ClassLoader.class, MethodHandles.Lookup.class, byte[].class, BiFunction.class)
                .invoke(null, loader, Reflect.staticField(MethodHandles.Lookup.class, "IMPL_LOOKUP"),
                        bytes(compiled, "payload"), behindProxy);
    }

    private static byte[] bytes(JsonObject request, String field) {
        return Base64.getDecoder().decode(Json.text(request, field));
    }

    private static JsonObject shown(Object value) {
        if (value instanceof String || value instanceof Character) {
            return reply(value instanceof String ? "string" : "char", Text.cut(value.toString(), LONGEST_TEXT));
        }
        try {
            return reply("other", new TextView().of(value));
        } catch (RuntimeException | StackOverflowError failure) {
            return reply("other", value.getClass().getName() + " (its toString threw " + Text.summary(failure) + ")");
        }
    }

    private static JsonObject thrown(Throwable thrown) {
        if (thrown instanceof Refusal) {
            throw (Refusal) thrown;
        }
        StringBuilder text = new StringBuilder(Text.summary(thrown));
        Throwable cause = thrown.getCause();
        for (int i = 0; i < MOST_CAUSES && cause != null; i++, cause = cause.getCause()) {
            text.append(", caused by ").append(Text.summary(cause));
        }
        JsonObject reply = reply("thrown", text.toString());
        reply.addProperty("exception", thrown.getClass().getName());
        return reply;
    }

    private static JsonObject reply(String kind, String text) {
        JsonObject reply = new JsonObject();
        reply.addProperty("kind", kind);
        reply.addProperty("text", text);
        return reply;
    }

    /** Takes a class or a name. */
    private Object bean(Object wanted) {
        new Beans(spring).requireStarted();
        if (spring.contexts().isEmpty()) {
            throw Refusal.invalid("This program has no Spring context, so it has no beans.");
        }
        try {
            return wanted instanceof Class ? beanOfType((Class<?>) wanted) : beanNamed(String.valueOf(wanted));
        } catch (ReflectiveOperationException failure) {
            throw new IllegalStateException("Spring could not give the bean " + wanted, Reflect.cause(failure));
        }
    }

    private Object beanOfType(Class<?> type) throws ReflectiveOperationException {
        Beans beans = new Beans(spring);
        List<String> names = new ArrayList<>(beans.candidates(type).keySet());
        if (names.size() != 1) {
            throw Refusal.invalid(names.isEmpty() ? "No Spring bean is a " + type.getName() + "."
                    : "Several Spring beans are a " + type.getName() + ". Choose one with bean(\"name\").", names);
        }
        Object bean = beans.find(type, null).instance;
        return type.isInstance(bean) ? bean : Beans.target(bean, type);
    }

    private Object beanNamed(String name) throws ReflectiveOperationException {
        Object context = contextOf(name);
        if (context != null) {
            return Reflect.call(context, "getBean", String.class, name);
        }
        List<String> similar = new ArrayList<>();
        for (Object each : spring.contexts()) {
            similar.addAll(Arrays.asList((String[]) Reflect.call(each, "getBeanDefinitionNames")));
        }
        similar.removeIf(other -> !other.regionMatches(true, 0, name, 0, Math.min(name.length(), 4)));
        throw Refusal.invalid("There is no Spring bean named " + name + ".", similar);
    }

    private Object contextOf(String bean) throws ReflectiveOperationException {
        for (Object context : spring.contexts()) {
            if ((Boolean) Reflect.call(context, "containsBean", String.class, bean)) {
                return context;
            }
        }
        return null;
    }

    private static Object behindProxy(Object object, Class<?> owner) {
        try {
            return Beans.target(object, owner);
        } catch (ReflectiveOperationException failure) {
            throw new IllegalStateException("Spring could not give the target of a proxy", Reflect.cause(failure));
        }
    }
}
