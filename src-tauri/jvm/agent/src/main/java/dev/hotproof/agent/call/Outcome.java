package dev.hotproof.agent.call;

import com.google.gson.JsonArray;
import com.google.gson.JsonObject;
import dev.hotproof.agent.jvm.Daemons;
import dev.hotproof.agent.values.JsonView;
import dev.hotproof.agent.values.Scalars;
import dev.hotproof.agent.values.Text;
import dev.hotproof.agent.values.TextView;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;

/** What a call returned or threw, as the reply shows it. Showing it runs the application's code, which may fail or hang. */
final class Outcome {
    enum View { TO_STRING, JSON, DEBUG, NONE }

    private static final int RENDER_SECONDS = 20;

    Object value;
    Throwable thrown;
    boolean isVoid;
    final List<String> notes = new ArrayList<>();

    private volatile String text;
    private volatile String json;
    private volatile boolean cut;
    private volatile JsonArray argumentsAfter = new JsonArray();

    void describe(JsonObject reply, View view, Arguments arguments) {
        boolean wanted = view != View.NONE && thrown == null && !isVoid;
        String failure = guarded(() -> {
            argumentsAfter = arguments.changed();
            if (wanted) {
                render(view);
            }
        });
        String status = view == View.NONE ? "NOT_REQUESTED" : !wanted ? "SKIPPED" : failure == null ? "SUCCESS" : "FAILED";
        reply.addProperty("resultClassType", isVoid ? "VOID" : value == null ? "NULL" : Scalars.covers(value.getClass()) ? "SIMPLE" : "OBJECT");
        reply.addProperty("result", text);
        reply.addProperty("resultJson", json);
        reply.addProperty("resultCut", cut);
        reply.addProperty("resultFetchStatus", status);
        reply.addProperty("resultFetchError", wanted ? failure : null);
        reply.add("argumentsAfter", argumentsAfter);
        reply.add("thrown", thrown == null ? null : describeThrown());
    }

    private void render(View view) {
        if (view != View.TO_STRING) {
            JsonView asJson = new JsonView(view == View.DEBUG);
            json = asJson.of(value).toString();
            cut = asJson.wasCut();
        }
        TextView asText = new TextView();
        text = asText.of(value);
        cut |= asText.wasCut();
    }

    private JsonObject describeThrown() {
        JsonObject described = new JsonObject();
        described.addProperty("className", thrown.getClass().getName());
        described.addProperty("message", Text.message(thrown));
        described.addProperty("stackTrace", Text.stackTrace(thrown));
        return described;
    }

    /** Returns why the work failed, or null. */
    private static String guarded(Runnable work) {
        FutureTask<Void> task = new FutureTask<>(work, null);
        Daemons.start("render", task);
        try {
            task.get(RENDER_SECONDS, TimeUnit.SECONDS);
            return null;
        } catch (ExecutionException failure) {
            return "Showing the result threw " + Text.summary(failure.getCause());
        } catch (TimeoutException | InterruptedException stuck) {
            task.cancel(true);
            return "Showing the result did not finish within " + RENDER_SECONDS + " seconds.";
        }
    }
}
