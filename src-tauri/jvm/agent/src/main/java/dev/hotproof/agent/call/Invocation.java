package dev.hotproof.agent.call;

import com.google.gson.JsonElement;
import com.google.gson.JsonObject;
import dev.hotproof.agent.bytes.ClassBytes;
import dev.hotproof.agent.capture.CallRecords;
import dev.hotproof.agent.capture.Recorder;
import dev.hotproof.agent.channel.Json;
import dev.hotproof.agent.channel.Refusal;
import dev.hotproof.agent.jvm.Application;
import dev.hotproof.agent.jvm.Reflect;
import dev.hotproof.agent.jvm.Spring;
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
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.stream.Collectors;

/** One invoke request. Only the method itself runs inside the call; preparing it and showing its result do not. */
public final class Invocation {
    private static final int AWAIT_MINUTES = 60;

    /** The thread of each call that has not ended. */
    static final Map<String, Thread> THREADS = new ConcurrentHashMap<>();

    private final JsonObject request;
    private final ClassBytes classes;
    private final Recorder recorder;
    private final Outcome outcome = new Outcome();
    private final JsonObject reply = new JsonObject();

    private Method method;
    private Object target;
    private Arguments arguments;

    public Invocation(JsonObject request, ClassBytes classes, Recorder recorder) {
        this.request = request;
        this.classes = classes;
        this.recorder = recorder;
    }

    public JsonObject run() {
        Outcome.View view = view();
        String id = Json.text(request, "invocationId");
        CallRecords records = new CallRecords(id);
        THREADS.put(id, Thread.currentThread());
        try {
            prepare();
            call(records);
        } catch (ReflectiveOperationException | LinkageError | IllegalArgumentException | TypeNotPresentException failure) {
            Throwable cause = Reflect.cause(failure);
            throw new Refusal(Refusal.Code.INVOCATION_FAILED, "The method did not run, because preparing its class, "
                    + "receiver or arguments threw " + Text.summary(cause));
        } finally {
            THREADS.remove(id);
        }
        outcome.describe(reply, view, arguments);
        recorder.finish(records, reply);
        return reply;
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

    private void prepare() throws ReflectiveOperationException {
        if (Json.has(request, "headers") && !request.get("headers").equals(new JsonObject())) {
            throw Refusal.invalid("Headers cannot be passed to a method call. Leave them out.");
        }
        Spring spring = Spring.find();
        Beans beans = new Beans(spring);
        String identity = Json.text(request, "classLoaderIdentity", null);
        ClassLoader loader = identity == null ? Application.loader(spring) : Lookup.loader(identity);
        Thread.currentThread().setContextClassLoader(loader);
        Class<?> type;
        try {
            type = Lookup.type(Json.text(request, "className"), loader);
        } catch (Refusal unknown) {
            // A Spring Boot jar has no application loader at first.
            beans.requireStarted();
            throw unknown;
        }
        List<JsonObject> given = Json.objects(request, "arguments");
        List<String> parameterTypes = Json.list(request, "parameterTypes", JsonElement::getAsString);
        boolean chosen = !parameterTypes.isEmpty() || Json.has(request, "parameterTypes") && given.isEmpty();
        method = Lookup.method(type, Json.text(request, "methodName"), chosen ? parameterTypes : null, given.size());
        arguments = new Arguments(type, method, given, new ParameterNames(classes), beans, loader);
        Receiver receiver = Modifier.isStatic(method.getModifiers())
                ? new Receiver(Receiver.Kind.STATIC, type.getName(), null)
                : Receiver.find(type, Json.text(request, "beanName", null), beans);
        reply.addProperty("className", type.getName());
        reply.addProperty("methodName", method.getName());
        reply.add("parameterTypes", Json.strings(Lookup.parameterTypes(method)));
        reply.add("receiver", receiver.toJson());
        outcome.isVoid = method.getReturnType() == void.class;
        target = receiver.instance;
        if (receiver.kind == Receiver.Kind.SPRING_BEAN) {
            routeThroughProxy(type);
        }
        Reflect.accessible(method);
    }

    /** A proxy intercepts only what it can override: public methods that are not final, or those of its interfaces. */
    private void routeThroughProxy(Class<?> type) throws ReflectiveOperationException {
        boolean isPublic = Modifier.isPublic(method.getModifiers());
        if (isPublic && !method.getDeclaringClass().isInstance(target)) {
            for (Class<?> implemented : target.getClass().getInterfaces()) {
                for (Method declared : implemented.getMethods()) {
                    if (declared.getName().equals(method.getName()) && !Modifier.isStatic(declared.getModifiers())
                            && Lookup.overrideKey(type, declared).equals(Lookup.overrideKey(type, method))) {
                        method = declared;
                        return;
                    }
                }
            }
        }
        if (!isPublic || Modifier.isFinal(method.getModifiers()) || !method.getDeclaringClass().isInstance(target)) {
            target = Beans.target(target, type);
        }
    }

    private void call(CallRecords records) throws ReflectiveOperationException {
        Call call = Calls.begin(records);
        long start = System.nanoTime();
        try {
            Calls.enter(this, call);
            try {
                outcome.value = invoke();
            } catch (InvocationTargetException thrown) {
                outcome.thrown = thrown.getCause();
            } finally {
                Calls.leave(this);
                // The method may have left this thread interrupted.
                Thread.interrupted();
            }
            awaitResult();
        } finally {
            JsonObject counts = new JsonObject();
            Calls.reply(call).forEach((counter, count) -> counts.addProperty(counter.toString(), count));
            reply.addProperty("durationMillis", (System.nanoTime() - start) / 1000 / 1000.0);
            reply.add("counts", counts);
        }
    }

    /** Before Java 18 reflection calls through native code, and a debugger cannot pop a frame whose caller is native. */
    private Object invoke() throws ReflectiveOperationException {
        Class<?> owner = method.getDeclaringClass();
        if (owner.getClassLoader() == null) {
            return method.invoke(target, arguments.values);
        }
        MethodHandle handle = MethodHandles.lookup().unreflect(method).asFixedArity();
        if (Modifier.isStatic(method.getModifiers())) {
            // An initialiser that fails is not the method throwing.
            Class.forName(owner.getName(), true, owner.getClassLoader());
        } else {
            handle = handle.bindTo(target);
        }
        try {
            return handle.invokeWithArguments(arguments.values);
        } catch (Throwable thrown) {
            throw new InvocationTargetException(thrown);
        }
    }

    private void awaitResult() {
        Object pending = outcome.value;
        if (!(pending instanceof Future || pending instanceof CompletionStage)) {
            return;
        }
        outcome.value = null;
        try {
            Future<?> future = pending instanceof CompletionStage ? toFuture((CompletionStage<?>) pending) : (Future<?>) pending;
            outcome.value = future.get(AWAIT_MINUTES, TimeUnit.MINUTES);
        } catch (ExecutionException failure) {
            outcome.thrown = failure.getCause() == null ? failure : failure.getCause();
        } catch (TimeoutException | InterruptedException | RuntimeException | Error failure) {
            outcome.thrown = failure;
        }
    }

    /** Not every stage can be waited on, or supports {@code toCompletableFuture}. */
    private static Future<?> toFuture(CompletionStage<?> stage) {
        CompletableFuture<Object> future = new CompletableFuture<>();
        stage.whenComplete((value, failure) -> {
            if (failure == null) {
                future.complete(value);
            } else {
                future.completeExceptionally(failure);
            }
        });
        return future;
    }
}
