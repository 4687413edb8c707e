package dev.hotproof.agent.channel;

import com.google.gson.JsonArray;
import com.google.gson.JsonElement;
import com.google.gson.JsonObject;
import java.util.ArrayList;
import java.util.Base64;
import java.util.Collection;
import java.util.List;
import java.util.function.Function;

/** Reads the fields of requests, where null and absent mean the same, and builds those of replies. */
public final class Json {
    private Json() {}

    public static boolean has(JsonObject object, String field) {
        return object.has(field) && !object.get(field).isJsonNull();
    }

    public static String text(JsonObject object, String field) {
        if (!has(object, field) || !object.get(field).isJsonPrimitive()) {
            throw Refusal.invalid("The request lacks a value for \"" + field + "\".");
        }
        return object.get(field).getAsString();
    }

    public static String text(JsonObject object, String field, String otherwise) {
        return has(object, field) ? text(object, field) : otherwise;
    }

    /** False when the field is absent. */
    public static boolean flag(JsonObject object, String field) {
        return Boolean.parseBoolean(text(object, field, "false"));
    }

    public static int number(JsonObject object, String field) {
        try {
            return Integer.parseInt(text(object, field));
        } catch (NumberFormatException notAnInt) {
            throw Refusal.invalid("\"" + field + "\" must be a 32-bit integer, not " + object.get(field) + ".");
        }
    }

    /** Empty when the field is absent. */
    public static <T> List<T> list(JsonObject object, String field, Function<JsonElement, T> read) {
        List<T> items = new ArrayList<>();
        if (has(object, field)) {
            if (!object.get(field).isJsonArray()) {
                throw Refusal.invalid("\"" + field + "\" must be an array.");
            }
            object.getAsJsonArray(field).forEach(item -> items.add(read.apply(item)));
        }
        return items;
    }

    public static List<JsonObject> objects(JsonObject object, String field) {
        return list(object, field, JsonElement::getAsJsonObject);
    }

    public static JsonArray strings(Collection<String> items) {
        JsonArray array = new JsonArray();
        items.forEach(array::add);
        return array;
    }

    public static JsonObject object(String field, JsonElement value) {
        JsonObject object = new JsonObject();
        object.add(field, value);
        return object;
    }

    public static String base64(byte[] bytes) {
        return bytes == null ? null : Base64.getEncoder().encodeToString(bytes);
    }
}
