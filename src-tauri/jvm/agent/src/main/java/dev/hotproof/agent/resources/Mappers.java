package dev.hotproof.agent.resources;

import dev.hotproof.agent.jvm.Reflect;
import dev.hotproof.agent.jvm.Spring;
import dev.hotproof.agent.jvm.WeakIdentityMap;
import dev.hotproof.boot.Counters;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.WeakHashMap;
import java.util.function.Consumer;

/** Keeps every MyBatis configuration up to date with the edited mappers, and counts the statements that run. */
final class Mappers {
    /** What each configuration has been given, by name. */
    private final Map<Object, Map<String, Copy>> applied = new WeakHashMap<>();
    private final WeakIdentityMap<List<Integer>> counters = new WeakIdentityMap<>();

    /** Gives the mapper to each configuration that is known by now. Throws when one refuses it, or none has it. */
    synchronized void apply(Copy copy, Spring spring, ClassLoader loader) throws ReflectiveOperationException {
        findBeans(spring, loader);
        boolean taken = applied.isEmpty();
        for (Object configuration : new ArrayList<>(applied.keySet())) {
            taken |= apply(copy, configuration);
        }
        if (!taken) {
            throw new IllegalStateException("MyBatis did not load it at start-up");
        }
    }

    /** Runs before each look-up of a statement, and so waits while a mapper is half replaced. */
    synchronized void catchUp(Object configuration, Collection<Copy> copies, Consumer<Copy> refused) {
        Map<String, Copy> given = applied.computeIfAbsent(configuration, key -> new HashMap<>());
        for (Copy copy : copies) {
            try {
                if (copy.kind == Kind.MAPPER && given.get(copy.name) != copy) {
                    apply(copy, configuration);
                }
            } catch (ReflectiveOperationException | RuntimeException broken) {
                refused.accept(copy);
            }
        }
    }

    void count(Object statement) {
        List<Integer> hit = counters.get(statement);
        if (hit != null) {
            hit.forEach(Counters::hit);
        }
    }

    private boolean apply(Copy copy, Object configuration) throws ReflectiveOperationException {
        Map<String, Copy> given = applied.get(configuration);
        // First, because parsing looks statements up.
        Copy before = given.put(copy.name, copy);
        MapperReload reload = new MapperReload(configuration, copy);
        try {
            if (reload.applies()) {
                reload.run().forEach(counters::putIfAbsent);
            }
        } catch (ReflectiveOperationException | RuntimeException refused) {
            given.put(copy.name, before);
            throw refused;
        }
        return reload.applies();
    }

    private void findBeans(Spring spring, ClassLoader loader) throws ReflectiveOperationException {
        for (Object context : spring.contexts()) {
            Class<?> factory = Class.forName("org.apache.ibatis.session.SqlSessionFactory", false, loader);
            Object beans = Reflect.call(context, "getBeanFactory");
            Object names = beans.getClass().getMethod("getBeanNamesForType", Class.class, boolean.class, boolean.class).invoke(beans, factory, false, false);
            for (String name : (String[]) names) {
                applied.putIfAbsent(Reflect.call(Reflect.call(beans, "getBean", String.class, name), "getConfiguration"), new HashMap<>());
            }
        }
    }
}
