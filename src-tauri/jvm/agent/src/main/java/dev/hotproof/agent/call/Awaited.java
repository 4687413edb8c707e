package dev.hotproof.agent.call;

import dev.hotproof.agent.jvm.Reflect;
import dev.hotproof.agent.values.StandIn;
import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;

/** A result that comes later: a future's value, or what a publisher emits. */
final class Awaited {
    private static final int AWAIT_MINUTES = 60;
    private static final int MOST_ITEMS = 1000;
    private static final List<String> PUBLISHERS = Arrays.asList("org.reactivestreams.Publisher", "java.util.concurrent.Flow$Publisher");
    private static final String SINGLE = "reactor\\.core\\.publisher\\.Mono|io\\.reactivex\\.(rxjava3\\.core\\.)?(Single|Maybe|Completable)";
    private static final String RX = "io\\.reactivex\\.(rxjava3\\.core\\.)?(Single|Maybe|Completable|Observable)";
    private static final String UNI = "io.smallrye.mutiny.Uni";

    private final CompletableFuture<Object> end = new CompletableFuture<>();
    private final List<Object> items = new ArrayList<>();
    private Future<?> future = end;
    private boolean isStream;
    private volatile Object subscription;
    private volatile boolean isCut;

    private Awaited() {}

    static boolean isReactive(Class<?> type) {
        return Reflect.hierarchy(type).stream().map(Class::getName).anyMatch(it -> PUBLISHERS.contains(it) || it.matches(RX) || it.equals(UNI));
    }

    /** Null for any other value. A publisher does its work once it is subscribed to, so this belongs inside the call. */
    static Awaited start(Object value) throws ReflectiveOperationException {
        Awaited awaited = new Awaited();
        if (value instanceof CompletionStage) {
            // Not every stage can be waited on, or supports toCompletableFuture.
            ((CompletionStage<?>) value).whenComplete(awaited::complete);
        } else if (value instanceof Future) {
            awaited.future = (Future<?>) value;
        } else if (value == null || !isReactive(value.getClass())) {
            return null;
        } else if (Reflect.isA(value.getClass(), UNI)) {
            return start(Reflect.call(value, "subscribeAsCompletionStage"));
        } else {
            awaited.isStream = !is(value, SINGLE);
            awaited.subscribe(is(value, RX) ? flowable(value) : value);
        }
        return awaited;
    }

    private static boolean is(Object value, String typePattern) {
        return Reflect.hierarchy(value.getClass()).stream().anyMatch(type -> type.getName().matches(typePattern));
    }

    private static Object flowable(Object source) throws ReflectiveOperationException {
        Method convert = Reflect.accessible(named(source.getClass(), "toFlowable"));
        return convert.getParameterCount() == 0
                ? convert.invoke(source) : convert.invoke(source, convert.getParameterTypes()[0].getField("BUFFER").get(null));
    }

    private static Method named(Class<?> type, String name) {
        return Arrays.stream(type.getMethods()).filter(method -> method.getName().equals(name)).findFirst().get();
    }

    private void subscribe(Object publisher) throws ReflectiveOperationException {
        Class<?> type = Reflect.hierarchy(publisher.getClass()).stream().filter(it -> PUBLISHERS.contains(it.getName())).findFirst().get();
        Method subscribe = named(type, "subscribe");
        subscribe.invoke(publisher, new StandIn("Hotproof's subscriber")
                .run("onSubscribe", arguments -> {
                    subscription = arguments[0];
                    Reflect.call(subscription, "request", long.class, MOST_ITEMS + 1L);
                })
                .run("onNext", arguments -> take(arguments[0]))
                .run("onError", arguments -> complete(null, (Throwable) arguments[0]))
                .run("onComplete", arguments -> complete(null, null))
                .as(subscribe.getParameterTypes()[0]));
    }

    private void take(Object item) {
        synchronized (items) {
            if (items.size() < MOST_ITEMS) {
                items.add(item);
                return;
            }
        }
        isCut = true;
        cancel();
    }

    private void complete(Object value, Throwable failure) {
        if (failure == null) {
            end.complete(value);
        } else {
            end.completeExceptionally(failure);
        }
    }

    private void cancel() {
        try {
            if (subscription != null) {
                Reflect.call(subscription, "cancel");
            }
        } catch (ReflectiveOperationException alreadyBroken) {
            // It is asked for no more items either way.
        }
        end.complete(null);
    }

    void into(Outcome outcome) {
        outcome.value = null;
        try {
            outcome.value = future.get(AWAIT_MINUTES, TimeUnit.MINUTES);
        } catch (ExecutionException failure) {
            outcome.thrown = failure.getCause() == null ? failure : failure.getCause();
        } catch (TimeoutException | InterruptedException | RuntimeException | Error failure) {
            cancel();
            isCut = isStream;
            outcome.thrown = isStream ? null : failure;
        }
        List<Object> emitted;
        synchronized (items) {
            emitted = new ArrayList<>(items);
        }
        if (outcome.thrown == null && (isStream || !emitted.isEmpty())) {
            outcome.value = isStream ? emitted : emitted.get(0);
        }
        if (isCut) {
            outcome.notes.add("The stream had not ended, and was cancelled after " + emitted.size() + " items.");
        } else if (outcome.thrown != null && !emitted.isEmpty()) {
            outcome.notes.add("The stream failed after " + emitted.size() + " items.");
        }
    }
}
