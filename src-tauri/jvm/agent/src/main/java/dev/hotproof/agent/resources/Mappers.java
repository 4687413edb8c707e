package dev.hotproof.agent.resources;

import dev.hotproof.agent.jvm.Reflect;
import dev.hotproof.agent.jvm.Spring;
import dev.hotproof.agent.jvm.WeakIdentityMap;
import dev.hotproof.boot.Counters;
import java.util.ArrayList;
import java.util.Arrays;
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
    /** How many files each had loaded when it last caught up. */
    private final Map<Object, Integer> loaded = new WeakHashMap<>();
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
    synchronized void catchUp(Object configuration, Collection<Copy> copies, Consumer<Copy> refused) throws ReflectiveOperationException {
        Map<String, Copy> given = applied.computeIfAbsent(configuration, key -> new HashMap<>());
        // A configuration that is still being built may load a mapper after it was first seen.
        Integer files = ((Collection<?>) Reflect.field(configuration, "loadedResources")).size();
        boolean hasGrown = !files.equals(loaded.get(configuration));
        List<Copy> due = new ArrayList<>(copies);
        due.removeIf(copy -> copy.kind != Kind.MAPPER
                || given.get(copy.name) == copy && (!hasGrown || copy.mapper.takers.contains(configuration)));
        if (due.isEmpty() || isParsing()) {
            return;
        }
        loaded.put(configuration, files);
        for (Copy copy : due) {
            try {
                apply(copy, configuration);
            } catch (ReflectiveOperationException | RuntimeException broken) {
                refused.accept(copy);
            }
        }
    }

    /** MyBatis looks statements up while it parses, when what a mapper refers to may be yet to come. */
    private static boolean isParsing() {
        return Arrays.stream(new Throwable().getStackTrace())
                .anyMatch(frame -> frame.getClassName().matches("org\\.apache\\.ibatis\\.builder\\..*|com\\.baomidou\\..*Builder"));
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
                copy.mapper.takers.add(configuration);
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
