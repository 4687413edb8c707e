package dev.hotproof.compiler;

import java.util.Collections;
import java.util.HashMap;
import java.util.Map;

/** The class files that a compile finds in memory. They are kept by package, which is how javac asks for them. */
final class ProjectClasses {
    private final Map<String, Map<String, byte[]>> packages = new HashMap<>();

    void put(String className, byte[] bytes) {
        packages.computeIfAbsent(StaleClasses.packageOf(className), unseen -> new HashMap<>()).put(className, bytes);
    }

    void remove(String className) {
        packages.computeIfPresent(StaleClasses.packageOf(className), (name, classes) -> {
            classes.remove(className);
            return classes.isEmpty() ? null : classes;
        });
    }

    /** Null for any other class. */
    byte[] get(String className) {
        return in(StaleClasses.packageOf(className)).get(className);
    }

    Map<String, byte[]> in(String packageName) {
        return packages.getOrDefault(packageName, Collections.emptyMap());
    }
}
