package throwline.runner.drivers;

import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import org.junit.Test;
import org.junit.runner.Description;
import org.junit.runner.JUnitCore;
import org.junit.runner.RunWith;
import org.junit.runner.Runner;
import org.junit.runner.manipulation.Filter;
import org.junit.runner.manipulation.NoTestsRemainException;
import org.junit.runner.notification.Failure;
import org.junit.runner.notification.RunListener;
import throwline.runner.Reporter;
import throwline.runner.Reporter.Outcome;
import throwline.runner.Request;

/** Runs a class with JUnit 4 itself, for projects that have no JUnit Platform. */
public final class JUnit4Driver extends RunListener {
    private final Reporter reporter;
    private Description running;
    private Outcome outcome;
    private Throwable failure;

    private JUnit4Driver(Reporter reporter) {
        this.reporter = reporter;
    }

    public static void run(Class<?> testClass, Request request, Reporter reporter) throws ClassNotFoundException {
        if (!isTestClass(testClass)) {
            return;
        }
        Runner runner = org.junit.runner.Request.aClass(testClass).getRunner();
        try {
            // Mockito's runner reports needless stubs only if no filter was applied, as in a build.
            if (request.has("method") || request.has("skip")) {
                selection(request).apply(runner);
            }
            if (request.has("group") || request.has("excluded-group")) {
                ClassLoader loader = testClass.getClassLoader();
                Groups.filter(request.all("group"), request.all("excluded-group"), loader).apply(runner);
            }
        } catch (NoTestsRemainException nothingSelected) {
            return;
        }
        JUnitCore core = new JUnitCore();
        core.addListener(new JUnit4Driver(reporter));
        core.run(runner);
    }

    @Override
    public void testStarted(Description test) {
        running = test;
        outcome = Outcome.PASSED;
        failure = null;
        reporter.started(className(test), methodName(test));
    }

    @Override
    public void testFailure(Failure failed) {
        record(failed.getDescription(), Outcome.FAILED, failed.getException());
    }

    @Override
    public void testAssumptionFailure(Failure failed) {
        record(failed.getDescription(), Outcome.SKIPPED, failed.getException());
    }

    @Override
    public void testIgnored(Description test) {
        record(test, Outcome.SKIPPED, null);
    }

    @Override
    public void testFinished(Description test) {
        running = null;
        reporter.finished(className(test), methodName(test), outcome, failure);
    }

    private void record(Description test, Outcome result, Throwable cause) {
        if (!test.equals(running)) {
            reporter.finished(className(test), methodName(test), result, cause);
        } else if (outcome != Outcome.FAILED) {
            outcome = result;
            failure = cause;
        }
    }

    private static String className(Description test) {
        return DisplayNames.classOf(test.getDisplayName());
    }

    /** Without the {@code [index]} that a parameterised runner appends. */
    private static String methodName(Description test) {
        String method = DisplayNames.methodOf(test.getDisplayName());
        return method == null ? "" : method.split("[\\[(]", 2)[0];
    }

    private static Filter selection(Request request) {
        return new Filter() {
            @Override
            public boolean shouldRun(Description node) {
                return node.isTest()
                        ? request.selects(className(node), methodName(node))
                        : node.getChildren().stream().anyMatch(this::shouldRun);
            }

            @Override
            public String describe() {
                return "the requested tests";
            }
        };
    }

    /** A helper whose name only looks like a test's would otherwise be reported as failing. */
    private static boolean isTestClass(Class<?> type) {
        if (Modifier.isAbstract(type.getModifiers())) {
            return false;
        }
        if (type.isAnnotationPresent(RunWith.class) || junit.framework.Test.class.isAssignableFrom(type)) {
            return true;
        }
        for (Class<?> level = type; level != null; level = level.getSuperclass()) {
            for (Method method : level.getDeclaredMethods()) {
                boolean isSuite = method.getName().equals("suite") && Modifier.isStatic(method.getModifiers());
                if (isSuite || method.isAnnotationPresent(Test.class)) {
                    return true;
                }
            }
        }
        return false;
    }
}
