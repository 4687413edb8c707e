package dev.hotproof.junit;

import java.util.Map;
import java.util.Optional;
import java.util.ServiceLoader;
import java.util.concurrent.ConcurrentHashMap;
import org.junit.platform.engine.FilterResult;
import org.junit.platform.engine.TestEngine;
import org.junit.platform.engine.TestExecutionResult;
import org.junit.platform.engine.TestSource;
import org.junit.platform.engine.discovery.DiscoverySelectors;
import org.junit.platform.engine.support.descriptor.ClassSource;
import org.junit.platform.engine.support.descriptor.MethodSource;
import org.junit.platform.launcher.PostDiscoveryFilter;
import org.junit.platform.launcher.TestExecutionListener;
import org.junit.platform.launcher.TestIdentifier;
import org.junit.platform.launcher.TestPlan;
import org.junit.platform.launcher.core.LauncherDiscoveryRequestBuilder;
import org.junit.platform.launcher.core.LauncherFactory;

/** Runs tests on the JUnit Platform, with only what its every version has. */
final class OnPlatform implements TestExecutionListener {
    private final Class<?> type;
    private final Report report;
    private final Map<String, Long> startedAt = new ConcurrentHashMap<>();
    private volatile TestPlan plan;

    private OnPlatform(Class<?> type, Report report) {
        this.type = type;
        this.report = report;
    }

    /** False when no engine knows such a test. */
    static boolean run(Class<?> type, String methodName, Report report) {
        if (!ServiceLoader.load(TestEngine.class).iterator().hasNext()) {
            return false;
        }
        // Selecting a method would need its parameter types, which a filter does not.
        PostDiscoveryFilter wanted = test -> FilterResult.includedIf(methodName == null || method(test.getSource())
                .filter(method -> method.getMethodName().equals(methodName) && method.getClassName().equals(type.getName()))
                .isPresent());
        LauncherFactory.create().execute(
                LauncherDiscoveryRequestBuilder.request().selectors(DiscoverySelectors.selectClass(type)).filters(wanted).build(),
                new OnPlatform(type, report));
        return !report.isEmpty();
    }

    private static Optional<MethodSource> method(Optional<TestSource> source) {
        return source.filter(MethodSource.class::isInstance).map(MethodSource.class::cast);
    }

    @Override
    public void testPlanExecutionStarted(TestPlan started) {
        plan = started;
    }

    @Override
    public void executionStarted(TestIdentifier test) {
        startedAt.put(test.getUniqueId(), System.nanoTime());
    }

    @Override
    public void executionSkipped(TestIdentifier test, String reason) {
        report.skipped(describe(test), reason);
    }

    @Override
    public void executionFinished(TestIdentifier test, TestExecutionResult result) {
        Throwable thrown = result.getThrowable().orElse(null);
        if (result.getStatus() == TestExecutionResult.Status.FAILED) {
            report.failed(describe(test), thrown == null ? new AssertionError() : thrown);
        } else if (result.getStatus() == TestExecutionResult.Status.ABORTED) {
            report.skipped(describe(test), thrown == null ? null : thrown.getMessage());
        } else if (test.isTest()) {
            report.passed(describe(test));
        }
    }

    /** A dynamic test may have no source of its own. */
    private Report.Test describe(TestIdentifier test) {
        Long began = startedAt.remove(test.getUniqueId());
        for (TestIdentifier owner = test; owner != null; owner = plan.getParent(owner).orElse(null)) {
            TestSource source = owner.getSource().orElse(null);
            if (source instanceof MethodSource) {
                MethodSource method = (MethodSource) source;
                return new Report.Test(method.getClassName(), method.getMethodName(), test.getDisplayName(), began);
            } else if (source instanceof ClassSource) {
                return new Report.Test(((ClassSource) source).getClassName(), null, test.getDisplayName(), began);
            }
        }
        return new Report.Test(type.getName(), null, test.getDisplayName(), began);
    }
}
