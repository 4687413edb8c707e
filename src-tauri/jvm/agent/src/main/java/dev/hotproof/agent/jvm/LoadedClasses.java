package dev.hotproof.agent.jvm;

import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Finds the classes that are loaded, without loading any. */
public final class LoadedClasses {
    /** Marks a loader whose classes exist only to be verified, and never run. */
    public interface Scratch {}

    private LoadedClasses() {}

    /** Leaves out those of a loader that a restart has replaced. */
    public static List<Class<?>> all() {
        return Listing.fresh().where(type -> true);
    }

    public static List<Class<?>> named(String name) {
        return named(Collections.singleton(name), null).get(name);
    }

    /** Every copy of each class. The copy that {@code preferred} would use comes first. */
    public static Map<String, List<Class<?>>> named(Collection<String> names, ClassLoader preferred) {
        Map<String, List<Class<?>>> copies = new HashMap<>();
        for (String name : names) {
            copies.put(name, new ArrayList<>());
        }
        for (Class<?> type : Listing.recent().where(loaded -> copies.containsKey(loaded.getName()))) {
            if (!Restarts.isShadowed(type)) {
                copies.get(type.getName()).add(type);
            }
        }
        for (List<Class<?>> found : copies.values()) {
            found.sort(Comparator.comparingInt(type -> distance(preferred, type.getClassLoader())));
        }
        return copies;
    }

    private static int distance(ClassLoader from, ClassLoader to) {
        if (from == to) {
            return 0;
        }
        return Application.delegatesTo(from, to) ? 1 : 2;
    }
}
