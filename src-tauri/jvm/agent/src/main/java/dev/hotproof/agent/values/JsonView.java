package dev.hotproof.agent.values;

import com.google.gson.JsonArray;
import com.google.gson.JsonElement;
import com.google.gson.JsonNull;
import com.google.gson.JsonObject;
import com.google.gson.JsonPrimitive;
import dev.hotproof.agent.jvm.Reflect;
import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.util.Collection;
import java.util.Collections;
import java.util.Date;
import java.util.IdentityHashMap;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** Shows an object as bounded JSON. It reads fields and calls no getter, so it changes nothing and loads nothing lazily. */
public final class JsonView {
    private static final int DEEPEST = 16;
    private static final int LONGEST = 256_000;
    private static final int LONGEST_STRING = 64_000;
    private static final int COST_OF_A_VALUE = 8;

    private final boolean withTypes;
    private final Set<Object> ancestors = Collections.newSetFromMap(new IdentityHashMap<>());
    private int room = LONGEST;
    private boolean cut;

    /** With types, each object has an {@code @type} and shows its transient fields too. */
    public JsonView(boolean withTypes) {
        this.withTypes = withTypes;
    }

    public boolean wasCut() {
        return cut;
    }

    public JsonElement of(Object value) {
        room -= COST_OF_A_VALUE;
        if (value == null) {
            return JsonNull.INSTANCE;
        }
        if (ancestors.size() >= DEEPEST) {
            return leftOut("nested too deeply");
        }
        if (!ancestors.add(value)) {
            return new JsonPrimitive("(cycle: " + value.getClass().getName() + ")");
        }
        try {
            return render(value);
        } catch (Exception | LinkageError | StackOverflowError failure) {
            return text("(unreadable: " + Text.summary(Reflect.cause(failure)) + ")");
        } finally {
            ancestors.remove(value);
        }
    }

    private JsonElement render(Object given) throws ReflectiveOperationException {
        Object value = SpringValues.shown(given);
        Class<?> type = value.getClass();
        boolean ofJdk = type.getName().startsWith("java.") || type.getName().startsWith("sun.") || type.getName().startsWith("jdk.");
        if (value instanceof Boolean) {
            return new JsonPrimitive((Boolean) value);
        } else if (value instanceof Number && ofJdk && !value.toString().matches("NaN|-?Infinity")) {
            room -= value.toString().length();
            return new JsonPrimitive((Number) value);
        } else if (value instanceof Enum) {
            return text(((Enum<?>) value).name());
        } else if (type == Date.class) {
            return text(((Date) value).toInstant().toString());
        } else if (value instanceof Optional) {
            return of(((Optional<?>) value).orElse(null));
        } else if (type.getName().startsWith("org.hibernate.collection.") && !(Boolean) Reflect.call(value, "wasInitialized")) {
            return text("(not loaded)");
        } else if (value instanceof Map) {
            return entries((Map<?, ?>) value);
        } else if (value instanceof Collection || type.isArray()) {
            return items(TextView.asCollection(value));
        } else if (value instanceof Map.Entry && ofJdk) {
            return entries(Collections.singletonMap(((Map.Entry<?, ?>) value).getKey(), ((Map.Entry<?, ?>) value).getValue()));
        } else if (ofJdk || value instanceof Throwable) {
            return text(value.toString());
        } else if (type.getName().contains("$HibernateProxy")) {
            Object lazy = Reflect.call(value, "getHibernateLazyInitializer");
            return (Boolean) Reflect.call(lazy, "isUninitialized") ? text("(not loaded)") : of(Reflect.call(lazy, "getImplementation"));
        }
        return fields(value);
    }

    private JsonElement items(Collection<?> items) {
        JsonArray array = new JsonArray();
        for (Object item : items) {
            if (room <= 0) {
                array.add(leftOut(items.size() - array.size() + " more items"));
                break;
            }
            array.add(of(item));
        }
        return array;
    }

    private JsonElement entries(Map<?, ?> entries) {
        JsonObject object = new JsonObject();
        for (Map.Entry<?, ?> entry : entries.entrySet()) {
            if (room <= 0) {
                object.add("\u2026", leftOut(entries.size() - object.size() + " more entries"));
                break;
            }
            JsonElement key = of(entry.getKey());
            String name = key.isJsonPrimitive() ? key.getAsString() : key.toString();
            object.add(object.has(name) ? name + " #" + object.size() : name, of(entry.getValue()));
        }
        return object;
    }

    private JsonElement fields(Object value) throws ReflectiveOperationException {
        JsonObject object = new JsonObject();
        if (withTypes) {
            object.add("@type", text(value.getClass().getName()));
        }
        for (Field field : Reflect.instanceFields(value.getClass())) {
            if (room <= 0) {
                object.add("\u2026", leftOut("more fields"));
                break;
            }
            boolean shown = withTypes || !Modifier.isTransient(field.getModifiers());
            if (shown && !field.getName().startsWith("$") && !object.has(field.getName())) {
                room -= field.getName().length();
                object.add(field.getName(), of(Reflect.accessible(field).get(value)));
            }
        }
        return object;
    }

    private JsonElement text(String text) {
        cut |= text.length() > LONGEST_STRING;
        String shown = Text.cut(text, LONGEST_STRING);
        room -= shown.length();
        return new JsonPrimitive(shown);
    }

    private JsonElement leftOut(String what) {
        cut = true;
        return new JsonPrimitive("(cut: " + what + ")");
    }
}
