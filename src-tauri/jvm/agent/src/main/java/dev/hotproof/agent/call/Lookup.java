package dev.hotproof.agent.call;

import dev.hotproof.agent.channel.Refusal;
import dev.hotproof.agent.jvm.Application;
import dev.hotproof.agent.jvm.LoadedClasses;
import dev.hotproof.agent.jvm.Reflect;
import dev.hotproof.agent.structure.Written;
import dev.hotproof.agent.values.Types;
import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** Finds the class and method that a caller names. Where that fails or is ambiguous, it says what there is. */
final class Lookup {
    private static final int MOST_OPTIONS = 10;

    private Lookup() {}

    /** Accepts a nested class as {@code a.Outer.Inner} too, and a class that only some other loader has. */
    static Class<?> type(String name, ClassLoader loader) {
        for (String binary = name; ; binary = binary.replaceFirst("\\.([^.]*)$", "\\$$1")) {
            try {
                return Class.forName(binary, false, loader);
            } catch (ClassNotFoundException | NoClassDefFoundError notHere) {
                List<Class<?>> copies = LoadedClasses.named(binary);
                if (copies.size() == 1) {
                    return copies.get(0);
                } else if (copies.size() > 1) {
                    throw Refusal.invalid("Several class loaders define " + binary + ". Choose one with classLoaderIdentity.",
                            copies.stream().map(copy -> Application.identity(copy.getClassLoader())).collect(Collectors.toList()));
                } else if (notHere instanceof NoClassDefFoundError) {
                    throw Refusal.invalid(name + " cannot be loaded: " + notHere + ".", nearClasses(name));
                } else if (!binary.contains(".")) {
                    throw Refusal.invalid("This JVM has no class " + name + ". Give its fully qualified name.", nearClasses(name));
                }
            }
        }
    }

    /** Without parameter types, only the number of arguments may choose among overloads. */
    static Method method(Class<?> type, String name, List<String> parameterTypes, int argumentCount) {
        Collection<Method> all = methods(type).values();
        List<Method> named = all.stream().filter(method -> method.getName().equals(name)).collect(Collectors.toList());
        if (named.isEmpty()) {
            throw Refusal.invalid(type.getName() + " has no method " + name + ".", nearest(name, all.stream()
                    .filter(method -> method.getDeclaringClass() != Object.class).map(Method::getName).collect(Collectors.toList())));
        }
        List<Method> fitting = new ArrayList<>(named);
        if (parameterTypes != null) {
            fitting.removeIf(method -> !takes(type, method, parameterTypes));
        } else if (named.size() > 1) {
            fitting.removeIf(method -> method.getParameterCount() != argumentCount);
        }
        if (fitting.size() == 1) {
            return fitting.get(0);
        }
        String problem = parameterTypes != null && fitting.isEmpty()
                ? " does not take (" + String.join(", ", parameterTypes) + ")." : " is overloaded.";
        throw Refusal.invalid(type.getName() + "." + name + problem + " Choose one with parameterTypes.",
                named.stream().map(Lookup::signature).sorted().collect(Collectors.toList()));
    }

    static String signature(Method method) {
        return method.getName() + "(" + String.join(", ", parameterTypes(method)) + ")";
    }

    static List<String> parameterTypes(Method method) {
        return Arrays.stream(method.getParameterTypes()).map(Class::getTypeName).collect(Collectors.toList());
    }

    /** Equal for a method and those that it overrides, as seen from {@code owner}. */
    static String overrideKey(Class<?> owner, Method method) {
        return method.getName() + resolvedTypes(owner, method);
    }

    private static Map<String, Method> methods(Class<?> type) {
        Map<String, Method> methods = new LinkedHashMap<>();
        for (Class<?> owner : Reflect.hierarchy(type)) {
            for (Method method : Written.declaredMethods(owner)) {
                if (!method.isSynthetic()) {
                    methods.putIfAbsent(overrideKey(type, method), method);
                }
            }
        }
        return methods;
    }

    private static List<Class<?>> resolvedTypes(Class<?> owner, Method method) {
        return Arrays.stream(method.getGenericParameterTypes())
                .map(declared -> Types.raw(Types.resolve(owner, declared)))
                .collect(Collectors.toList());
    }

    private static boolean takes(Class<?> owner, Method method, List<String> names) {
        List<Class<?>> resolved = resolvedTypes(owner, method);
        return names.size() == resolved.size() && IntStream.range(0, names.size())
                .allMatch(i -> isCalled(method.getParameterTypes()[i], names.get(i)) || isCalled(resolved.get(i), names.get(i)));
    }

    private static boolean isCalled(Class<?> type, String written) {
        String name = written.replaceAll("<.*>|\\s", "").replace("...", "[]").replace('$', '.');
        String full = type.getTypeName().replace('$', '.');
        return full.equals(name) || full.endsWith("." + name) || type.getName().equals(written);
    }

    private static List<String> nearClasses(String name) {
        String simple = name.replaceFirst(".*[.$]", "");
        return nearest(name, LoadedClasses.all().stream()
                .map(Class::getName)
                .filter(other -> !other.startsWith("dev.hotproof.agent.") && !other.startsWith("["))
                .filter(other -> distance(simple, other.substring(Math.max(other.lastIndexOf('.'), other.lastIndexOf('$')) + 1)) <= 2)
                .collect(Collectors.toList()));
    }

    private static List<String> nearest(String name, List<String> candidates) {
        return candidates.stream()
                .distinct()
                .sorted(Comparator.<String>comparingInt(candidate -> distance(name, candidate)).thenComparing(Comparator.naturalOrder()))
                .limit(MOST_OPTIONS)
                .collect(Collectors.toList());
    }

    /** Levenshtein distance, ignoring case. */
    private static int distance(String first, String second) {
        String from = first.toLowerCase(Locale.ROOT);
        String to = second.toLowerCase(Locale.ROOT);
        int[] row = IntStream.rangeClosed(0, to.length()).toArray();
        for (int i = 1; i <= from.length(); i++) {
            int diagonal = row[0];
            row[0] = i;
            for (int j = 1; j <= to.length(); j++) {
                int replaced = diagonal + (from.charAt(i - 1) == to.charAt(j - 1) ? 0 : 1);
                diagonal = row[j];
                row[j] = Math.min(replaced, Math.min(row[j], row[j - 1]) + 1);
            }
        }
        return row[to.length()];
    }
}
