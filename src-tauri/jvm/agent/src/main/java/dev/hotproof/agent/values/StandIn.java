package dev.hotproof.agent.values;

import java.lang.reflect.Array;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.util.Collection;
import java.util.Collections;
import java.util.Enumeration;
import java.util.HashMap;
import java.util.Map;
import java.util.function.Supplier;

/**
 * Implements an interface of the application's libraries, which the agent cannot link against, by the names of its
 * methods. One with no answer does nothing, and returns an empty collection, zero or null.
 */
public final class StandIn implements InvocationHandler {
    /** What a method returns. */
    public interface Answer {
        Object to(Object[] arguments) throws Exception;
    }

    /** What a void method does. */
    public interface Action {
        void run(Object[] arguments) throws Exception;
    }

    /** What a method returns, where that needs the library's own type. */
    interface TypedAnswer {
        Object to(Class<?> returnType) throws Exception;
    }

    private interface Handler {
        Object handle(Method method, Object[] arguments) throws Exception;
    }

    private final String description;
    private final Map<String, Handler> handlers = new HashMap<>();
    private Supplier<Object> state;

    public StandIn(String description) {
        this.description = description;
        state = () -> description;
    }

    /** {@code names} are separated by spaces. */
    public StandIn on(String names, Answer answer) {
        return handle(names, (method, arguments) -> answer.to(arguments));
    }

    public StandIn run(String names, Action action) {
        return on(names, arguments -> {
            action.run(arguments);
            return null;
        });
    }

    StandIn gives(String names, Object value) {
        return on(names, arguments -> value);
    }

    StandIn makes(String names, TypedAnswer answer) {
        return handle(names, (method, arguments) -> answer.to(method.getReturnType()));
    }

    /** What a reply shows in its place. */
    StandIn showing(Supplier<Object> shown) {
        state = shown;
        return this;
    }

    private StandIn handle(String names, Handler handler) {
        for (String name : names.split(" ")) {
            handlers.put(name, handler);
        }
        return this;
    }

    public Object as(Class<?> type) {
        return Proxy.newProxyInstance(type.getClassLoader(), new Class<?>[] {type}, this);
    }

    /** The state of a stand-in. Any other value comes back as it is. */
    static Object shown(Object value) {
        Object handler = value != null && Proxy.isProxyClass(value.getClass()) ? Proxy.getInvocationHandler(value) : null;
        return handler instanceof StandIn ? ((StandIn) handler).state.get() : value;
    }

    @Override
    public Object invoke(Object proxy, Method method, Object[] arguments) throws Exception {
        Handler handler = handlers.get(method.getName());
        Class<?> type = method.getReturnType();
        if (handler != null) {
            return handler.handle(method, arguments == null ? new Object[0] : arguments);
        } else if (method.getDeclaringClass() == Object.class) {
            return type == String.class ? description : type == int.class ? (Object) System.identityHashCode(proxy) : proxy == arguments[0];
        } else if (type == Enumeration.class) {
            return Collections.emptyEnumeration();
        } else if (type == Map.class) {
            return Collections.emptyMap();
        } else if (type == Collection.class) {
            return Collections.emptyList();
        }
        return type == void.class ? null : Array.get(Array.newInstance(type, 1), 0);
    }
}
