package dev.hotproof.agent;

import dev.hotproof.agent.jvm.Internals;
import dev.hotproof.agent.jvm.Resources;
import java.io.File;
import java.io.IOException;
import java.lang.instrument.Instrumentation;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.function.Consumer;
import java.util.jar.JarEntry;
import java.util.jar.JarFile;

/** Defines the hook classes in the bootstrap loader, then starts the services, which link against them. */
public final class Bootstrap {
    private Bootstrap() {}

    /** Returns what announces the agent in a folder. */
    public static Consumer<String> start(Instrumentation instrumentation, File jar)
            throws IOException, ReflectiveOperationException {
        Internals.start(instrumentation);
        // Appending a jar to the boot class path would do too, but turns class data sharing off with a warning.
        List<String> names = new ArrayList<>();
        try (JarFile file = new JarFile(jar)) {
            for (JarEntry entry : Collections.list(file.entries())) {
                String path = entry.getName();
                if (path.startsWith("dev/hotproof/boot/") && path.endsWith(".class") && !path.contains("package-info")) {
                    String name = path.substring(0, path.length() - ".class".length()).replace('/', '.');
                    if (!isDefined(name)) {
                        Internals.define(name, Resources.readAll(file.getInputStream(entry)), null, null);
                    }
                    names.add(name);
                }
            }
        }
        for (String name : names) {
            Class.forName(name, true, null);
        }
        return new Services(instrumentation, jar)::announce;
    }

    /** The debugger defines the classes of fast probes in a JVM that has no agent yet. */
    private static boolean isDefined(String name) {
        try {
            return name.startsWith("dev.hotproof.boot.Fast") && Class.forName(name, false, null) != null;
        } catch (ClassNotFoundException absent) {
            return false;
        }
    }
}
