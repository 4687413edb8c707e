package dev.hotproof.agent.remote;

import java.io.File;
import java.io.IOException;
import java.lang.invoke.MethodHandles;
import java.lang.management.ManagementFactory;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.Paths;
import java.util.ArrayList;
import java.util.List;
import javax.management.DynamicMBean;
import javax.management.ObjectName;

/**
 * Has a JVM load the agent into itself. The debugger defines this one class there, in a loader of its own, so it uses
 * nothing else of the agent.
 */
public final class Installer implements Runnable {
    /** The agent's argument that has it write no address file. */
    public static final String UNANNOUNCED = "-";

    private static final String INTERNAL = "com.sun.management.internal.";

    private static Installer started;

    private final byte[] jar;
    private final MethodHandles.Lookup trusted;
    /** The debugger waits for this: empty once the agent is in, or else why it is not. */
    private volatile String problem;

    private Installer(byte[] jar, MethodHandles.Lookup trusted) {
        this.jar = jar;
        this.trusted = trusted;
    }

    /** Returns at once, since the caller is one of the JVM's clean-up threads. */
    public static Installer start(byte[] jar, MethodHandles.Lookup trusted) {
        if (started == null) {
            started = new Installer(jar, trusted);
            Thread thread = new Thread(started, "hotproof-installer");
            thread.setDaemon(true);
            thread.setPriority(Thread.NORM_PRIORITY);
            thread.setContextClassLoader(ClassLoader.getSystemClassLoader());
            thread.start();
        }
        return started;
    }

    @Override
    public void run() {
        File file = null;
        String outcome;
        try {
            Class.forName("java.lang.instrument.Instrumentation");
            file = write();
            outcome = System.getProperty("java.specification.version").equals("1.8") ? attach(file) : command(file);
        } catch (ClassNotFoundException | NoClassDefFoundError absent) {
            outcome = "its runtime lacks the module java.instrument or jdk.management (" + absent + ")";
        } catch (Throwable failure) {
            Throwable cause = failure;
            for (int depth = 0; depth < 10 && cause.getCause() != null; depth++) {
                cause = cause.getCause();
            }
            outcome = cause.getClass() == IOException.class ? String.valueOf(cause.getMessage()) : cause.toString();
        }
        if (file != null && (outcome.isEmpty() || !file.delete())) {
            file.deleteOnExit();
        }
        problem = outcome;
    }

    /** A container with a read-only root often has no other place than its shared memory. */
    private File write() throws IOException {
        List<String> failures = new ArrayList<>();
        for (String folder : new String[] {System.getProperty("java.io.tmpdir"), "/dev/shm"}) {
            Path file = null;
            try {
                file = Files.createTempFile(Paths.get(folder), "hotproof-agent-", ".jar");
                return Files.write(file, jar).toAbsolutePath().toFile();
            } catch (IOException failure) {
                failures.add(folder + " (" + failure + ")");
                if (file != null) {
                    Files.deleteIfExists(file);
                }
            }
        }
        throw new IOException("the agent's jar can be written to neither " + String.join(" nor ", failures));
    }

    private String command(File file) throws Throwable {
        Object[] arguments = {new String[] {'"' + file.getPath() + '"', UNANNOUNCED}};
        String[] types = {String[].class.getName()};
        DynamicMBean commands = diagnosticCommands();
        Object printed = commands != null
                ? commands.invoke("jvmtiAgentLoad", arguments, types)
                : ManagementFactory.getPlatformMBeanServer()
                        .invoke(new ObjectName("com.sun.management:type=DiagnosticCommand"), "jvmtiAgentLoad", arguments, types);
        String said = String.valueOf(printed).trim();
        return said.equals("return code: 0") ? "" : said;
    }

    /**
     * Making the platform's MBean server starts java.util.logging, which a program that is just starting may want to
     * configure first. Null when this JDK has the bean elsewhere.
     */
    private DynamicMBean diagnosticCommands() throws Throwable {
        try {
            // This loads the native library.
            Class.forName(INTERNAL + "PlatformMBeanProviderImpl");
            Class<?> type = Class.forName(INTERNAL + "DiagnosticCommandImpl");
            return (DynamicMBean) trusted.unreflect(type.getDeclaredMethod("getDiagnosticCommandMBean")).invokeWithArguments();
        } catch (NoSuchMethodException moved) {
            return null;
        }
    }

    /** Java 8 has no such command, but lets a JVM attach to itself. */
    private static String attach(File file) throws IOException, ReflectiveOperationException {
        File tools = new File(System.getProperty("java.home"), "../lib/tools.jar");
        if (!tools.isFile()) {
            return "it is a Java 8 JRE, and before Java 9 only a JDK can load an agent into itself";
        }
        try (URLClassLoader loader = new URLClassLoader(new URL[] {tools.toURI().toURL()}, null)) {
            Class<?> type = loader.loadClass("com.sun.tools.attach.VirtualMachine");
            String pid = ManagementFactory.getRuntimeMXBean().getName().split("@")[0];
            Object self = type.getMethod("attach", String.class).invoke(null, pid);
            try {
                type.getMethod("loadAgent", String.class, String.class).invoke(self, file.getPath(), UNANNOUNCED);
            } finally {
                type.getMethod("detach").invoke(self);
            }
        }
        return "";
    }
}
