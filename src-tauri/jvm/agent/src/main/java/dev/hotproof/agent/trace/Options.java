package dev.hotproof.agent.trace;

import com.google.gson.JsonObject;
import dev.hotproof.agent.channel.Json;
import dev.hotproof.agent.channel.Refusal;
import dev.hotproof.agent.jvm.Internals;
import java.net.URL;
import java.util.HashMap;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.regex.PatternSyntaxException;

/** What a trace is to show. */
final class Options {
    private static final Pattern NEVER = Pattern.compile(
            "^(java|javax|jdk|sun|com\\.sun|dev\\.hotproof\\.(agent|boot))\\.|\\$\\$|\\$Proxy\\d|\\$Hibernate|[/\\[]");
    private static final Pattern ACCESSOR = Pattern.compile("(get|set|is)(\\P{Ll}.*)?");
    private static final Pattern ORGANISATION = Pattern.compile("^(\\w+\\.(?:github|gitlab|gitee|apache)\\.\\w+|\\w+\\.\\w+).*");

    final int maxDepth;
    final boolean showsSql;
    final boolean showsMappers;

    private final boolean skipsAccessors;
    private final Pattern wanted;
    private final Pattern ignored;
    private final ClassLoader loader;
    private final String organisation;
    private final String home;
    private final Map<String, Boolean> covered = new HashMap<>();

    Options(JsonObject given, Class<?> root, ClassLoader loader) {
        this.loader = loader;
        maxDepth = Json.has(given, "traceMaxDepth") ? Json.number(given, "traceMaxDepth") : 1;
        showsSql = Json.flag(given, "traceSQL");
        showsMappers = Json.flag(given, "traceMyBatis");
        skipsAccessors = Json.flag(given, "traceSkipStartGetSetCheckBox");
        wanted = pattern(given, "traceBusinessPackageRegexp");
        ignored = pattern(given, "traceIgnorePackageRegexp");
        organisation = ORGANISATION.matcher(Internals.packageOf(root.getName())).replaceFirst("$1") + ".";
        home = location(root.getName());
    }

    private static Pattern pattern(JsonObject given, String field) {
        String text = Json.text(given, field, "");
        try {
            return text.isEmpty() ? null : Pattern.compile(text);
        } catch (PatternSyntaxException malformed) {
            throw Refusal.invalid(field + " is no regular expression: " + malformed.getDescription() + ".");
        }
    }

    static boolean mayBeTraced(String className) {
        return !NEVER.matcher(className).find();
    }

    boolean skips(String methodName) {
        return skipsAccessors && ACCESSOR.matcher(methodName).matches();
    }

    boolean covers(String className) {
        return covered.computeIfAbsent(className, name -> mayBeTraced(name)
                && (ignored == null || !ignored.matcher(name).find())
                && (wanted == null ? isOwn(name) : wanted.matcher(name).find()));
    }

    /** From the called class's organisation or jar, or from a folder of classes. */
    private boolean isOwn(String className) {
        if (className.startsWith(organisation)) {
            return true;
        }
        String location = location(className);
        return location != null && (location.equals(home) || location.startsWith("file:") || location.contains("-INF/classes"));
    }

    private String location(String className) {
        String path = className.replace('.', '/') + ".class";
        URL url = loader.getResource(path);
        return url == null ? null : url.toString().replace(path, "");
    }
}
