package dev.hotproof.agent.trace;

import com.google.gson.JsonObject;
import dev.hotproof.agent.bytes.ClassBytes;
import dev.hotproof.agent.channel.Json;
import dev.hotproof.agent.channel.Refusal;
import dev.hotproof.boot.Tracer;
import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/** The traces that are planned, and the one that is in the classes. Beginning and ending must take turns with swaps. */
public final class Traces {
    private static final List<String> MAPPER_PROXIES =
            Arrays.asList("org.apache.ibatis.binding.MapperProxy", "com.baomidou.mybatisplus.core.override.MybatisMapperProxy");

    /** The trace of one call. */
    public static final class Trace {
        public final Tree tree;

        private final String invocationId;
        private final Weaver weaver;
        private final boolean isCut;

        Trace(String invocationId, Tree tree, Weaver weaver, boolean isCut) {
            this.invocationId = invocationId;
            this.tree = tree;
            this.weaver = weaver;
            this.isCut = isCut;
        }

        /** What the tree lacks. */
        public List<String> gaps() {
            List<String> gaps = new ArrayList<>();
            weaver.problems().stream().limit(10).forEach(problem -> gaps.add("The trace lacks the class " + problem));
            if (isCut) {
                gaps.add("The trace covers only the nearest " + Reach.MOST_CLASSES + " classes. Narrow traceBusinessPackageRegexp.");
            }
            return gaps;
        }
    }

    private final ClassBytes classes;
    private final Map<String, Trace> planned = new ConcurrentHashMap<>();
    private volatile Trace active;

    public Traces(ClassBytes classes) {
        this.classes = classes;
    }

    /** Changes nothing yet, and replies with the classes that will change. */
    public JsonObject plan(JsonObject request, Class<?> type, Method method, ClassLoader loader) {
        Options options = new Options(request.getAsJsonObject("trace"), type, loader);
        Reach reach = new Reach(classes, options, loader, type, method);
        Set<String> mapperProxies = new HashSet<>(options.showsMappers ? MAPPER_PROXIES : Collections.emptyList());
        mapperProxies.forEach(name -> reach.methods.put(name, Collections.singleton(Weaver.MAPPER_METHOD)));
        String id = Json.text(request, "invocationId");
        Tree tree = new Tree(options, reach.roots, type.getName() + "." + method.getName());
        planned.put(id, new Trace(id, tree, new Weaver(classes, reach.methods, mapperProxies), reach.isCut));
        return Json.object("classes", Json.strings(reach.methods.keySet()));
    }

    public void begin(String invocationId) {
        Trace trace = planned.remove(invocationId);
        if (trace == null) {
            throw Refusal.invalid("No trace is planned for " + invocationId + ".");
        } else if (active != null) {
            throw new Refusal(Refusal.Code.INVOCATION_FAILED, "One call is traced at a time, and " + active.invocationId
                    + " has not ended. Wait for it or cancel it with get_invocation. Nothing was called.");
        }
        active = trace;
        Tracer.listener = trace.tree;
        trace.weaver.apply();
    }

    /** Null for a call that is not traced. */
    public Trace of(String invocationId) {
        Trace trace = active;
        return trace != null && trace.invocationId.equals(invocationId) ? trace : null;
    }

    public void end(String invocationId) {
        planned.remove(invocationId);
        List<String> kept = of(invocationId) == null ? Collections.emptyList() : takeOut();
        if (!kept.isEmpty()) {
            throw new Refusal(Refusal.Code.INVOCATION_FAILED, "The JVM refused to restore " + String.join("; ", kept));
        }
    }

    public void endAll() {
        planned.clear();
        if (active != null) {
            takeOut();
        }
    }

    private List<String> takeOut() {
        Trace trace = active;
        active = null;
        Tracer.listener = null;
        return trace.weaver.remove();
    }
}
