package dev.hotproof.boot;

/** What Spring's cache interceptor calls. An invoker is the interceptor's object for one call of a method. */
public final class Caches {
    public static final int INTERCEPTED = 0;
    public static final int RESOLVED = 1;
    public static final int INVOKED = 2;
    public static final int RETURNED = 3;

    /** Hears of every thread's cached methods while any call runs. */
    public interface Listener {
        void heard(int event, Object first, Object second, Object third) throws Exception;
    }

    public static volatile Listener listener;

    private Caches() {}

    public static void on(Object first, Object second, Object third, int event) {
        try {
            Listener current = listener;
            if (current != null && Calls.anyRunning()) {
                current.heard(event, first, second, third);
            }
        } catch (Throwable failure) {
            // The program must not see it.
        }
    }
}
