package dev.hotproof.boot;

/** Hooks in logging libraries and JDBC drivers. They do nothing without a listener, and never throw. */
public final class Capture {
    /** Runs on the application's threads. */
    public interface Listener {
        void logback(Object event) throws Exception;

        void jul(Object logger, Object record) throws Exception;

        void jdbcEnter(int operation, Object target, Object first, Object second, Object third) throws Exception;

        void jdbcExit(Object result, Throwable thrown) throws Exception;
    }

    public static volatile Listener listener;

    private Capture() {}

    public static void logback(Object event) {
        Listener current = listener;
        if (current != null) {
            try {
                current.logback(event);
            } catch (Throwable lost) {
                // The listener counts what it loses; the application must not notice.
            }
        }
    }

    public static void jul(Object logger, Object record) {
        Listener current = listener;
        if (current != null) {
            try {
                current.jul(logger, record);
            } catch (Throwable lost) {
                // As in logback.
            }
        }
    }

    public static void jdbcEnter(int operation, Object target, Object first, Object second, Object third) {
        Listener current = listener;
        if (current != null) {
            try {
                current.jdbcEnter(operation, target, first, second, third);
            } catch (Throwable lost) {
                // As in logback.
            }
        }
    }

    public static void jdbcReturn(Object result) {
        jdbcExit(result, null);
    }

    public static void jdbcThrow(Object thrown) {
        jdbcExit(null, (Throwable) thrown);
    }

    private static void jdbcExit(Object result, Throwable thrown) {
        Listener current = listener;
        if (current != null) {
            try {
                current.jdbcExit(result, thrown);
            } catch (Throwable lost) {
                // As in logback.
            }
        }
    }
}
