package dev.hotproof.agent;

import java.io.File;
import java.lang.instrument.Instrumentation;
import java.net.URL;
import java.net.URLClassLoader;
import java.util.function.Consumer;

/**
 * The entry point, and the only agent code in the application's class loader. The rest runs in a loader of its own, so
 * that the JDK internals opened to the agent stay closed to the application.
 */
public final class Agent {
    private static Consumer<String> announcer;

    private Agent() {}

    public static void premain(String folder, Instrumentation instrumentation) {
        agentmain(folder, instrumentation);
    }

    @SuppressWarnings("unchecked")
    public static synchronized void agentmain(String folder, Instrumentation instrumentation) {
        try {
            if (announcer == null) {
                URL jar = Agent.class.getProtectionDomain().getCodeSource().getLocation();
                announcer = (Consumer<String>) new IsolatedLoader(jar)
                        .loadClass("dev.hotproof.agent.Bootstrap")
                        .getMethod("start", Instrumentation.class, File.class)
                        .invoke(null, instrumentation, new File(jar.toURI()));
            }
            announcer.accept(folder);
        } catch (Throwable failure) {
            // Throwing from premain would abort the JVM.
            Throwable cause = failure.getCause() == null ? failure : failure.getCause();
            System.err.println("Hotproof's agent could not start, and the program runs without it: " + cause);
        }
    }

    private static final class IsolatedLoader extends URLClassLoader {
        static {
            registerAsParallelCapable();
        }

        IsolatedLoader(URL jar) {
            super(new URL[] {jar}, platformLoader());
        }

        @Override
        protected Class<?> findClass(String name) throws ClassNotFoundException {
            if (name.startsWith("dev.hotproof.boot.")) {
                throw new ClassNotFoundException(name + " belongs to the bootstrap loader");
            }
            return super.findClass(name);
        }

        private static ClassLoader platformLoader() {
            ClassLoader loader = getSystemClassLoader();
            while (loader.getParent() != null) {
                loader = loader.getParent();
            }
            return loader;
        }
    }
}
