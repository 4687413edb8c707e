package dev.hotproof.agent.call;

import com.google.gson.JsonObject;
import dev.hotproof.agent.bytes.ClassBytes;
import dev.hotproof.agent.capture.CallRecords;
import dev.hotproof.agent.capture.Recorder;
import dev.hotproof.agent.channel.Json;
import dev.hotproof.agent.channel.Refusal;
import dev.hotproof.agent.jvm.Reflect;
import dev.hotproof.agent.structure.Written;
import dev.hotproof.agent.trace.Traces;
import dev.hotproof.agent.values.Text;
import dev.hotproof.boot.Call;
import dev.hotproof.boot.Calls;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Collectors;

/** One invoke request. Only the method itself runs inside the call; preparing it, scripts and showing its result do not. */
public final class Invocation {
    /** The thread of each call that has not ended. */
    static final Map<String, Thread> THREADS = new ConcurrentHashMap<>();

    private final JsonObject request;
    private final ClassBytes classes;
    private final Recorder recorder;
    /** Null unless the call is traced. */
    private final Traces.Trace trace;
    private final Outcome outcome = new Outcome();
    private final JsonObject reply = new JsonObject();
    private final JsonObject remarks = new JsonObject();

    private Method method;
    private Object receiver;
    /** The object behind the receiver, where that is a proxy. */
    private Object proxied;
    private Arguments arguments;
    private Transactions transactions;

    Invocation(JsonObject request, ClassBytes classes, Recorder recorder, Traces.Trace trace) {
        this.request = request;
        this.classes = classes;
        this.recorder = recorder;
        this.trace = trace;
    }

    JsonObject run() {
        Outcome.View view = view();
        String id = Json.text(request, "invocationId");
        CallRecords records = new CallRecords(id);
        THREADS.put(id, Thread.currentThread());
        try {
            surround(new Target(request), records);
        } catch (ReflectiveOperationException | IllegalArgumentException failure) {
            throw unprepared(failure);
        } finally {
            THREADS.remove(id);
        }
        outcome.describe(reply, view, arguments);
        remarks.add("notes", Json.strings(outcome.notes));
        reply.add("remarks", remarks);
        recorder.finish(records, reply);
        return reply;
    }

    static Refusal unprepared(Throwable failure) {
        return new Refusal(Refusal.Code.INVOCATION_FAILED, "The method did not run, because preparing its class, "
                + "receiver or arguments threw " + Text.summary(Reflect.cause(failure)));
    }

    /** Interrupts a call's thread, unless the call has ended. */
    public static void interrupt(String invocationId) {
        THREADS.computeIfPresent(invocationId, (id, thread) -> {
            thread.interrupt();
            return thread;
        });
    }

    private Outcome.View view() {
        String name = Json.text(request, "resultView", "TO_STRING");
        List<String> views = Arrays.stream(Outcome.View.values()).map(Enum::name).collect(Collectors.toList());
        if (!views.contains(name)) {
            throw Refusal.invalid("There is no result view " + name + ".", views);
        }
        return Outcome.View.valueOf(name);
    }

    /** The transaction takes in the script, so that the data which a script sets up goes too. */
    private void surround(Target target, CallRecords records) throws ReflectiveOperationException {
        Thread.currentThread().setContextClassLoader(target.loader);
        Surroundings surroundings = new Surroundings(request, target, outcome.notes);
        try {
            arguments = new Arguments(request, target, new ParameterNames(classes), surroundings.exchange);
            chooseReceiver(target);
            Script script = Json.has(request, "script") ? new Script(request, target, surroundings.headers, arguments.values) : null;
            if (script == null && surroundings.headersWentNowhere()) {
                outcome.notes.add("The headers went nowhere: this program has no servlet request context of Spring's.");
            }
            transactions = Json.flag(request, "rollback") ? Transactions.begin(target, proxied) : null;
            if (script != null) {
                script.before(this::settleAfterScript);
            }
            arguments.remember();
            call(records);
            if (script != null) {
                script.after(outcome.value, outcome.thrown, outcome.notes);
            }
        } finally {
            if (transactions != null) {
                remarks.add("transaction", transactions.rollBack());
            }
            surroundings.leave();
        }
    }

    /** What the script left for JPA to write must not be written inside the call. */
    private void settleAfterScript() {
        arguments.checkEdited();
        Throwable failure = transactions == null ? null : transactions.flush();
        if (failure != null) {
            throw new Refusal(Refusal.Code.INVOCATION_FAILED,
                    "The method did not run, because writing the script's changes threw " + Text.summary(failure));
        }
    }

    private void chooseReceiver(Target target) throws ReflectiveOperationException {
        method = target.method;
        Receiver found = Modifier.isStatic(method.getModifiers())
                ? new Receiver(Receiver.Kind.STATIC, target.type.getName(), null)
                : Receiver.find(target.type, Json.text(request, "beanName", null), target.beans);
        reply.addProperty("className", target.type.getName());
        reply.addProperty("methodName", method.getName());
        reply.add("parameterTypes", Json.strings(Lookup.parameterTypes(method)));
        reply.add("receiver", found.toJson());
        outcome.isVoid = method.getReturnType() == void.class;
        receiver = found.instance;
        if (found.kind == Receiver.Kind.SPRING_BEAN) {
            routeThroughProxy(target.type);
            proxied = Beans.isProxy(receiver) ? Beans.target(receiver, target.type) : null;
        }
        Reflect.accessible(method);
    }

    /** A proxy intercepts only what it can override: public methods that are not final, or those of its interfaces. */
    private void routeThroughProxy(Class<?> type) throws ReflectiveOperationException {
        boolean isPublic = Modifier.isPublic(method.getModifiers());
        if (isPublic && !method.getDeclaringClass().isInstance(receiver)) {
            for (Class<?> implemented : receiver.getClass().getInterfaces()) {
                for (Method declared : implemented.getMethods()) {
                    if (declared.getName().equals(method.getName()) && !Modifier.isStatic(declared.getModifiers())
                            && Lookup.overrideKey(type, declared).equals(Lookup.overrideKey(type, method))) {
                        method = declared;
                        return;
                    }
                }
            }
        }
        if (!isPublic || Modifier.isFinal(method.getModifiers()) || !method.getDeclaringClass().isInstance(receiver)) {
            receiver = Beans.target(receiver, type);
        }
    }

    private void call(CallRecords records) throws ReflectiveOperationException {
        Call call = Calls.begin(records);
        CacheWatch caches = new CacheWatch(call, proxied, method.getName(), Json.flag(request, "evictCaches"));
        if (trace != null) {
            records.onStatement = trace.tree::ran;
            trace.tree.begin(call);
        }
        long start = System.nanoTime();
        try {
            Awaited awaited = runInside(call);
            if (awaited != null) {
                awaited.into(outcome);
            }
        } finally {
            JsonObject counts = new JsonObject();
            Calls.reply(call).forEach((counter, count) -> counts.addProperty(counter.toString(), count));
            reply.addProperty("durationMillis", (System.nanoTime() - start) / 1000 / 1000.0);
            reply.add("counts", counts);
            if (trace != null) {
                remarks.add("trace", trace.tree.toJson(outcome.thrown));
                outcome.notes.addAll(trace.gaps());
            }
            remarks.add("cache", caches.end(outcome.notes));
        }
    }

    /** Returns what is still to come of the result, or null. */
    private Awaited runInside(Call call) throws ReflectiveOperationException {
        Calls.enter(this, call);
        try {
            outcome.value = invoke();
            outcome.thrown = transactions == null ? null : transactions.flush();
            return outcome.thrown == null ? Awaited.start(outcome.value) : null;
        } catch (InvocationTargetException thrown) {
            outcome.thrown = thrown.getCause();
            return null;
        } finally {
            Calls.leave(this);
            // The method may have left this thread interrupted.
            Thread.interrupted();
        }
    }

    /** Before Java 18 reflection calls through native code, and a debugger cannot pop a frame whose caller is native. */
    private Object invoke() throws ReflectiveOperationException {
        Class<?> owner = Written.ownerOf(method);
        if (owner.getClassLoader() == null) {
            return method.invoke(receiver, arguments.values);
        }
        MethodHandle added = Written.handle(method);
        MethodHandle handle = added != null ? added : MethodHandles.lookup().unreflect(method).asFixedArity();
        if (Modifier.isStatic(method.getModifiers())) {
            // An initialiser that fails is not the method throwing.
            Class.forName(owner.getName(), true, owner.getClassLoader());
        } else {
            handle = handle.bindTo(receiver);
        }
        try {
            return handle.invokeWithArguments(arguments.values);
        } catch (Throwable thrown) {
            throw new InvocationTargetException(thrown);
        }
    }
}
