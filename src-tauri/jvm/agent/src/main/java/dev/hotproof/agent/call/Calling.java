package dev.hotproof.agent.call;

import com.google.gson.JsonObject;
import dev.hotproof.agent.bytes.ClassBytes;
import dev.hotproof.agent.capture.Recorder;
import dev.hotproof.agent.channel.Json;
import dev.hotproof.agent.channel.Refusal;
import dev.hotproof.agent.trace.Traces;

/** Answers the requests that prepare, make and follow a call. */
public final class Calling {
    private final ClassBytes classes;
    private final Recorder recorder;
    private final Traces traces;
    private final Object swapLock;

    /** {@code swapLock} is what a swap holds. */
    public Calling(ClassBytes classes, Recorder recorder, Object swapLock) {
        this.classes = classes;
        this.recorder = recorder;
        this.swapLock = swapLock;
        traces = new Traces(classes);
    }

    public JsonObject answer(String op, JsonObject request) {
        try {
            switch (op) {
                case "class_loaders":
                    return Loaders.list();
                case "match_arguments":
                    return Json.object("parameters", new Parameters(new Target(request), new ParameterNames(classes)).describeGiven());
                case "plan_trace":
                    Target target = new Target(request);
                    return traces.plan(request, target.type, target.method, target.loader);
                case "begin_trace":
                    return inTurn(() -> traces.begin(Json.text(request, "invocationId")));
                case "end_trace":
                    return inTurn(() -> traces.end(Json.text(request, "invocationId")));
                case "invoke":
                    return new Invocation(request, classes, recorder, traces.of(Json.text(request, "invocationId"))).run();
                default:
                    throw Refusal.invalid("There is no request \"" + op + "\" about calls.");
            }
        } catch (LinkageError | TypeNotPresentException failure) {
            throw Invocation.unprepared(failure);
        }
    }

    public void disconnected() {
        inTurn(traces::endAll);
    }

    private JsonObject inTurn(Runnable work) {
        synchronized (swapLock) {
            work.run();
        }
        return new JsonObject();
    }
}
