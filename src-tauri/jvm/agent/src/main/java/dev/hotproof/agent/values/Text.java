package dev.hotproof.agent.values;

import java.io.PrintWriter;
import java.io.StringWriter;

/** Bounded text about the application's objects. */
public final class Text {
    private static final int LONGEST_MESSAGE = 16_000;
    private static final int LONGEST_STACK_TRACE = 32_000;

    private Text() {}

    /** Says so when it cuts. */
    public static String cut(String text, int longest) {
        if (text == null || text.length() <= longest) {
            return text;
        }
        int end = Character.isHighSurrogate(text.charAt(longest - 1)) ? longest - 1 : longest;
        return text.substring(0, end) + "\u2026 (cut: " + (text.length() - end) + " more characters)";
    }

    public static String message(Throwable thrown) {
        try {
            return cut(thrown.getMessage(), LONGEST_MESSAGE);
        } catch (RuntimeException | StackOverflowError broken) {
            return "(getMessage threw " + broken.getClass().getName() + ")";
        }
    }

    public static String summary(Throwable thrown) {
        String message = message(thrown);
        return thrown.getClass().getName() + (message == null ? "" : ": " + message);
    }

    /** Leaves out the agent's own frames. When it cuts, it cuts the middle, because the root cause comes last. */
    public static String stackTrace(Throwable thrown) {
        StringWriter printed = new StringWriter();
        try {
            thrown.printStackTrace(new PrintWriter(printed));
        } catch (RuntimeException | StackOverflowError broken) {
            return summary(thrown);
        }
        String trace = printed.toString().replaceAll("(?m)^\\t+at dev\\.hotproof\\.agent\\..*\\R", "");
        int rootCause = trace.lastIndexOf("\nCaused by: ");
        if (trace.length() <= LONGEST_STACK_TRACE || rootCause < 0) {
            return cut(trace, LONGEST_STACK_TRACE);
        }
        return cut(trace.substring(0, rootCause), LONGEST_STACK_TRACE / 2) + cut(trace.substring(rootCause), LONGEST_STACK_TRACE / 2);
    }
}
