package dev.hotproof.agent.jvm;

/** Starts the agent's threads, none of which keeps the JVM alive or reaches the application's exception handler. */
public final class Daemons {
    private Daemons() {}

    public static Thread create(String name, Runnable work) {
        Thread thread = new Thread(work, "hotproof-" + name);
        thread.setDaemon(true);
        thread.setUncaughtExceptionHandler((failed, cause) -> System.err.println(failed.getName() + " failed: " + cause));
        return thread;
    }

    public static void start(String name, Runnable work) {
        create(name, work).start();
    }
}
