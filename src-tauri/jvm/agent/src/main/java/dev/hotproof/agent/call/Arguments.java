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
import dev.hotproof.agent.jvm.Reflect;
import dev.hotproof.agent.values.Binder;
import dev.hotproof.agent.values.Exchange;
import dev.hotproof.agent.values.JsonView;
import dev.hotproof.agent.values.Mismatch;
import dev.hotproof.agent.values.Scalars;
import dev.hotproof.agent.values.SpringValues;
import dev.hotproof.agent.values.Text;
import dev.hotproof.agent.values.Types;
import java.io.File;
import java.io.IOException;
import java.io.StringReader;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Type;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Set;

/** Converts a request's arguments, and tells which of them the method changed. */
final class Arguments {
    final Object[] values;

    private final JsonObject request;
    private final Target target;
    private final Exchange exchange;
    private final Binder binder;
    private final List<String> names;
    /** Whether showing it would mean walking through the application. */
    private final boolean[] isOpaque;
    /** How each argument that the method could change looked before the call. */
    private final String[] before;

    Arguments(JsonObject request, Target target, ParameterNames parameterNames, Exchange exchange) throws ReflectiveOperationException {
        this.request = request;
        this.target = target;
        this.exchange = exchange;
        Parameters parameters = new Parameters(target, parameterNames);
        names = parameters.names;
        binder = new Binder(parameterNames);
        values = new Object[names.size()];
        isOpaque = new boolean[values.length];
        before = new String[values.length];
        for (int i = 0; i < values.length; i++) {
            try {
                values[i] = convert(i, parameters.argumentFor(i), parameters.type(i));
            } catch (Mismatch mismatch) {
                throw Refusal.invalid("Parameter " + names.get(i) + mismatch.path() + ": " + mismatch.getMessage() + ".", mismatch.options());
            }
        }
    }

    /** A script may have put anything in their place. */
    void checkEdited() {
        for (int i = 0; i < values.length; i++) {
            Class<?> type = target.method.getParameterTypes()[i];
            if (values[i] == null ? type.isPrimitive() : !Scalars.boxed(type).isInstance(values[i])) {
                throw Refusal.invalid("Parameter " + names.get(i) + " needs a " + type.getTypeName() + ", and the script's onBefore made it "
                        + (values[i] == null ? "null" : "a " + values[i].getClass().getTypeName()) + ".");
            }
        }
    }

    void remember() {
        Arrays.setAll(before, i -> isOpaque[i] ? null : show(values[i]));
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

    private Object convert(int position, int index, Type declared) throws ReflectiveOperationException {
        JsonObject argument = target.given.get(index);
        String kind = Json.text(argument, "type", "auto");
        Type type = narrowed(declared, Json.text(argument, "className", null));
        Class<?> raw = Types.raw(type);
        JsonElement content = Json.has(argument, "content") ? argument.get("content") : JsonNull.INSTANCE;
        isOpaque[position] = kind.matches("bean|lambda") || raw.getName().endsWith("WebRequest");
        binder.fileSource(new File(Json.text(request, "projectRoot", ".")), names.get(position));
        switch (kind) {
            case "auto":
            case "simple":
            case "enum":
                return binder.bind(content, type);
            case "json_entity":
                return binder.bind(Scalars.covers(raw) ? content : parsedIfText(content), type);
            case "file":
                return binder.bindFiles(content, type);
            case "unknown":
                Object standIn = position == 0 ? SpringValues.standIn(raw, null, "target", exchange)
                        : SpringValues.standIn(raw, values[position - 1], names.get(position - 1), exchange);
                return standIn == null ? binder.bind(JsonNull.INSTANCE, type) : standIn;
            case "request":
            case "response":
                return servlet(kind, raw);
            case "bean":
                return bean(raw, content, names.get(position));
            case "lambda":
                return content.isJsonNull() ? binder.bind(content, type) : lambda(index);
            case "class":
                if (!raw.isAssignableFrom(Class.class) || !content.isJsonPrimitive()) {
                    throw new Mismatch("the kind class needs a Class parameter, and a qualified name as its content");
                }
                return type(content.getAsString());
            default:
                throw new Mismatch("there is no kind \"" + kind + "\"");
        }
    }

    private Object servlet(String kind, Class<?> type) throws ReflectiveOperationException {
        Object standIn = type.getName().toLowerCase(Locale.ROOT).endsWith(kind) ? SpringValues.standIn(type, null, null, exchange) : null;
        if (standIn == null) {
            throw new Mismatch("the kind " + kind + " makes a servlet " + kind + ", and no " + type.getTypeName());
        }
        return standIn;
    }

    /** Among several, the content chooses, and else the parameter's name, as when Spring injects one. */
    private Object bean(Class<?> type, JsonElement content, String parameter) throws ReflectiveOperationException {
        target.beans.requireStarted();
        Set<String> known = target.beans.candidates(type).keySet();
        if (type.isPrimitive() || known.isEmpty() && (Scalars.covers(type) || type.isArray())) {
            throw new Mismatch("no bean can be passed as " + type.getTypeName());
        }
        String name = content.isJsonPrimitive() && !content.getAsString().isEmpty() ? content.getAsString()
                : known.contains(parameter) ? parameter : null;
        if (name == null ? known.size() > 1 : !known.contains(name)) {
            throw new Mismatch((name == null ? "several Spring beans are a " : "no Spring bean named " + name + " is a ")
                    + type.getName() + "; give a bean's name as the content", known);
        }
        Object instance = Receiver.find(type, name, target.beans).instance;
        return type.isInstance(instance) ? instance : Beans.target(instance, type);
    }

    private Object lambda(int index) throws ReflectiveOperationException {
        JsonObject compiled = request.getAsJsonObject("lambdas").getAsJsonObject(String.valueOf(index));
        try {
            return new Console().value(compiled, target.loader);
        } catch (InvocationTargetException failure) {
            throw new Mismatch("making the lambda threw " + Text.summary(Reflect.cause(failure)));
        }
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
            return Lookup.type(name, target.loader);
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
