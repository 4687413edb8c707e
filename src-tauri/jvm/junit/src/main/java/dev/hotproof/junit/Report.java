package dev.hotproof.junit;

import java.io.PrintWriter;
import java.io.StringWriter;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;

/** What came of one run. It counts every result, and lists as many as the agent passes on as a method's result. */
final class Report {
    private static final int MAX_CHARS = 48_000;
    private static final int MAX_RESULTS = 100;
    private static final int MAX_TEXT_CHARS = 1000;
    private static final int MAX_FRAMES = 12;
    private static final int MAX_TRACE_CHARS = 6000;
    private static final Pattern RUNNER_FRAME = Pattern.compile("\\s+at (\\S+/)?(org\\.junit\\.|junit\\.framework\\.|sun\\.reflect\\."
            + "|jdk\\.internal\\.reflect\\.|java\\.lang\\.(reflect|invoke)\\.|dev\\.hotproof\\.(junit|agent|boot)\\.).*");

    static final class Test {
        private final String className;
        private final String json;

        /** {@code startedAt} is null for one that never started. */
        Test(String className, String methodName, String displayName, Long startedAt) {
            this.className = className;
            json = "\"className\":" + quote(className) + ",\"methodName\":" + quote(methodName)
                    + ",\"displayName\":" + quote(cut(displayName, MAX_TEXT_CHARS))
                    + ",\"durationMillis\":" + (startedAt == null ? 0 : (System.nanoTime() - startedAt) / 1_000_000);
        }
    }

    private final List<String> failures = new ArrayList<>();
    private final List<String> others = new ArrayList<>();
    private int passed;
    private int failed;
    private int skipped;

    synchronized void passed(Test test) {
        passed++;
        add(others, test, "\"PASSED\"");
    }

    synchronized void skipped(Test test, String reason) {
        skipped++;
        add(others, test, "\"SKIPPED\",\"reason\":" + quote(cut(reason, MAX_TEXT_CHARS)));
    }

    synchronized void failed(Test test, Throwable thrown) {
        failed++;
        String details;
        try {
            details = "\"message\":" + quote(cut(thrown.getMessage(), MAX_TEXT_CHARS)) + ",\"stackTrace\":" + quote(trace(thrown, test));
        } catch (RuntimeException | StackOverflowError unprintable) {
            details = "\"stackTrace\":\"\"";
        }
        add(failures, test, "\"FAILED\",\"failure\":{\"className\":" + quote(thrown.getClass().getName()) + "," + details + "}");
    }

    synchronized boolean isEmpty() {
        return passed + failed + skipped == 0;
    }

    synchronized String toJson() {
        List<String> all = new ArrayList<>(failures);
        all.addAll(others);
        int listed = 0;
        for (int chars = 0; listed < Math.min(all.size(), MAX_RESULTS); listed++) {
            chars += all.get(listed).length();
            if (chars > MAX_CHARS) {
                break;
            }
        }
        return "{\"passed\":" + passed + ",\"failed\":" + failed + ",\"skipped\":" + skipped
                + ",\"results\":[" + String.join(",", all.subList(0, listed)) + "]}";
    }

    private static void add(List<String> results, Test test, String outcome) {
        if (results.size() < MAX_RESULTS) {
            results.add("{" + test.json + ",\"outcome\":" + outcome + "}");
        }
    }

    /** The top frames of the exception and of each cause. Where that is too long the middle goes: the root cause is last. */
    private static String trace(Throwable thrown, Test test) {
        StringWriter printed = new StringWriter();
        thrown.printStackTrace(new PrintWriter(printed));
        List<String> kept = new ArrayList<>();
        int frames = 0;
        boolean belowTest = false;
        for (String line : printed.toString().split("\\R")) {
            boolean isFrame = line.startsWith("\t") && line.trim().startsWith("at ");
            if (!isFrame) {
                frames = 0;
                kept.add(cut(line, MAX_TEXT_CHARS));
            } else if (RUNNER_FRAME.matcher(line).matches()) {
                // Below the test's own frames there is only the way to it.
                // JUnit 5.10 and later take their own frames out, which leaves the reflective call as the mark.
                frames = frames > 0 && (belowTest || line.contains("org.junit.platform.")) ? MAX_FRAMES : frames;
            } else if (frames++ < MAX_FRAMES) {
                kept.add(line);
                belowTest = line.contains(test.className + ".");
            }
        }
        String trace = String.join("\n", kept);
        int half = MAX_TRACE_CHARS / 2;
        return trace.length() <= MAX_TRACE_CHARS ? trace : cut(trace, half) + "\n" + trace.substring(trace.length() - half);
    }

    private static String cut(String text, int length) {
        return text == null || text.length() <= length ? text : text.substring(0, length) + "...";
    }

    private static String quote(String text) {
        if (text == null) {
            return "null";
        }
        StringBuilder json = new StringBuilder("\"");
        text.codePoints().forEach(point -> {
            if (point == '"' || point == '\\') {
                json.append('\\').appendCodePoint(point);
            } else if (point < ' ') {
                json.append(point == '\n' ? "\\n" : point == '\t' ? "\\t" : "\\ufffd");
            } else {
                json.appendCodePoint(Character.getType(point) == Character.SURROGATE ? 0xFFFD : point);
            }
        });
        return json.append('"').toString();
    }
}
