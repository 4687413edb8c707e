package dev.hotproof.boot;

/** What traced methods call. A frame may outlive its trace, so each hook must do without one. */
public final class Tracer {
    /** Hears of the methods that threads enter and leave while they work for a call. */
    public interface Listener {
        /** {@code method} is a name, or the {@code Method} of a mapper. */
        void entered(Call call, Object method);

        void left(Call call, String name, Throwable thrown);
    }

    public static volatile Listener listener;

    private Tracer() {}

    public static void enter(Object method) {
        try {
            Listener current = listener;
            Call call = current == null ? null : Calls.current();
            if (call != null) {
                current.entered(call, method);
            }
        } catch (Throwable outOfStackOrMemory) {
            // The program must not see it.
        }
    }

    public static void exit(Object name) {
        fail(null, name);
    }

    public static void fail(Object thrown, Object name) {
        try {
            Listener current = listener;
            Call call = current == null ? null : Calls.current();
            if (call != null) {
                current.left(call, (String) name, (Throwable) thrown);
            }
        } catch (Throwable outOfStackOrMemory) {
            // The program must not see it.
        }
    }
}
