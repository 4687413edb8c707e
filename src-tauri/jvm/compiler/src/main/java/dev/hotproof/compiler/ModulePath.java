package dev.hotproof.compiler;

import java.io.File;
import java.lang.reflect.InvocationTargetException;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Picks the jars and folders that a module-info.java requires, directly or not. Others must stay off the module path,
 * where a split package or an unusable file name is an error. The module API is newer than this helper's Java 8.
 */
final class ModulePath {
    private static final Pattern COMMENT = Pattern.compile("(?s)/\\*.*?\\*/|//[^\\r\\n]*");
    private static final Pattern REQUIRES = Pattern.compile("\\brequires\\s+(?:(?:static|transitive)\\s+)*([^;]+);");

    private static final class Described {
        File file;
        long modified;
        String name;
        final List<String> requires = new ArrayList<>();
    }

    private final Map<File, Described> jars = new HashMap<>();

    /** Of two candidates with one name, the first is taken. */
    List<File> required(Source descriptor, List<File> candidates) throws ReflectiveOperationException {
        Map<String, Described> byName = new HashMap<>();
        for (File candidate : candidates) {
            Described module = jars.get(candidate);
            if (module == null || module.modified != candidate.lastModified() || candidate.isDirectory()) {
                module = describe(candidate);
                jars.put(candidate, module);
            }
            byName.putIfAbsent(module.name, module);
        }
        Deque<String> wanted = new ArrayDeque<>();
        Matcher directives = REQUIRES.matcher(COMMENT.matcher(descriptor.getCharContent(true)).replaceAll(" "));
        while (directives.find()) {
            wanted.add(directives.group(1).replaceAll("\\s", ""));
        }
        List<File> path = new ArrayList<>();
        while (!wanted.isEmpty()) {
            Described module = byName.remove(wanted.remove());
            if (module != null) {
                path.add(module.file);
                wanted.addAll(module.requires);
            }
        }
        return path;
    }

    /** Its name is null when it is no module. */
    private static Described describe(File file) throws ReflectiveOperationException {
        Described module = new Described();
        module.file = file;
        module.modified = file.lastModified();
        if (!file.isFile() && !new File(file, "module-info.class").isFile()) {
            return module;
        }
        Object paths = new Path[] {file.toPath()};
        Object finder = Class.forName("java.lang.module.ModuleFinder").getMethod("of", Path[].class).invoke(null, paths);
        try {
            for (Object reference : (Set<?>) call(finder, "ModuleFinder", "findAll")) {
                Object descriptor = call(reference, "ModuleReference", "descriptor");
                module.name = (String) call(descriptor, "ModuleDescriptor", "name");
                for (Object requires : (Set<?>) call(descriptor, "ModuleDescriptor", "requires")) {
                    module.requires.add((String) call(requires, "ModuleDescriptor$Requires", "name"));
                }
            }
        } catch (InvocationTargetException noModule) {
            // If it is required, javac says that the module was not found.
        }
        return module;
    }

    private static Object call(Object target, String type, String method) throws ReflectiveOperationException {
        return Class.forName("java.lang.module." + type).getMethod(method).invoke(target);
    }
}
