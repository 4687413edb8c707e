package dev.hotproof.boot;

import java.net.URL;
import java.util.Enumeration;

/** Hooks in class loaders and in the caches of libraries, through which edited resources take effect. They never throw. */
public final class Served {
    /** Runs on the application's threads. */
    public interface Listener {
        URL found(URL url, ClassLoader loader, String name) throws Exception;

        Enumeration<URL> foundAll(Enumeration<URL> urls, ClassLoader loader, String name) throws Exception;

        void using(int cache, Object owner) throws Exception;
    }

    /** Null until a resource has been edited. From then on it stays, as swapped code does. */
    public static volatile Listener listener;

    private Served() {}

    public static URL found(URL url, ClassLoader loader, String name) {
        Listener current = listener;
        try {
            return current == null ? url : current.found(url, loader, name);
        } catch (Throwable failed) {
            return url;
        }
    }

    public static Enumeration<URL> foundAll(Enumeration<URL> urls, ClassLoader loader, String name) {
        Listener current = listener;
        try {
            return current == null ? urls : current.foundAll(urls, loader, name);
        } catch (Throwable failed) {
            return urls;
        }
    }

    public static void using(int cache, Object owner) {
        Listener current = listener;
        if (current != null) {
            try {
                current.using(cache, owner);
            } catch (Throwable failed) {
                // The cache keeps its old copy, and no call is credited with reading the new one.
            }
        }
    }
}
