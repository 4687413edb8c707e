package dev.hotproof.agent.resources;

import dev.hotproof.agent.jvm.Reflect;
import java.io.ByteArrayInputStream;
import java.io.InputStream;
import java.lang.reflect.Field;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.Collections;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Predicate;

/** Replaces what one mapper file put into one MyBatis configuration: all of it, or nothing. */
final class MapperReload {
    private static final List<String> TABLES = Arrays.asList("mappedStatements", "resultMaps", "parameterMaps", "keyGenerators", "sqlFragments", "caches");
    /** MyBatis parks here what refers to something unknown, and then fails every statement until that is resolved. */
    private static final List<String> PENDING = Arrays.asList("incompleteStatements", "incompleteResultMaps", "incompleteCacheRefs");
    private static final String STATEMENT = "org.apache.ibatis.mapping.MappedStatement";

    private final Object configuration;
    private final Copy copy;
    private final String prefix;
    /** The configuration's name for the file, such as {@code URL [jar:…]}; null when it has not loaded it. */
    private final String resource;

    MapperReload(Object configuration, Copy copy) throws ReflectiveOperationException {
        this.configuration = configuration;
        this.copy = copy;
        prefix = copy.mapper.namespace + ".";
        resource = Arrays.stream(loadedResources().toArray()).map(String::valueOf).filter(this::namesFile).findFirst().orElse(null);
    }

    boolean applies() {
        return resource != null;
    }

    private boolean namesFile(String description) {
        String path = description.replace('\\', '/').replace("%20", " ").replaceFirst("]$", "");
        return path.equals(copy.name) || path.endsWith("/" + copy.name) || path.endsWith("[" + copy.name);
    }

    /** Returns the new statements, each with the counters that running it hits. */
    Map<Object, List<Integer>> run() throws ReflectiveOperationException {
        Map<String, Object> before = statements();
        Map<String, Map<String, Object>> tables = new HashMap<>();
        Map<String, List<Object>> pending = new HashMap<>();
        for (String name : TABLES) {
            tables.put(name, new HashMap<>(table(name)));
        }
        for (String name : PENDING) {
            pending.put(name, new ArrayList<>((Collection<?>) Reflect.field(configuration, name)));
        }
        boolean done = false;
        try {
            forget(before.keySet());
            parse(pending);
            done = true;
        } finally {
            for (String name : done ? Collections.<String>emptyList() : TABLES) {
                table(name).keySet().retainAll(tables.get(name).keySet());
                table(name).putAll(tables.get(name));
            }
            for (String name : done ? Collections.<String>emptyList() : PENDING) {
                ((Collection<?>) Reflect.field(configuration, name)).retainAll(pending.get(name));
            }
            loadedResources().add(resource);
        }
        for (Object statement : before.values()) {
            Object results = Reflect.call(statement, "getCache");
            if (results != null) {
                Reflect.call(results, "clear");
            }
        }
        return counters(before, statements());
    }

    private void forget(Set<String> statements) throws ReflectiveOperationException {
        remove("mappedStatements", statements::contains);
        remove("keyGenerators", statements::contains);
        remove("sqlFragments", id -> id.startsWith(prefix));
        remove("parameterMaps", id -> id.startsWith(prefix));
        // The mapper's interface may have added result maps and a cache to the same namespace.
        remove("resultMaps", id -> id.startsWith(prefix)
                && (id.startsWith(prefix + "mapper_resultMap[") || copy.mapper.has("resultMap " + id.substring(prefix.length()))));
        remove("caches", id -> id.equals(copy.mapper.namespace) && copy.mapper.has("cache "));
        loadedResources().remove(resource);
    }

    /** Each entry is there under its short name too. */
    private void remove(String name, Predicate<String> ids) throws ReflectiveOperationException {
        Map<String, Object> table = table(name);
        Set<Object> gone = Collections.newSetFromMap(new IdentityHashMap<>());
        table.entrySet().stream().filter(entry -> ids.test(entry.getKey())).forEach(entry -> gone.add(entry.getValue()));
        table.entrySet().removeIf(entry -> gone.contains(entry.getValue()));
    }

    private void parse(Map<String, List<Object>> pending) throws ReflectiveOperationException {
        ClassLoader loader = configuration.getClass().getClassLoader();
        Object builder = Class.forName("org.apache.ibatis.builder.xml.XMLMapperBuilder", true, loader)
                .getConstructor(InputStream.class, Class.forName(Cache.MYBATIS.path.replace('/', '.'), false, loader), String.class, Map.class)
                .newInstance(new ByteArrayInputStream(copy.bytes), configuration, resource, table("sqlFragments"));
        Reflect.call(builder, "parse");
        for (String name : PENDING) {
            if (!pending.get(name).containsAll((Collection<?>) Reflect.field(configuration, name))) {
                throw new IllegalStateException("it refers to a result map, SQL fragment or cache that does not exist");
            }
        }
    }

    private Map<Object, List<Integer>> counters(Map<String, Object> before, Map<String, Object> after) throws ReflectiveOperationException {
        // With the old file gone, what MyBatis made of it still tells which statements have changed.
        Integer whole = copy.mapper.counters.get(MapperFile.WHOLE);
        List<String> changed = new ArrayList<>();
        for (String id : whole == null ? Collections.<String>emptySet() : after.keySet()) {
            if (!fingerprint(before.get(id)).equals(fingerprint(after.get(id)))) {
                changed.add(id);
            }
        }
        if (!changed.isEmpty() && changed.size() <= copy.mapper.spareCounters) {
            copy.mapper.counters.remove(MapperFile.WHOLE);
            copy.mapper.found = new ArrayList<>();
            for (String id : new TreeSet<>(changed)) {
                copy.mapper.counters.put(id.substring(prefix.length()), whole + copy.mapper.found.size());
                copy.mapper.found.add(id.substring(prefix.length()));
            }
            changed.clear();
        }
        // Where none of its own statements has changed, a part that only other mappers use may have.
        boolean anyCounts = changed.isEmpty() && copy.mapper.found == null && !copy.mapper.isDependent && !copy.mapper.sharesParts();
        Map<Object, List<Integer>> counters = new IdentityHashMap<>();
        after.forEach((id, statement) -> {
            List<Integer> hit = copy.mapper.countersOf(id.substring(prefix.length()));
            if (whole != null && (anyCounts || changed.contains(id))) {
                hit.add(whole);
            }
            counters.put(statement, hit);
        });
        return counters;
    }

    private static String fingerprint(Object statement) throws ReflectiveOperationException {
        StringBuilder text = new StringBuilder();
        describe(statement, text, Collections.newSetFromMap(new IdentityHashMap<>()));
        return text.toString();
    }

    private static void describe(Object value, StringBuilder text, Set<Object> seen) throws ReflectiveOperationException {
        if (value instanceof String || value instanceof Number || value instanceof Boolean || value instanceof Enum || value instanceof Class) {
            text.append(value).append(';');
        } else if (value instanceof List) {
            for (Object item : (List<?>) value) {
                describe(item, text, seen);
            }
        } else if (value != null && value.getClass().getName().matches("org\\.apache\\.ibatis\\.(mapping|scripting|builder)\\..*") && seen.add(value)) {
            for (Field field : Reflect.instanceFields(value.getClass())) {
                describe(Reflect.accessible(field).get(value), text, seen);
            }
        }
    }

    /** Those of this file, by their full id. */
    private Map<String, Object> statements() throws ReflectiveOperationException {
        Map<String, Object> found = new HashMap<>();
        for (Map.Entry<String, Object> entry : table("mappedStatements").entrySet()) {
            Object statement = entry.getValue();
            if (entry.getKey().startsWith(prefix) && statement.getClass().getName().equals(STATEMENT)
                    && resource.equals(Reflect.call(statement, "getResource"))) {
                found.put(entry.getKey(), statement);
            }
        }
        return found;
    }

    @SuppressWarnings("unchecked")
    private Map<String, Object> table(String name) throws ReflectiveOperationException {
        return (Map<String, Object>) Reflect.field(configuration, name);
    }

    @SuppressWarnings("unchecked")
    private Set<String> loadedResources() throws ReflectiveOperationException {
        return (Set<String>) Reflect.field(configuration, "loadedResources");
    }
}
