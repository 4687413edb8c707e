package dev.hotproof.agent.values;

import com.google.gson.JsonArray;
import com.google.gson.JsonElement;
import com.google.gson.JsonObject;
import com.google.gson.JsonPrimitive;
import dev.hotproof.agent.jvm.Internals;
import dev.hotproof.agent.jvm.Reflect;
import java.io.File;
import java.lang.reflect.Array;
import java.lang.reflect.Constructor;
import java.lang.reflect.Executable;
import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.lang.reflect.Type;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Base64;
import java.util.Collection;
import java.util.Collections;
import java.util.Comparator;
import java.util.EnumMap;
import java.util.EnumSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.LinkedList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.LinkedBlockingDeque;
import java.util.function.Function;

/** Builds the application's objects from JSON. It is strict: it never drops a property or a digit. */
public final class Binder {
    private static final int DEEPEST = 64;
    private static final List<Class<?>> CONTAINERS = Arrays.asList(ArrayList.class, LinkedHashSet.class, TreeSet.class,
            LinkedList.class, LinkedBlockingDeque.class, LinkedHashMap.class, TreeMap.class, ConcurrentHashMap.class);

    private final Function<Executable, List<String>> parameterNames;
    private int depth;
    private File folder;
    private String partName;

    public Binder(Function<Executable, List<String>> parameterNames) {
        this.parameterNames = parameterNames;
    }

    /** Where the next argument's relative paths start, and the name that its uploads have. */
    public void fileSource(File projectRoot, String parameter) {
        folder = projectRoot;
        partName = parameter;
    }

    public Object bindFiles(JsonElement content, Type type) {
        return bind(Uploads.paths(content, type, folder), type);
    }

    public Object bind(JsonElement json, Type type) {
        Class<?> raw = Types.raw(type);
        try {
            if (++depth > DEEPEST) {
                throw new Mismatch("it is nested more than " + DEEPEST + " levels deep");
            }
            return convert(json, Types.bound(type), raw);
        } catch (Mismatch mismatch) {
            throw mismatch;
        } catch (ArithmeticException lossy) {
            throw new Mismatch(show(json) + " does not fit in " + raw.getTypeName() + " without loss");
        } catch (NumberFormatException notANumber) {
            throw new Mismatch(show(json) + " is not a valid " + raw.getTypeName());
        } catch (Exception | LinkageError failure) {
            throw new Mismatch(show(json) + " cannot become " + raw.getTypeName() + ": " + Text.summary(Reflect.cause(failure)));
        } finally {
            depth--;
        }
    }

    private Object convert(JsonElement json, Type type, Class<?> raw) throws Exception {
        if (raw == Optional.class) {
            return Optional.ofNullable(bind(json, Types.argument(type, Optional.class, 0)));
        } else if (json.isJsonNull() && !raw.isPrimitive()) {
            return null;
        } else if (json.isJsonPrimitive() && Uploads.isUpload(raw)) {
            return Uploads.of(Uploads.resolve(json.getAsString(), folder), raw, partName);
        } else if (json.isJsonObject() && SpringValues.isPage(raw)) {
            return SpringValues.page(raw, json.getAsJsonObject());
        } else if (json.isJsonPrimitive()) {
            return scalar(json.getAsJsonPrimitive(), raw);
        } else if (json.isJsonArray() && raw.isArray()) {
            return array(json.getAsJsonArray(), Types.component(type));
        } else if (json.isJsonArray() && (raw == Object.class || Iterable.class.isAssignableFrom(raw))) {
            return collection(json.getAsJsonArray(), type, raw);
        } else if (json.isJsonObject() && (raw == Object.class || Map.class.isAssignableFrom(raw))) {
            return map(json.getAsJsonObject(), type, raw);
        } else if (json.isJsonObject() && !Scalars.covers(raw) && !raw.isArray() && !Collection.class.isAssignableFrom(raw)) {
            return bean(json.getAsJsonObject(), type, raw);
        }
        throw new Mismatch(show(json) + " cannot become " + type.getTypeName());
    }

    private static Object scalar(JsonPrimitive json, Class<?> raw) throws Exception {
        String text = json.getAsString();
        if (Scalars.covers(raw)) {
            return Scalars.parse(text, raw);
        } else if (raw == byte[].class && json.isString()) {
            return Base64.getDecoder().decode(text);
        } else if (raw == char[].class) {
            return text.toCharArray();
        }
        Object natural = json.isNumber() ? Scalars.number(text) : json.isBoolean() ? (Object) json.getAsBoolean() : text;
        if (!raw.isInstance(natural)) {
            throw new Mismatch(show(json) + " cannot become " + raw.getTypeName() + ", which needs a JSON object or array");
        }
        return natural;
    }

    private Object array(JsonArray json, Type component) {
        Object array = Array.newInstance(Types.raw(component), json.size());
        for (int i = 0; i < json.size(); i++) {
            Array.set(array, i, bindAt("[" + i + "]", json.get(i), component));
        }
        return array;
    }

    @SuppressWarnings("unchecked")
    private Object collection(JsonArray json, Type type, Class<?> raw) throws ReflectiveOperationException {
        Type element = Types.argument(type, Iterable.class, 0);
        Collection<Object> items = (Collection<Object>) container(raw == Object.class ? List.class : raw, element);
        for (int i = 0; i < json.size(); i++) {
            items.add(bindAt("[" + i + "]", json.get(i), element));
        }
        return items;
    }

    @SuppressWarnings("unchecked")
    private Object map(JsonObject json, Type type, Class<?> raw) throws ReflectiveOperationException {
        Type key = Types.argument(type, Map.class, 0);
        Map<Object, Object> entries = (Map<Object, Object>) container(raw == Object.class ? Map.class : raw, key);
        for (Map.Entry<String, JsonElement> entry : json.entrySet()) {
            String step = "[" + entry.getKey() + "]";
            entries.put(bindAt(step, new JsonPrimitive(entry.getKey()), key),
                    bindAt(step, entry.getValue(), Types.argument(type, Map.class, 1)));
        }
        return entries;
    }

    private static Object container(Class<?> raw, Type member) throws ReflectiveOperationException {
        if (raw == EnumSet.class) {
            return raw.getMethod("noneOf", Class.class).invoke(null, Types.raw(member));
        } else if (raw == EnumMap.class) {
            return raw.getConstructor(Class.class).newInstance(Types.raw(member));
        }
        Class<?> concrete = CONTAINERS.stream().filter(raw::isAssignableFrom).findFirst().orElse(raw);
        return Reflect.accessible(concrete.getDeclaredConstructor()).newInstance();
    }

    private Object bean(JsonObject json, Type type, Class<?> raw) throws ReflectiveOperationException {
        if (Modifier.isAbstract(raw.getModifiers())) {
            throw new Mismatch(raw.getName() + " is abstract; name the class to build in the argument's className");
        }
        Constructor<?> constructor = constructor(raw, json);
        List<String> taken = constructor == null ? Collections.emptyList() : parameterNames.apply(constructor);
        Map<String, Field> fields = new TreeMap<>();
        Reflect.instanceFields(raw).forEach(field -> fields.putIfAbsent(field.getName(), field));
        for (String name : json.keySet()) {
            if (!taken.contains(name) && !fields.containsKey(name) && setter(raw, name, null) == null) {
                Set<String> known = new TreeSet<>(fields.keySet());
                known.addAll(taken);
                throw new Mismatch(raw.getName() + " has no property \"" + name + "\"; it has " + String.join(", ", known), known);
            }
        }
        Object bean = constructor == null ? Internals.allocate(raw) : construct(constructor, taken, json, type);
        for (String name : json.keySet()) {
            if (!taken.contains(name)) {
                set(bean, type, name, fields.get(name), json.get(name));
            }
        }
        return bean;
    }

    /** A record's canonical constructor; else the one with no parameters; else the one that the JSON fits best. */
    private Constructor<?> constructor(Class<?> raw, JsonObject json) throws NoSuchMethodException {
        if (raw.getSuperclass() != null && raw.getSuperclass().getName().equals("java.lang.Record")) {
            return raw.getDeclaredConstructor(Reflect.instanceFields(raw).stream().map(Field::getType).toArray(Class<?>[]::new));
        }
        return Arrays.stream(raw.getDeclaredConstructors())
                .filter(candidate -> !candidate.isSynthetic() && parameterNames.apply(candidate) != null)
                .min(Comparator.<Constructor<?>, Boolean>comparing(candidate -> candidate.getParameterCount() > 0)
                        .thenComparingLong(candidate -> parameterNames.apply(candidate).stream().filter(name -> !json.has(name)).count())
                        .thenComparingInt(candidate -> -candidate.getParameterCount()))
                .orElse(null);
    }

    private Object construct(Constructor<?> constructor, List<String> names, JsonObject json, Type type)
            throws ReflectiveOperationException {
        Object[] arguments = new Object[names.size()];
        for (int i = 0; i < arguments.length; i++) {
            String name = names.get(i);
            Type declared = constructor.getParameters()[i].getParameterizedType();
            arguments[i] = json.has(name)
                    ? bindAt("." + name, json.get(name), Types.resolve(type, declared))
                    : Array.get(Array.newInstance(Types.raw(declared), 1), 0);
        }
        return Reflect.accessible(constructor).newInstance(arguments);
    }

    private void set(Object bean, Type type, String name, Field field, JsonElement json) throws ReflectiveOperationException {
        Method setter = setter(bean.getClass(), name, field);
        if (setter != null) {
            Reflect.accessible(setter).invoke(bean, bindAt("." + name, json, Types.resolve(type, setter.getGenericParameterTypes()[0])));
        } else {
            Reflect.accessible(field).set(bean, bindAt("." + name, json, Types.resolve(type, field.getGenericType())));
        }
    }

    private static Method setter(Class<?> raw, String name, Field field) {
        return Arrays.stream(raw.getMethods())
                .filter(method -> !name.isEmpty() && method.getParameterCount() == 1 && !Modifier.isStatic(method.getModifiers())
                        && method.getName().equals("set" + Character.toUpperCase(name.charAt(0)) + name.substring(1)))
                .min(Comparator.<Method, Boolean>comparing(Method::isBridge)
                        .thenComparing(method -> field == null || method.getParameterTypes()[0] != field.getType()))
                .orElse(null);
    }

    private Object bindAt(String step, JsonElement json, Type type) {
        try {
            return bind(json, type);
        } catch (Mismatch mismatch) {
            throw mismatch.under(step);
        }
    }

    private static String show(JsonElement json) {
        return Text.cut(json.toString(), 200);
    }
}
