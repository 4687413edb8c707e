package dev.hotproof.agent.capture;

import com.google.gson.JsonObject;
import dev.hotproof.agent.values.Text;
import java.util.Map;

/** A record of a logging library, or a line that the program printed. */
final class LogEntry extends Entry {
    static final int LONGEST_MESSAGE = 16_000;
    private static final int MOST_MDC_ENTRIES = 100;
    private static final int LONGEST_MDC_TEXT = 1000;

    String message;

    private String level;
    private String logger;
    private String throwable;
    private JsonObject mdc;
    private int weight = 200;

    LogEntry() {
        super(System.currentTimeMillis());
    }

    LogEntry fill(String level, String logger, String message, Throwable thrown) {
        this.level = level;
        this.logger = logger == null ? "" : logger;
        this.message = Text.cut(String.valueOf(message), LONGEST_MESSAGE);
        throwable = thrown == null ? null : Text.stackTrace(thrown);
        weight += this.message.length() + (throwable == null ? 0 : throwable.length());
        return this;
    }

    void setMdc(Map<?, ?> context) {
        if (context == null || context.isEmpty()) {
            return;
        }
        mdc = new JsonObject();
        for (Map.Entry<?, ?> pair : context.entrySet()) {
            if (pair.getValue() != null && mdc.size() < MOST_MDC_ENTRIES) {
                String value = Text.cut(pair.getValue().toString(), LONGEST_MDC_TEXT);
                mdc.addProperty(Text.cut(String.valueOf(pair.getKey()), LONGEST_MDC_TEXT), value);
                weight += 50 + value.length();
            }
        }
    }

    @Override
    int weight() {
        return weight;
    }

    @Override
    void describe(JsonObject json) {
        json.addProperty("level", level);
        json.addProperty("logger", logger);
        json.addProperty("message", message);
        json.addProperty("throwable", throwable);
        if (mdc != null) {
            json.add("mdc", mdc);
        }
    }
}
