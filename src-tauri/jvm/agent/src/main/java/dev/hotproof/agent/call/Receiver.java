package dev.hotproof.agent.call;

import com.google.gson.JsonObject;
import dev.hotproof.agent.channel.Refusal;
import dev.hotproof.agent.jvm.Internals;
import dev.hotproof.agent.jvm.LoadedClasses;
import dev.hotproof.agent.jvm.Reflect;
import dev.hotproof.agent.values.Scalars;
import java.lang.reflect.Constructor;
import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.util.Arrays;
import java.util.Comparator;
import java.util.IdentityHashMap;
import java.util.Map;

/** The object that a method is called on: a Spring bean, else the one live instance, else a new one. */
final class Receiver {
    enum Kind { STATIC, SPRING_BEAN, LIVE_INSTANCE, NEW_INSTANCE }

    private static final int DEEPEST_DEPENDENCY = 4;

    final Kind kind;
    final Object instance;
    private final String description;

    Receiver(Kind kind, String description, Object instance) {
        this.kind = kind;
        this.description = description;
        this.instance = instance;
    }

    static Receiver find(Class<?> type, String beanName, Beans beans) throws ReflectiveOperationException {
        return find(type, beanName, beans, 0);
    }

    JsonObject toJson() {
        JsonObject json = new JsonObject();
        json.addProperty("kind", kind.name());
        json.addProperty("description", description);
        return json;
    }

    private static Receiver find(Class<?> type, String beanName, Beans beans, int depth) throws ReflectiveOperationException {
        Receiver bean = beans.find(type, beanName);
        if (bean != null) {
            return bean;
        }
        Map<Object, String> live = heldInStaticFields(type);
        if (live.size() == 1) {
            Map.Entry<Object, String> only = live.entrySet().iterator().next();
            return new Receiver(Kind.LIVE_INSTANCE, only.getValue(), only.getKey());
        }
        Constructor<?> constructor = Arrays.stream(type.getDeclaredConstructors())
                .filter(candidate -> !candidate.isSynthetic() && Arrays.stream(candidate.getParameterTypes()).allMatch(Receiver::isDependency))
                .min(Comparator.comparingInt(Constructor::getParameterCount))
                .orElse(null);
        if (constructor == null || Modifier.isAbstract(type.getModifiers()) || depth > DEEPEST_DEPENDENCY) {
            throw new Refusal(Refusal.Code.INVOCATION_FAILED, "No instance of " + type.getName() + " can be chosen: it is no Spring bean, "
                    + "static fields hold " + live.size() + " of them, and it cannot be constructed without values. "
                    + "Call a static method that makes one and uses it.");
        }
        Object[] dependencies = new Object[constructor.getParameterCount()];
        for (int i = 0; i < dependencies.length; i++) {
            dependencies[i] = find(constructor.getParameterTypes()[i], null, beans, depth + 1).instance;
        }
        return new Receiver(Kind.NEW_INSTANCE, "new " + type.getName(), Reflect.accessible(constructor).newInstance(dependencies));
    }

    private static boolean isDependency(Class<?> type) {
        return !Scalars.covers(type) && !type.isArray();
    }

    /** Looks in the type's own static fields, and in those of the initialised classes from the same jar or folder. */
    private static Map<Object, String> heldInStaticFields(Class<?> type) throws ReflectiveOperationException {
        Map<Object, String> holders = new IdentityHashMap<>();
        Class.forName(type.getName(), true, type.getClassLoader());
        for (Class<?> holder : LoadedClasses.all()) {
            boolean nearby = holder == type || type.getClassLoader() != null && holder.getClassLoader() == type.getClassLoader()
                    && !holder.isArray() && holder.getProtectionDomain() == type.getProtectionDomain();
            if (nearby && Internals.isInitialized(holder)) {
                collect(holder, type, holders);
            }
        }
        return holders;
    }

    private static void collect(Class<?> holder, Class<?> type, Map<Object, String> holders) throws ReflectiveOperationException {
        try {
            for (Field field : holder.getDeclaredFields()) {
                Object value = Modifier.isStatic(field.getModifiers()) && !field.isSynthetic() ? Reflect.accessible(field).get(null) : null;
                if (type.isInstance(value)) {
                    holders.putIfAbsent(value, holder.getName() + "." + field.getName());
                }
            }
        } catch (LinkageError missingFieldType) {
            // A class with an optional dependency cannot list its fields.
        }
    }
}
