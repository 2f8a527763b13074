package throwline.runner.drivers;

import java.lang.annotation.Annotation;
import java.lang.reflect.Modifier;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import org.junit.platform.engine.FilterResult;
import org.junit.platform.engine.TestExecutionResult;
import org.junit.platform.engine.TestSource;
import org.junit.platform.engine.discovery.DiscoverySelectors;
import org.junit.platform.engine.support.descriptor.MethodSource;
import org.junit.platform.launcher.PostDiscoveryFilter;
import org.junit.platform.launcher.TagFilter;
import org.junit.platform.launcher.TestExecutionListener;
import org.junit.platform.launcher.TestIdentifier;
import org.junit.platform.launcher.TestPlan;
import org.junit.platform.launcher.core.LauncherDiscoveryRequestBuilder;
import org.junit.platform.launcher.core.LauncherFactory;
import throwline.probe.StaticState;
import throwline.runner.Reporter;
import throwline.runner.Reporter.Outcome;
import throwline.runner.Request;

/** Runs a class on the JUnit Platform: Jupiter, and JUnit 4 through the vintage engine. */
public final class PlatformDriver implements TestExecutionListener {
    private final String testClass;
    private final Reporter reporter;
    /** The test method behind each node; a dynamic test has that of its parent. */
    private final Map<String, MethodSource> methods = new HashMap<>();

    private PlatformDriver(String testClass, Reporter reporter) {
        this.testClass = testClass;
        this.reporter = reporter;
    }

    public static void run(Class<?> testClass, Request request, Reporter reporter) {
        if (request.has("skips-nested") && !request.has("method") && runsWithOuterClass(testClass)) {
            return;
        }
        PostDiscoveryFilter selected = test -> FilterResult.includedIf(methodOf(test.getSource())
                .map(method -> request.selects(method.getClassName(), method.getMethodName()))
                .orElse(true));
        LauncherDiscoveryRequestBuilder discovery = LauncherDiscoveryRequestBuilder.request()
                .selectors(DiscoverySelectors.selectClass(testClass))
                .filters(selected)
                // Hits are credited to the one test that is running.
                .configurationParameter("junit.jupiter.execution.parallel.enabled", "false");
        if (request.has("group")) {
            discovery.filters(TagFilter.includeTags(request.all("group")));
        }
        if (request.has("excluded-group")) {
            discovery.filters(TagFilter.excludeTags(request.all("excluded-group")));
        }
        LauncherFactory.create().execute(discovery.build(), new PlatformDriver(testClass.getName(), reporter));
    }

    /** Gradle leaves an inner class to the class around it, and so any class within one that has a JUnit 4 runner for them. */
    private static boolean runsWithOuterClass(Class<?> testClass) {
        Class<?> outer = testClass.getEnclosingClass();
        if (outer == null) {
            return false;
        }
        for (Annotation annotation : outer.getAnnotations()) {
            if (annotation.toString().contains("org.junit.experimental.runners.Enclosed")) {
                return true;
            }
        }
        return !Modifier.isStatic(testClass.getModifiers());
    }

    /** Every engine on the class path has looked for its tests by now. What that did to static state is no test's doing. */
    @Override
    public void testPlanExecutionStarted(TestPlan plan) {
        StaticState.beginAgain();
    }

    @Override
    public void executionStarted(TestIdentifier node) {
        MethodSource method = resolve(node);
        if (node.isTest()) {
            reporter.started(className(method), methodName(method));
        }
    }

    @Override
    public void executionSkipped(TestIdentifier node, String reason) {
        report(node, Outcome.SKIPPED, null);
    }

    @Override
    public void executionFinished(TestIdentifier node, TestExecutionResult result) {
        Throwable failure = result.getThrowable().orElse(null);
        if (result.getStatus() == TestExecutionResult.Status.FAILED) {
            report(node, Outcome.FAILED, failure);
        } else if (result.getStatus() == TestExecutionResult.Status.ABORTED) {
            report(node, Outcome.SKIPPED, failure);
        } else if (node.isTest()) {
            report(node, Outcome.PASSED, null);
        }
    }

    private void report(TestIdentifier node, Outcome outcome, Throwable failure) {
        MethodSource method = resolve(node);
        reporter.finished(className(method), methodName(method), outcome, failure);
    }

    private MethodSource resolve(TestIdentifier node) {
        MethodSource method = node.getParentId().map(methods::get).orElse(methodOf(node.getSource()).orElse(null));
        if (!node.isTest()) {
            methods.put(node.getUniqueId(), method);
        }
        return method;
    }

    private String className(MethodSource method) {
        return method == null ? testClass : method.getClassName();
    }

    private static String methodName(MethodSource method) {
        return method == null ? "" : method.getMethodName();
    }

    private static Optional<MethodSource> methodOf(Optional<TestSource> source) {
        return source.filter(MethodSource.class::isInstance).map(MethodSource.class::cast);
    }
}
