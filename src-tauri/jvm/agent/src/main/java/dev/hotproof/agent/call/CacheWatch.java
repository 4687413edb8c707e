package dev.hotproof.agent.call;

import com.google.gson.JsonObject;
import dev.hotproof.agent.channel.Json;
import dev.hotproof.agent.jvm.Reflect;
import dev.hotproof.agent.values.Text;
import dev.hotproof.boot.Caches;
import dev.hotproof.boot.Call;
import dev.hotproof.boot.Calls;
import java.lang.reflect.Method;
import java.util.Collection;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.ConcurrentHashMap;

/** Sees which cached methods of one call return without running, and clears their caches first if asked to. */
public final class CacheWatch {
    private static final int MOST_WATCHED = 10_000;
    private static final Map<Call, CacheWatch> WATCHES = new ConcurrentHashMap<>();

    static {
        Caches.listener = CacheWatch::hear;
    }

    /** One call of a cached method whose body has not been entered. */
    private static final class Interception {
        final Set<String> caches = new LinkedHashSet<>();
        boolean isTheCall;
        boolean returned;
    }

    private final Call call;
    private final Object receiver;
    private final String methodName;
    private final boolean evicts;
    private final Map<Object, Interception> byInvoker = new IdentityHashMap<>();
    private final ThreadLocal<Interception> latest = new ThreadLocal<>();
    private final Set<Object> cleared = Collections.newSetFromMap(new IdentityHashMap<>());
    private final Set<String> evicted = new TreeSet<>();
    private final Set<String> failures = new TreeSet<>();
    private boolean anyIntercepted;

    /** {@code receiver} is the object behind the proxy that is called, or null when no proxy is. */
    public CacheWatch(Call call, Object receiver, String methodName, boolean evicts) {
        this.call = call;
        this.receiver = receiver;
        this.methodName = methodName;
        this.evicts = evicts;
        WATCHES.put(call, this);
    }

    private static void hear(int event, Object first, Object second, Object third) throws ReflectiveOperationException {
        // An asynchronous cache has the method run on a thread of its own.
        if (event == Caches.INVOKED) {
            WATCHES.values().forEach(watch -> watch.invoked(first));
            return;
        }
        Call current = Calls.current();
        CacheWatch watch = current == null ? null : WATCHES.get(current);
        if (watch == null) {
            return;
        } else if (event == Caches.INTERCEPTED) {
            watch.intercepted(first, second, (Method) third);
        } else if (event == Caches.RETURNED) {
            watch.returned(first);
        } else if (Reflect.call(second, "getOperation").getClass().getSimpleName().equals("CacheableOperation")) {
            watch.reads((Collection<?>) first);
        }
    }

    private synchronized void intercepted(Object invoker, Object target, Method method) {
        Interception interception = new Interception();
        interception.isTheCall = !anyIntercepted && target == receiver && method.getName().equals(methodName);
        anyIntercepted = true;
        latest.set(interception);
        if (byInvoker.size() < MOST_WATCHED) {
            byInvoker.put(invoker, interception);
        }
    }

    private synchronized void invoked(Object invoker) {
        byInvoker.remove(invoker);
    }

    private synchronized void returned(Object invoker) {
        Interception interception = byInvoker.get(invoker);
        if (interception != null) {
            interception.returned = true;
        }
    }

    private void reads(Collection<?> caches) throws ReflectiveOperationException {
        // A cache may be the application's own code.
        Calls.enter(this, null);
        try {
            for (Object cache : caches) {
                String name = (String) Reflect.call(cache, "getName");
                boolean isFirstRead;
                synchronized (this) {
                    latest.get().caches.add(name);
                    isFirstRead = evicts && cleared.add(cache);
                }
                if (isFirstRead) {
                    clear(cache, name);
                }
            }
        } finally {
            Calls.leave(this);
        }
    }

    private void clear(Object cache, String name) {
        try {
            try {
                // Unlike clear, this does not wait for a commit. It came with Spring 5.2.
                Reflect.call(cache, "invalidate");
            } catch (NoSuchMethodException older) {
                Reflect.call(cache, "clear");
            }
            synchronized (this) {
                evicted.add(name);
            }
        } catch (ReflectiveOperationException failure) {
            synchronized (this) {
                failures.add("The cache " + name + " could not be cleared: " + Text.summary(Reflect.cause(failure)));
            }
        }
    }

    /** Null when no cache answered or was cleared. */
    public synchronized JsonObject end(List<String> notes) {
        WATCHES.remove(call);
        notes.addAll(failures);
        Set<String> hits = new TreeSet<>();
        boolean served = false;
        for (Interception interception : byInvoker.values()) {
            if (interception.returned && !interception.caches.isEmpty()) {
                hits.addAll(interception.caches);
                served |= interception.isTheCall;
            }
        }
        JsonObject use = Json.object("hits", Json.strings(hits));
        use.add("evicted", Json.strings(evicted));
        use.addProperty("servedFromCache", served);
        return hits.isEmpty() && evicted.isEmpty() ? null : use;
    }
}
