package dev.hotproof.agent.jvm;

import java.lang.reflect.AccessibleObject;
import java.lang.reflect.Field;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Member;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/** Reflection on the application's libraries, which the agent cannot link against. */
public final class Reflect {
    private static final ClassValue<Map<String, Method>> GETTERS = new ClassValue<Map<String, Method>>() {
        @Override
        protected Map<String, Method> computeValue(Class<?> type) {
            return new ConcurrentHashMap<>();
        }
    };

    private Reflect() {}

    public static <T extends AccessibleObject & Member> T accessible(T member) throws ReflectiveOperationException {
        try {
            member.setAccessible(true);
        } catch (RuntimeException closedModule) {
            Internals.open(member.getDeclaringClass());
            member.setAccessible(true);
        }
        return member;
    }

    /** Calls a public method that takes no arguments. */
    public static Object call(Object target, String name) throws ReflectiveOperationException {
        Map<String, Method> known = GETTERS.get(target.getClass());
        Method method = known.get(name);
        if (method == null) {
            method = accessible(target.getClass().getMethod(name));
            known.put(name, method);
        }
        return method.invoke(target);
    }

    /** Calls a public method that takes one argument. */
    public static <T> Object call(Object target, String name, Class<T> type, T argument)
            throws ReflectiveOperationException {
        return accessible(target.getClass().getMethod(name, type)).invoke(target, argument);
    }

    public static Object staticField(Class<?> type, String name) throws ReflectiveOperationException {
        return accessible(type.getDeclaredField(name)).get(null);
    }

    public static Object field(Object target, String name) throws ReflectiveOperationException {
        for (Field field : instanceFields(target.getClass())) {
            if (field.getName().equals(name)) {
                return accessible(field).get(target);
            }
        }
        throw new NoSuchFieldException(target.getClass().getName() + "." + name);
    }

    /** The fields that the source declares, a subclass's first. */
    public static List<Field> instanceFields(Class<?> type) {
        List<Field> fields = new ArrayList<>();
        for (Class<?> owner = type; owner != null; owner = owner.getSuperclass()) {
            for (Field field : owner.getDeclaredFields()) {
                if (!Modifier.isStatic(field.getModifiers()) && !field.isSynthetic()) {
                    fields.add(field);
                }
            }
        }
        return fields;
    }

    /** The type, its superclasses, and then all their interfaces. */
    public static Set<Class<?>> hierarchy(Class<?> type) {
        List<Class<?>> types = new ArrayList<>();
        for (Class<?> owner = type; owner != null; owner = owner.getSuperclass()) {
            types.add(owner);
        }
        for (int i = 0; i < types.size(); i++) {
            for (Class<?> implemented : types.get(i).getInterfaces()) {
                if (!types.contains(implemented)) {
                    types.add(implemented);
                }
            }
        }
        return new LinkedHashSet<>(types);
    }

    public static boolean isA(Class<?> type, String supertypeName) {
        for (Class<?> supertype : hierarchy(type)) {
            if (supertype.getName().equals(supertypeName)) {
                return true;
            }
        }
        return false;
    }

    /** What the reflected code itself threw. */
    public static Throwable cause(Throwable failure) {
        boolean wrapper = failure instanceof InvocationTargetException || failure instanceof ExceptionInInitializerError;
        return wrapper && failure.getCause() != null ? cause(failure.getCause()) : failure;
    }
}
