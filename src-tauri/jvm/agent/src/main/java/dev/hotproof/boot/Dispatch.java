package dev.hotproof.boot;

import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;

/** Chooses among the methods that classes have and those that swaps added to them, as the JVM would if it had all. */
public final class Dispatch {
    /** One class's added methods, by name and descriptor. */
    private static final class Table {
        volatile Map<String, MethodHandle> live = Collections.emptyMap();
        /** Those since removed too, which an old frame or a stored lambda may still call. */
        volatile Map<String, MethodHandle> ever = Collections.emptyMap();
    }

    private static final class Choice {
        final int version;
        final MethodHandle target;

        Choice(int version, MethodHandle target) {
            this.version = version;
            this.target = target;
        }
    }

    private static final ClassValue<Table> TABLES = new ClassValue<Table>() {
        @Override
        protected Table computeValue(Class<?> type) {
            return new Table();
        }
    };
    private static final AtomicInteger VERSION = new AtomicInteger();
    private static final ThreadLocal<Object> PASSING = new ThreadLocal<>();
    /** How Spring's and Hibernate's subclass proxies give up their targets. A proxy's own fields are empty. */
    private static final String[][] PROXIES = {{"getTargetSource", "getTarget"}, {"getHibernateLazyInitializer", "getImplementation"}};

    private final String name;
    private final MethodType type;
    private final String key;
    private final Class<?> overridden;
    private final ClassValue<Choice> choices = new ClassValue<Choice>() {
        @Override
        protected Choice computeValue(Class<?> receiver) {
            int version = VERSION.get();
            try {
                MethodHandle target = overridden == null ? select(receiver) : addedOverride(receiver);
                return new Choice(version, target == null ? null : target.asFixedArity().asType(type));
            } catch (ReflectiveOperationException failure) {
                throw new LinkageError(receiver.getName() + "." + key + " cannot be reached", failure);
            }
        }
    };

    /** {@code type} starts with the receiver. {@code overridden} is the class whose method asks for its overrider, or null. */
    Dispatch(String name, MethodType type, Class<?> overridden) {
        this.name = name;
        this.type = type;
        this.key = name + type.dropParameterTypes(0, 1).toMethodDescriptorString();
        this.overridden = overridden;
    }

    /** Sets a class's added methods, and returns those that it had. */
    public static Map<String, MethodHandle> publish(Links.Powers proof, Class<?> host, Map<String, MethodHandle> methods) {
        if (proof != Links.powers()) {
            throw new IllegalArgumentException("Only the agent adds methods.");
        }
        Table table = TABLES.get(host);
        Map<String, MethodHandle> had = table.live;
        Map<String, MethodHandle> ever = new HashMap<>(table.ever);
        ever.putAll(methods);
        table.ever = ever;
        table.live = new HashMap<>(methods);
        VERSION.incrementAndGet();
        return had;
    }

    /** The next method that looks for its overrider on this thread was called through {@code super}. */
    static void pass(Object receiver) {
        PASSING.set(receiver);
    }

    MethodHandle overrider(Object receiver) {
        Object passing = PASSING.get();
        if (passing != null) {
            PASSING.set(null);
        }
        return passing == receiver ? null : choose(receiver);
    }

    MethodHandle choose(Object receiver) {
        Choice choice = choices.get(receiver.getClass());
        while (choice.version != VERSION.get()) {
            choices.remove(receiver.getClass());
            choice = choices.get(receiver.getClass());
        }
        return choice.target;
    }

    /** A real override on the way up has run already, or was passed by, and so were the added ones beneath it. */
    private MethodHandle addedOverride(Class<?> receiver) {
        MethodHandle found = null;
        for (Class<?> level = receiver; level != null && level != overridden; level = level.getSuperclass()) {
            found = declared(level) != null ? null : found != null ? found : TABLES.get(level).live.get(key);
        }
        return found;
    }

    private MethodHandle select(Class<?> receiver) throws ReflectiveOperationException {
        List<Class<?>> order = precedence(receiver);
        for (Class<?> level : order) {
            MethodHandle added = TABLES.get(level).live.get(key);
            if (added != null) {
                return level.isInterface() ? added : pastProxy(receiver, added);
            }
            Method real = declared(level);
            if (real != null && !Modifier.isAbstract(real.getModifiers())) {
                return MethodHandles.lookup().unreflect(Links.powers().open(real));
            }
        }
        for (Class<?> level : order) {
            MethodHandle removed = TABLES.get(level).ever.get(key);
            if (removed != null) {
                return pastProxy(receiver, removed);
            }
        }
        throw new AbstractMethodError(receiver.getName() + "." + key);
    }

    private MethodHandle pastProxy(Class<?> receiver, MethodHandle added) throws ReflectiveOperationException {
        for (String[] steps : PROXIES) {
            for (Class<?> implemented : receiver.getInterfaces()) {
                Method first = Arrays.stream(implemented.getMethods()).filter(it -> it.getName().equals(steps[0])).findAny().orElse(null);
                if (first != null && (receiver.getName().contains("$$") || receiver.getName().contains("$HibernateProxy"))) {
                    MethodHandle unwrap = MethodHandles.filterReturnValue(MethodHandles.lookup().unreflect(first),
                            MethodHandles.lookup().unreflect(first.getReturnType().getMethod(steps[1])));
                    MethodHandle again = Links.virtual(null, name, type).getTarget();
                    return MethodHandles.filterArguments(again, 0, unwrap.asType(MethodType.methodType(type.parameterType(0), type.parameterType(0))));
                }
            }
        }
        return added;
    }

    /** The class and its superclasses, and then their interfaces, each before those that it extends. */
    private static List<Class<?>> precedence(Class<?> receiver) {
        List<Class<?>> order = new ArrayList<>();
        for (Class<?> level = receiver; level != null; level = level.getSuperclass()) {
            order.add(level);
        }
        for (Class<?> level : new ArrayList<>(order)) {
            addInterfaces(level, order);
        }
        return order;
    }

    private static void addInterfaces(Class<?> level, List<Class<?>> order) {
        for (Class<?> implemented : level.getInterfaces()) {
            order.remove(implemented);
            order.add(implemented);
            addInterfaces(implemented, order);
        }
    }

    private Method declared(Class<?> level) {
        for (Method method : level.getDeclaredMethods()) {
            if (method.getName().equals(name) && (method.getModifiers() & (Modifier.STATIC | Modifier.PRIVATE)) == 0
                    && key.equals(name + MethodType.methodType(method.getReturnType(), method.getParameterTypes()).toMethodDescriptorString())) {
                return method;
            }
        }
        return null;
    }
}
