package dev.hotproof.maven;

import java.util.Collection;
import java.util.Map;
import java.util.stream.Collectors;

/** Writes maps, collections, strings, booleans and null. A library would join the class path of the user's build. */
final class Json {
    private Json() {}

    static String of(Object value) {
        if (value instanceof Map) {
            return ((Map<?, ?>) value).entrySet().stream().map(entry -> of(entry.getKey()) + ":" + of(entry.getValue()))
                    .collect(Collectors.joining(",", "{", "}"));
        }
        if (value instanceof Collection) {
            return ((Collection<?>) value).stream().map(Json::of).collect(Collectors.joining(",", "[", "]"));
        }
        if (!(value instanceof String)) {
            return String.valueOf(value);
        }
        StringBuilder text = new StringBuilder("\"");
        for (char next : ((String) value).toCharArray()) {
            if (next < ' ' || next == '"' || next == '\\') {
                text.append("\\u").append(Integer.toHexString(0x10000 + next).substring(1));
            } else {
                text.append(next);
            }
        }
        return text.append('"').toString();
    }
}
