package dev.hotproof.junit;

import java.io.File;
import java.io.IOException;
import java.util.Collections;
import java.util.jar.JarEntry;
import java.util.jar.JarFile;

/** The main class of a test JVM. It waits, and Hotproof's agent calls {@link #run}. */
public final class HotproofTests {
    private static volatile boolean hasRun;

    private HotproofTests() {}

    /** Ends the JVM when Hotproof, which holds its standard input, has gone. */
    public static void main(String[] arguments) throws IOException {
        for (String entry : System.getProperty("java.class.path").split(File.pathSeparator)) {
            if (new File(entry).getName().matches("(junit-(platform-(commons|engine|launcher)|jupiter-(api|engine))|junit)-\\d.*\\.jar")) {
                preload(entry);
            }
        }
        while (System.in.read() >= 0) {
            // Nothing is ever sent.
        }
        System.exit(0);
    }

    /** Runs the class's tests, or those of one method, and returns a report as JSON. */
    public static String run(String className, String methodName) throws ClassNotFoundException {
        hasRun = true;
        Class<?> type = Class.forName(className, false, ClassLoader.getSystemClassLoader());
        Report report = new Report();
        boolean ran = has("org.junit.platform.launcher.Launcher") && has("org.junit.platform.engine.TestEngine")
                && OnPlatform.run(type, methodName, report);
        if (!ran && has("org.junit.runner.JUnitCore")) {
            OnJUnit4.run(type, methodName, report);
        }
        return report.toJson();
    }

    private static boolean has(String className) {
        return ClassLoader.getSystemResource(className.replace('.', '/') + ".class") != null;
    }

    /** Loads and links JUnit's classes ahead of the test. It initialises none, so it changes no result. */
    private static void preload(String path) {
        try (JarFile jar = new JarFile(path)) {
            for (JarEntry entry : Collections.list(jar.entries())) {
                if (!hasRun && entry.getName().startsWith("org/") && entry.getName().endsWith(".class")) {
                    link(entry.getName().replaceFirst("\\.class$", "").replace('/', '.'));
                }
            }
        } catch (IOException unreadable) {
            // The test will say so, if it matters.
        }
    }

    private static void link(String className) {
        try {
            Class.forName(className, false, ClassLoader.getSystemClassLoader()).getDeclaredConstructors();
        } catch (ClassNotFoundException | LinkageError optional) {
            // JUnit has classes for Kotlin and for other libraries that need not be there.
        }
    }
}
