package dev.hotproof.agent.call;

import com.google.gson.JsonArray;
import com.google.gson.JsonObject;
import dev.hotproof.agent.channel.Json;
import dev.hotproof.agent.channel.Refusal;
import dev.hotproof.agent.jvm.Application;
import dev.hotproof.agent.jvm.LoadedClasses;
import java.security.CodeSource;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Collectors;

/** The class loaders that a call can be made in. */
final class Loaders {
    private static final int MOST_LISTED = 100;

    private Loaders() {}

    /** The application's first, and then those with the most classes. */
    static JsonObject list() {
        Map<ClassLoader, List<Class<?>>> all = all();
        ClassLoader application = Application.loader();
        JsonArray listed = new JsonArray();
        all.keySet().stream()
                .sorted(Comparator.<ClassLoader, Boolean>comparing(it -> it != application).thenComparingInt(it -> -all.get(it).size()))
                .limit(MOST_LISTED)
                .forEach(loader -> listed.add(describe(loader, all.get(loader))));
        return Json.object("loaders", listed);
    }

    static ClassLoader withIdentity(String identity) {
        Map<ClassLoader, List<Class<?>>> all = all();
        return all.keySet().stream().filter(loader -> Application.identity(loader).equals(identity)).findFirst()
                .orElseThrow(() -> Refusal.invalid("No class loader has the identity " + identity + ". configure_connection "
                        + "lists them, and resets the default to \"application\".",
                        all.keySet().stream().map(Application::identity).limit(MOST_LISTED).collect(Collectors.toList())));
    }

    private static Map<ClassLoader, List<Class<?>>> all() {
        Map<ClassLoader, List<Class<?>>> all = new IdentityHashMap<>();
        for (Class<?> type : LoadedClasses.all()) {
            ClassLoader loader = type.getClassLoader();
            if (loader != null && !type.isArray()) {
                all.computeIfAbsent(loader, unseen -> new ArrayList<>()).add(type);
            }
        }
        all.keySet().removeIf(loader -> loader.getClass().getName().matches("dev\\.hotproof\\.(agent|compiler)\\..*|.*\\.DelegatingClassLoader"));
        return all;
    }

    private static JsonObject describe(ClassLoader loader, List<Class<?>> classes) {
        JsonObject json = new JsonObject();
        json.addProperty("name", loader.getClass().getName());
        json.addProperty("identity", Application.identity(loader));
        json.addProperty("parent", loader.getParent() == null ? null : Application.identity(loader.getParent()));
        json.addProperty("classes", classes.size());
        json.addProperty("location", classes.stream()
                .filter(type -> !type.getName().startsWith("dev.hotproof.agent."))
                .map(type -> type.getProtectionDomain().getCodeSource())
                .filter(Objects::nonNull).map(CodeSource::getLocation).filter(Objects::nonNull).map(String::valueOf).distinct()
                .min(Comparator.<String, Boolean>comparing(location -> location.contains(".jar")).thenComparing(Comparator.naturalOrder()))
                .orElse(null));
        return json;
    }
}
