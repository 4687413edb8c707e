package dev.hotproof.boot;

/**
 * Hooks in logging libraries, the standard streams and JDBC drivers. They do nothing without a listener, and never
 * throw: the listener counts what it loses, and the application must not notice.
 */
public final class Capture {
    /** Runs on the application's threads. */
    public interface Listener {
        void logEnter(Object key) throws Exception;

        void logged(int library, Object logger, Object event, Object level, Object thrown) throws Exception;

        void printEnter(Object key, boolean isError, int form, Object value, Object offset, Object length) throws Exception;

        /** Ends what {@link #logEnter} or {@link #printEnter} began, if either did. */
        void outputExit(Object key) throws Exception;

        void jdbcEnter(int operation, int site, Object target, Object first, Object second, Object third) throws Exception;

        void jdbcExit(Object result, Throwable thrown) throws Exception;
    }

    /** Code that took these before the application replaced them still reaches the console. */
    private static final Object FIRST_OUT = System.out;
    private static final Object FIRST_ERR = System.err;

    public static volatile Listener listener;

    private Capture() {}

    public static void logEnter(Object key) {
        Listener current = listener;
        if (current != null) {
            try {
                current.logEnter(key);
            } catch (Throwable lost) {
                // See above.
            }
        }
    }

    public static void logged(int library, Object logger, Object event, Object level, Object thrown) {
        Listener current = listener;
        if (current != null) {
            try {
                current.logged(library, logger, event, level, thrown);
            } catch (Throwable lost) {
                // See above.
            }
        }
    }

    public static void printEnter(Object key, Object stream, int form, Object value, Object offset, Object length) {
        Listener current = listener;
        boolean isOut = stream == System.out || stream == FIRST_OUT;
        if (current != null && (isOut || stream == System.err || stream == FIRST_ERR)) {
            try {
                current.printEnter(key, !isOut, form, value, offset, length);
            } catch (Throwable lost) {
                // See above.
            }
        }
    }

    public static void outputExit(Object key) {
        Listener current = listener;
        if (current != null) {
            try {
                current.outputExit(key);
            } catch (Throwable lost) {
                // See above.
            }
        }
    }

    public static void jdbcEnter(int operation, int site, Object target, Object first, Object second, Object third) {
        Listener current = listener;
        if (current != null) {
            try {
                current.jdbcEnter(operation, site, target, first, second, third);
            } catch (Throwable lost) {
                // See above.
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
                // See above.
            }
        }
    }
}
