package dev.hotproof.agent.call;

import com.google.gson.JsonObject;
import dev.hotproof.agent.channel.Json;
import dev.hotproof.agent.jvm.Reflect;
import dev.hotproof.agent.values.Exchange;
import java.lang.reflect.Array;
import java.lang.reflect.Constructor;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** What a method finds on its thread when a request or a job has called it. The thread ends with the call. */
final class Surroundings {
    private static final String WEB = "org.springframework.web.context.request.";

    /** A script may edit them. */
    final Map<String, String> headers = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
    final Exchange exchange;

    private final Target target;
    private Object attributes;

    Surroundings(JsonObject request, Target target, List<String> notes) throws ReflectiveOperationException {
        this.target = target;
        if (Json.has(request, "headers")) {
            request.getAsJsonObject("headers").entrySet().forEach(it -> headers.put(it.getKey(), it.getValue().getAsString()));
        }
        exchange = new Exchange(headers, target.spring.servletContext());
        // Elsewhere, code that looks for a request should find none, as it does when the program calls it.
        if (target.spring.servletContext() != null || !headers.isEmpty()) {
            enterRequest();
        }
        if (Json.has(request, "xxlJobParam") && !enterJob(Json.text(request, "xxlJobParam")) && !Json.has(request, "script")) {
            notes.add("xxlJobParam went nowhere: this program has no XxlJobContext.");
        }
    }

    boolean headersWentNowhere() {
        return !headers.isEmpty() && !exchange.hasRequest();
    }

    private void enterRequest() throws ReflectiveOperationException {
        Class<?> type = target.library(WEB + "ServletRequestAttributes");
        Constructor<?> constructor;
        try {
            constructor = type == null ? null : longest(type);
        } catch (LinkageError noServletApi) {
            return;
        }
        if (constructor != null) {
            attributes = constructor.newInstance(Arrays.stream(constructor.getParameterTypes()).map(exchange::standIn).toArray());
            target.library(WEB + "RequestContextHolder").getMethod("setRequestAttributes", target.library(WEB + "RequestAttributes"))
                    .invoke(null, attributes);
        }
    }

    /** The constructor differs by version. Its first text is the parameter, and its last number the count of shards. */
    private boolean enterJob(String parameter) throws ReflectiveOperationException {
        Class<?> type = target.library("com.xxl.job.core.context.XxlJobContext");
        if (type == null) {
            return false;
        }
        List<Class<?>> types = Arrays.asList(longest(type).getParameterTypes());
        Object[] arguments = types.stream().map(it -> Array.get(Array.newInstance(it, 1), 0)).toArray();
        arguments[types.indexOf(String.class)] = parameter;
        arguments[types.lastIndexOf(int.class)] = 1;
        type.getMethod("setXxlJobContext", type).invoke(null, longest(type).newInstance(arguments));
        return true;
    }

    private static Constructor<?> longest(Class<?> type) {
        return Arrays.stream(type.getConstructors()).max(Comparator.comparingInt(Constructor::getParameterCount)).get();
    }

    /** Destroys the beans of the request's scope. */
    void leave() {
        try {
            if (attributes != null) {
                Reflect.call(attributes, "requestCompleted");
            }
        } catch (ReflectiveOperationException failure) {
            // A bean that fails to close is no part of the call.
        }
    }
}
