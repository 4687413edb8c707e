package dev.hotproof.agent.call;

import com.google.gson.JsonArray;
import com.google.gson.JsonElement;
import com.google.gson.JsonNull;
import com.google.gson.JsonObject;
import com.google.gson.JsonParseException;
import com.google.gson.JsonParser;
import com.google.gson.Strictness;
import com.google.gson.stream.JsonReader;
import dev.hotproof.agent.channel.Json;
import dev.hotproof.agent.channel.Refusal;
import dev.hotproof.agent.values.Binder;
import dev.hotproof.agent.values.JsonView;
import dev.hotproof.agent.values.Mismatch;
import dev.hotproof.agent.values.Scalars;
import dev.hotproof.agent.values.Types;
import java.io.IOException;
import java.io.StringReader;
import java.lang.reflect.Method;
import java.lang.reflect.Type;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/** Matches a request's arguments to a method's parameters, and converts them. */
final class Arguments {
    private static final List<String> KINDS = Arrays.asList("simple", "enum", "json_entity", "bean", "class", "unknown");

    final Object[] values;

    private final Method method;
    private final ClassLoader loader;
    private final Beans beans;
    private final Binder binder;
    private final List<String> names = new ArrayList<>();
    /** How each argument that the method could change looked before the call. */
    private final String[] before;

    Arguments(Class<?> owner, Method method, List<JsonObject> given, ParameterNames parameterNames, Beans beans, ClassLoader loader)
            throws ReflectiveOperationException {
        this.method = method;
        this.loader = loader;
        this.beans = beans;
        binder = new Binder(parameterNames);
        values = new Object[method.getParameterCount()];
        before = new String[values.length];
        List<String> declared = parameterNames.apply(method);
        for (int i = 0; i < values.length; i++) {
            names.add(declared == null ? "arg" + i : declared.get(i));
        }
        JsonObject[] matched = match(given);
        for (int i = 0; i < values.length; i++) {
            String kind = Json.text(matched[i], "type", "auto");
            try {
                values[i] = convert(matched[i], kind, Types.resolve(owner, method.getGenericParameterTypes()[i]));
            } catch (Mismatch mismatch) {
                throw Refusal.invalid("Parameter " + names.get(i) + mismatch.path() + ": " + mismatch.getMessage() + ".", mismatch.options());
            }
            before[i] = kind.equals("bean") ? null : show(values[i]);
        }
    }

    /** The arguments that no longer look as they did. */
    JsonArray changed() {
        JsonArray changed = new JsonArray();
        for (int i = 0; i < values.length; i++) {
            String after = before[i] == null ? null : show(values[i]);
            if (after != null && !after.equals(before[i])) {
                JsonObject argument = new JsonObject();
                argument.addProperty("name", names.get(i));
                argument.addProperty("value", after);
                changed.add(argument);
            }
        }
        return changed;
    }

    private static String show(Object value) {
        return new JsonView(false).of(value).toString();
    }

    private JsonObject[] match(List<JsonObject> given) {
        JsonObject[] matched = new JsonObject[values.length];
        if (given.size() > matched.length) {
            throw mismatched(method.getName() + " takes " + matched.length + " arguments, not " + given.size());
        }
        for (int i = 0; i < given.size(); i++) {
            int named = names.indexOf(Json.text(given.get(i), "name", null));
            int position = named < 0 ? i : named;
            if (matched[position] != null) {
                throw mismatched("Parameter " + names.get(position) + " is given twice, by name or by position");
            }
            matched[position] = given.get(i);
        }
        int missing = Arrays.asList(matched).indexOf(null);
        if (missing >= 0) {
            throw mismatched("Parameter " + names.get(missing) + " has no argument");
        }
        return matched;
    }

    private Refusal mismatched(String problem) {
        List<String> parameters = new ArrayList<>();
        for (int i = 0; i < names.size(); i++) {
            parameters.add(method.getGenericParameterTypes()[i].getTypeName() + " " + names.get(i));
        }
        return Refusal.invalid(problem + ". The method is " + method.getName() + "(" + String.join(", ", parameters) + ").", names);
    }

    private Object convert(JsonObject argument, String kind, Type declared) throws ReflectiveOperationException {
        Type type = narrowed(declared, Json.text(argument, "className", null));
        Class<?> raw = Types.raw(type);
        JsonElement content = Json.has(argument, "content") ? argument.get("content") : JsonNull.INSTANCE;
        switch (kind) {
            case "auto":
            case "simple":
            case "enum":
                return binder.bind(content, type);
            case "json_entity":
                return binder.bind(Scalars.covers(raw) ? content : parsedIfText(content), type);
            case "unknown":
                return binder.bind(JsonNull.INSTANCE, type);
            case "bean":
                return bean(raw);
            case "class":
                if (!raw.isAssignableFrom(Class.class) || !content.isJsonPrimitive()) {
                    throw new Mismatch("the kind class needs a Class parameter, and a qualified name as its content");
                }
                return type(content.getAsString());
            default:
                throw new Mismatch("the kind \"" + kind + "\" is not supported; use one of " + String.join(", ", KINDS));
        }
    }

    private Object bean(Class<?> type) throws ReflectiveOperationException {
        Object instance = Scalars.covers(type) ? null : Receiver.find(type, null, beans).instance;
        if (!type.isInstance(instance)) {
            throw new Mismatch("no bean can be passed as " + type.getTypeName());
        }
        return instance;
    }

    private Type narrowed(Type declared, String className) {
        Class<?> raw = Types.raw(declared);
        if (className == null || className.equals(raw.getTypeName())) {
            return declared;
        }
        Class<?> named = type(className);
        if (!Scalars.boxed(raw).isAssignableFrom(named)) {
            throw new Mismatch(className + " is not a " + raw.getTypeName());
        }
        return raw.isPrimitive() ? declared : Types.narrow(declared, named);
    }

    private Class<?> type(String name) {
        try {
            return Lookup.type(name, loader);
        } catch (Refusal unknown) {
            throw new Mismatch("this JVM has no class " + name);
        }
    }

    private static JsonElement parsedIfText(JsonElement content) {
        if (!content.isJsonPrimitive() || !content.getAsString().matches("(?s)\\s*([\\[{].*|null)")) {
            return content;
        }
        try (JsonReader reader = new JsonReader(new StringReader(content.getAsString()))) {
            reader.setStrictness(Strictness.STRICT);
            JsonElement parsed = JsonParser.parseReader(reader);
            reader.peek();
            return parsed;
        } catch (IOException | JsonParseException malformed) {
            String place = String.valueOf(malformed.getMessage()).replaceFirst("(?s).*?( at line \\d+ column \\d+).*|.*", "$1");
            throw new Mismatch("its text is not valid JSON" + place);
        }
    }
}
