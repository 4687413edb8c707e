package dev.hotproof.junit;

import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.junit.Ignore;
import org.junit.runner.Description;
import org.junit.runner.JUnitCore;
import org.junit.runner.Request;
import org.junit.runner.Runner;
import org.junit.runner.manipulation.Filter;
import org.junit.runner.manipulation.NoTestsRemainException;
import org.junit.runner.notification.Failure;
import org.junit.runner.notification.RunListener;

/** Runs tests with JUnit 4 itself, which also knows those of JUnit 3. */
final class OnJUnit4 extends RunListener {
    private final Report report;
    private final Map<Description, Long> startedAt = new ConcurrentHashMap<>();
    private final Set<Description> reported = ConcurrentHashMap.newKeySet();

    private OnJUnit4(Report report) {
        this.report = report;
    }

    static void run(Class<?> type, String methodName, Report report) {
        Runner runner = Request.aClass(type).getRunner();
        try {
            if (methodName != null) {
                new Named(methodName).apply(runner);
            }
        } catch (NoTestsRemainException none) {
            return;
        }
        JUnitCore core = new JUnitCore();
        core.addListener(new OnJUnit4(report));
        core.run(runner);
    }

    /** Without the {@code [0]} of a parameterised run. */
    private static String methodOf(Description test) {
        return test.getMethodName() == null ? null : test.getMethodName().split("[\\[( ]", 2)[0];
    }

    @Override
    public void testStarted(Description test) {
        reported.remove(test);
        startedAt.put(test, System.nanoTime());
    }

    @Override
    public void testFailure(Failure failure) {
        if (reported.add(failure.getDescription())) {
            report.failed(describe(failure.getDescription()), failure.getException());
        }
    }

    @Override
    public void testAssumptionFailure(Failure failure) {
        if (reported.add(failure.getDescription())) {
            report.skipped(describe(failure.getDescription()), failure.getMessage());
        }
    }

    @Override
    public void testIgnored(Description test) {
        Ignore ignore = test.getAnnotation(Ignore.class);
        report.skipped(describe(test), ignore == null ? null : ignore.value());
    }

    @Override
    public void testFinished(Description test) {
        if (reported.add(test)) {
            report.passed(describe(test));
        }
    }

    private Report.Test describe(Description test) {
        String shown = test.getMethodName() == null ? test.getDisplayName() : test.getMethodName();
        return new Report.Test(test.getClassName(), methodOf(test), shown, startedAt.remove(test));
    }

    private static final class Named extends Filter {
        private final String name;

        Named(String name) {
            this.name = name;
        }

        @Override
        public boolean shouldRun(Description test) {
            return name.equals(methodOf(test)) || test.getChildren().stream().anyMatch(this::shouldRun);
        }

        @Override
        public String describe() {
            return name;
        }
    }
}
