package dev.hotproof.boot;

import java.util.Arrays;
import java.util.function.Function;

/** One place in code of a {@link FastProbe}. Rewritten methods call {@link #hit}. */
public final class FastSite {
    /** Of a thread's flags: whether it is in a probe already, and which breakpoint it met last. */
    private static final int BUSY = 0;
    private static final int TURN = 1;
    private static final ThreadLocal<boolean[]> FLAGS = new ThreadLocal<>();
    /** Numbers are never used again, since a running frame keeps the code that it began with. */
    private static volatile FastSite[] sites = {};

    private final FastProbe probe;
    private final Function<Object[], Object> condition;
    /** The log expression, or the capture. */
    private final Function<Object[], Object> expression;
    /** The condition's inputs come first. The expression's start here. */
    private final int split;
    /** The marked objects, at their places among the inputs. */
    private Object[] marks;

    private FastSite(
            FastProbe probe, Function<Object[], Object> condition, Function<Object[], Object> expression, int split) {
        this.probe = probe;
        this.condition = condition;
        this.expression = expression;
        this.split = split;
    }

    /** Gives the new site's number. */
    static int add(
            FastProbe probe,
            Class<?> host,
            Function<Object[], Object> condition,
            Function<Object[], Object> expression,
            int split) {
        if (!Arrays.asList(probe.hosts).contains(host)) {
            Class<?>[] hosts = Arrays.copyOf(probe.hosts, probe.hosts.length + 1);
            hosts[hosts.length - 1] = host;
            probe.hosts = hosts;
        }
        FastSite[] grown = Arrays.copyOf(sites, sites.length + 1);
        grown[grown.length - 1] = new FastSite(probe, condition, expression, split);
        sites = grown;
        return grown.length - 1;
    }

    static void mark(int number, int input, Object object) {
        FastSite site = sites[number];
        site.marks = Arrays.copyOf(site.marks == null ? new Object[0] : site.marks, input + 1);
        site.marks[input] = object;
    }

    /** Some loaders, such as OSGi's, ask the bootstrap loader for the JDK's packages only. */
    static boolean isVisibleTo(Class<?> host) {
        try {
            return Class.forName(FastSite.class.getName(), false, host.getClassLoader()) == FastSite.class;
        } catch (ClassNotFoundException | LinkageError | RuntimeException hidden) {
            return false;
        }
    }

    static void sweep() {
        FastSite[] known = sites;
        for (int number = 0; number < known.length; number++) {
            if (known[number] != null && known[number].probe.removed) {
                known[number].probe.hosts = new Class<?>[0];
                known[number] = null;
            }
        }
    }

    public static void hit(Object[] inputs, int number) {
        try {
            FastSite site = sites[number];
            if (site != null && site.probe.state == FastProbe.ON && FastProbe.credit > 0) {
                site.enter(inputs);
            }
        } catch (Throwable exhausted) {
            // Out of stack or heap: the hit is lost, and the application meets the error in its own code.
        }
    }

    private void enter(Object[] inputs) {
        boolean[] flags = FLAGS.get();
        if (flags == null) {
            flags = new boolean[2];
            FLAGS.set(flags);
        }
        if (flags[BUSY]) {
            return;
        }
        // What a probe runs was not run by the call that this thread works for, and must prove nothing.
        boolean leavesCall = FastProbe.hasCalls;
        flags[BUSY] = true;
        try {
            if (leavesCall) {
                Calls.enter(this, null);
            }
            test(inputs);
        } finally {
            flags[BUSY] = false;
            if (leavesCall) {
                Calls.leave(this);
            }
        }
    }

    private void test(Object[] inputs) {
        for (int input = 0; marks != null && input < marks.length; input++) {
            if (marks[input] != null) {
                inputs[input] = marks[input];
            }
        }
        try {
            if (condition != null && !(Boolean) condition.apply(inputs)) {
                probe.falseConditions++;
                return;
            }
        } catch (Throwable thrown) {
            conditionThrew(thrown);
            return;
        }
        if (probe.spend()) {
            report(inputs);
        }
    }

    private void conditionThrew(Throwable thrown) {
        boolean isFirst = probe.countError();
        if (probe.mode == FastProbe.LOGS) {
            probe.record('c', FastProbe.describe(thrown));
        } else if (isFirst || probe.mode == FastProbe.FILTERS) {
            stop('c', FastProbe.describe(thrown));
        }
    }

    private void report(Object[] inputs) {
        char kind = 'v';
        String text = "";
        try {
            if (expression != null) {
                Object[] own = Arrays.copyOfRange(inputs, split, inputs.length);
                Object value = expression.apply(own);
                // Compiled text that has no value gives its inputs back.
                text = value == own ? "void" : FastProbe.show(value);
            }
        } catch (Throwable thrown) {
            kind = 'e';
            text = FastProbe.describe(thrown);
        }
        if (probe.mode == FastProbe.LOGS) {
            probe.record(kind, text);
        } else {
            stop(kind, text);
        }
    }

    /**
     * The JVM skips a breakpoint that is the very one which the thread met last, if that was in a call that the
     * debugger made after a step. So a thread takes two in turn.
     */
    private void stop(char kind, String text) {
        boolean[] flags = FLAGS.get();
        flags[TURN] = !flags[TURN];
        if (flags[TURN]) {
            breakHere(probe.id, kind, text);
        } else {
            breakHereToo(probe.id, kind, text);
        }
    }

    /**
     * Carries a real breakpoint, which makes its whole method slow. {@code kind} is v for a value, e for what the
     * expression threw, and c for what the condition threw.
     */
    private static void breakHere(long id, char kind, String text) {}

    private static void breakHereToo(long id, char kind, String text) {}
}
