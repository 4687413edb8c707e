package dev.hotproof.agent.resources;

import dev.hotproof.agent.jvm.Reflect;
import dev.hotproof.boot.Counters;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStreamReader;
import java.lang.ref.Reference;
import java.lang.reflect.Field;
import java.nio.charset.Charset;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Objects;
import java.util.PropertyResourceBundle;
import java.util.ResourceBundle;
import java.util.Set;
import java.util.WeakHashMap;

/** Takes edited bundles out of the JDK's cache, and gives those that the program still holds their new messages. */
final class Bundles {
    /** Every bundle that has left the cache this way, with the name of its file. */
    private final Map<PropertyResourceBundle, String> held = new WeakHashMap<>();

    /** A bundle that is held reads no file again, so it counts when a changed message is asked for. */
    @SuppressWarnings("serial")
    private static final class Messages extends HashMap<String, Object> {
        final transient Copy copy;
        private final transient Set<Object> changed = new HashSet<>();

        Messages(Copy copy, Map<String, Object> now, Map<String, Object> before) {
            super(now);
            this.copy = copy;
            for (Map<String, Object> side : Arrays.asList(now, before)) {
                side.keySet().stream().filter(key -> !Objects.equals(now.get(key), before.get(key))).forEach(changed::add);
            }
        }

        @Override
        public Object get(Object key) {
            if (changed.isEmpty() || changed.contains(key)) {
                Counters.hit(copy.counter);
            }
            return super.get(key);
        }
    }

    static boolean belongsTo(String name, String baseName) {
        String base = baseName.replace('.', '/');
        return name.equals(base + ".properties") || name.startsWith(base + "_");
    }

    synchronized boolean isInUse(String name) {
        try {
            for (Object key : cache().keySet()) {
                if (belongsTo(name, (String) Reflect.field(key, "name"))) {
                    return true;
                }
            }
        } catch (ReflectiveOperationException otherJdk) {
            // Its name may still tell.
        }
        return held.containsValue(name);
    }

    synchronized void refresh(Collection<Copy> copies) throws ReflectiveOperationException, IOException {
        for (Copy copy : copies) {
            if (copy.kind == Kind.MESSAGES) {
                evict(copy.name);
                for (Map.Entry<PropertyResourceBundle, String> bundle : held.entrySet()) {
                    if (bundle.getValue().equals(copy.name)) {
                        renew(bundle.getKey(), copy);
                    }
                }
            }
        }
    }

    /** The whole family goes, since each bundle points to its parent. */
    private void evict(String name) throws ReflectiveOperationException {
        for (Map.Entry<?, ?> entry : cache().entrySet()) {
            if (belongsTo(name, (String) Reflect.field(entry.getKey(), "name"))) {
                Object found = ((Reference<?>) entry.getValue()).get();
                if (found instanceof PropertyResourceBundle) {
                    PropertyResourceBundle bundle = (PropertyResourceBundle) found;
                    ResourceBundle.Control names = ResourceBundle.Control.getControl(ResourceBundle.Control.FORMAT_PROPERTIES);
                    held.put(bundle, names.toResourceName(names.toBundleName(bundle.getBaseBundleName(), bundle.getLocale()), "properties"));
                }
                cache().remove(entry.getKey());
            }
        }
    }

    @SuppressWarnings("unchecked")
    private static void renew(PropertyResourceBundle bundle, Copy copy) throws ReflectiveOperationException, IOException {
        Field lookup = Reflect.accessible(PropertyResourceBundle.class.getDeclaredField("lookup"));
        Map<String, Object> present = (Map<String, Object>) lookup.get(bundle);
        if (present instanceof Messages && ((Messages) present).copy == copy) {
            return;
        }
        Map<String, Object> before = new HashMap<>(present);
        // Whoever loaded it chose the encoding. The right one is that which leaves the most messages as they were.
        Messages best = new Messages(copy, (Map<String, Object>) lookup.get(new PropertyResourceBundle(new ByteArrayInputStream(copy.bytes))), before);
        for (Charset charset : Arrays.asList(StandardCharsets.UTF_8, StandardCharsets.ISO_8859_1, Charset.defaultCharset())) {
            Object decoded = lookup.get(new PropertyResourceBundle(new InputStreamReader(new ByteArrayInputStream(copy.bytes), charset)));
            Messages other = new Messages(copy, (Map<String, Object>) decoded, before);
            best = other.changed.size() < best.changed.size() ? other : best;
        }
        lookup.set(bundle, best);
    }

    private static Map<?, ?> cache() throws ReflectiveOperationException {
        return (Map<?, ?>) Reflect.staticField(ResourceBundle.class, "cacheList");
    }
}
