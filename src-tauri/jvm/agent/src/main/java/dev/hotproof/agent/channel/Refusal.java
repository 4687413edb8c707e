package dev.hotproof.agent.channel;

import com.google.gson.JsonObject;
import java.util.Arrays;
import java.util.Collection;
import java.util.Collections;

/** An error reply: why a request was not carried out, and what could be chosen instead. */
public final class Refusal extends RuntimeException {
    private static final long serialVersionUID = 1;

    public enum Code {
        AGENT_IN_USE,
        INVALID_ARGUMENT,
        SPRING_NOT_READY,
        INVOCATION_FAILED,
        HOTSWAP_CLASS_STRUCTURE_CHANGED,
        HOTSWAP_FAILED,
        INTERNAL_ERROR
    }

    private final Code code;
    private final String[] options;

    public Refusal(Code code, String message) {
        this(code, message, Collections.emptyList());
    }

    private Refusal(Code code, String message, Collection<String> options) {
        super(message, null, false, false);
        this.code = code;
        this.options = options.toArray(new String[0]);
    }

    public static Refusal invalid(String message) {
        return new Refusal(Code.INVALID_ARGUMENT, message);
    }

    public static Refusal invalid(String message, Collection<String> options) {
        return new Refusal(Code.INVALID_ARGUMENT, message, options);
    }

    JsonObject toJson() {
        JsonObject error = new JsonObject();
        error.addProperty("code", code.name());
        error.addProperty("message", getMessage());
        error.add("options", Json.strings(Arrays.asList(options)));
        return error;
    }
}
