package dev.hotproof.agent.jvm;

import java.io.File;
import java.io.IOException;
import java.net.URL;
import java.net.URLClassLoader;
import java.net.URLDecoder;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.jar.JarFile;
import java.util.jar.Manifest;

/** Lists the folders and jars that a class loader and its parents load from, in the order they are searched. */
public final class ClassPath {
    private final Set<String> entries = new LinkedHashSet<>();

    private ClassPath() {}

    public static Set<String> of(ClassLoader loader, File agentJar) throws IOException {
        ClassPath path = new ClassPath();
        path.addLoader(loader);
        path.entries.remove(normal(agentJar));
        return path.entries;
    }

    /** A main attribute of a jar's manifest; null when there is no such jar or attribute. */
    static String manifestValue(File jar, String attribute) {
        try (JarFile file = new JarFile(jar, false)) {
            Manifest manifest = file.getManifest();
            return manifest == null ? null : manifest.getMainAttributes().getValue(attribute);
        } catch (IOException notAJar) {
            return null;
        }
    }

    /** Understands {@code file:} and both forms that Spring Boot uses for what is nested in a jar. */
    static String pathOf(URL url) throws IOException {
        String text = url.toString().replaceFirst("^(jar:)?(file|nested):", "").replaceFirst("/?(!/)?$", "");
        String[] parts = decode(text).split(url.toString().startsWith("jar:nested:") ? "/!" : "!/", 2);
        return normal(new File(parts[0])) + (parts.length == 1 ? "" : "!/" + parts[1]);
    }

    private static String decode(String text) throws IOException {
        try {
            return URLDecoder.decode(text.replace("+", "%2B"), "UTF-8");
        } catch (IllegalArgumentException neverEncoded) {
            return text;
        }
    }

    private static String normal(File file) {
        return file.getAbsoluteFile().toPath().normalize().toString();
    }

    private void addLoader(ClassLoader loader) throws IOException {
        if (loader == null || loader == ClassPath.class.getClassLoader().getParent()) {
            return;
        }
        addLoader(loader.getParent());
        if (loader == ClassLoader.getSystemClassLoader()) {
            addSystemPaths();
        }
        if (loader instanceof URLClassLoader) {
            for (URL url : ((URLClassLoader) loader).getURLs()) {
                add(pathOf(url));
            }
        }
    }

    private void addSystemPaths() throws IOException {
        for (File entry : split(System.getProperty("jdk.module.path"))) {
            File[] modules = new File(entry, "module-info.class").exists() ? null : entry.listFiles();
            for (File module : modules == null ? new File[] {entry} : modules) {
                if (module.getName().endsWith(".jar") || new File(module, "module-info.class").exists()) {
                    add(normal(module));
                }
            }
        }
        String classPath = System.getProperty("java.class.path", "");
        // An empty class path means the working directory, except beside a main module.
        if (!classPath.isEmpty() || System.getProperty("jdk.module.main") == null) {
            for (File entry : split(classPath)) {
                add(normal(entry));
            }
        }
    }

    private static List<File> split(String path) {
        List<File> files = new ArrayList<>();
        if (path != null) {
            Arrays.stream(path.split(File.pathSeparator, -1)).map(File::new).forEach(files::add);
        }
        return files;
    }

    private void add(String entry) throws IOException {
        File file = new File(entry);
        if (!entry.contains("!/") && !file.exists() || !entries.add(entry) || !file.isFile()) {
            return;
        }
        String referenced = manifestValue(file, "Class-Path");
        for (String reference : referenced == null ? new String[0] : referenced.trim().split("\\s+")) {
            String path = decode(reference.replaceFirst("^file:", ""));
            if (!path.isEmpty()) {
                add(normal(new File(path).isAbsolute() ? new File(path) : new File(file.getParentFile(), path)));
            }
        }
    }
}
