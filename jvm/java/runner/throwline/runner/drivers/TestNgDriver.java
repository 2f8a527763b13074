package throwline.runner.drivers;

import java.lang.reflect.Modifier;
import java.util.List;
import java.util.stream.Collectors;
import org.testng.IConfigurationListener;
import org.testng.IMethodInstance;
import org.testng.IMethodInterceptor;
import org.testng.ITestContext;
import org.testng.ITestListener;
import org.testng.ITestNGListener;
import org.testng.ITestResult;
import org.testng.TestNG;
import throwline.runner.Reporter;
import throwline.runner.Reporter.Outcome;
import throwline.runner.Request;

/** Runs a class with TestNG. Its listeners have default methods only from version 7, so all are written out. */
public final class TestNgDriver implements ITestListener, IConfigurationListener, IMethodInterceptor {
    private final Request request;
    private final Reporter reporter;

    private TestNgDriver(Request request, Reporter reporter) {
        this.request = request;
        this.reporter = reporter;
    }

    public static void run(Class<?> testClass, Request request, Reporter reporter) throws ReflectiveOperationException {
        if (Modifier.isAbstract(testClass.getModifiers())) {
            return;
        }
        TestNG testNg = new TestNG(false);
        testNg.setVerbose(0);
        testNg.setTestClasses(new Class<?>[] {testClass});
        if (request.has("group")) {
            testNg.setGroups(String.join(",", request.all("group")));
        }
        if (request.has("excluded-group")) {
            testNg.setExcludedGroups(String.join(",", request.all("excluded-group")));
        }
        ITestNGListener listener = new TestNgDriver(request, reporter);
        try {
            testNg.addListener(listener);
        } catch (NoSuchMethodError beforeVersion69) {
            TestNG.class.getMethod("addListener", Object.class).invoke(testNg, listener);
        }
        testNg.run();
    }

    @Override
    public List<IMethodInstance> intercept(List<IMethodInstance> methods, ITestContext context) {
        return methods.stream()
                .filter(one -> request.selects(one.getMethod().getTestClass().getName(), one.getMethod().getMethodName()))
                .collect(Collectors.toList());
    }

    @Override
    public void onTestStart(ITestResult result) {
        reporter.started(result.getTestClass().getName(), result.getMethod().getMethodName());
    }

    @Override
    public void onTestSuccess(ITestResult result) {
        report(result, Outcome.PASSED);
    }

    @Override
    public void onTestFailure(ITestResult result) {
        report(result, Outcome.FAILED);
    }

    @Override
    public void onTestSkipped(ITestResult result) {
        report(result, Outcome.SKIPPED);
    }

    @Override
    public void onTestFailedButWithinSuccessPercentage(ITestResult result) {
        report(result, Outcome.PASSED);
    }

    @Override
    public void onConfigurationFailure(ITestResult result) {
        reporter.finished(result.getTestClass().getName(), "", Outcome.FAILED, result.getThrowable());
    }

    @Override
    public void onConfigurationSuccess(ITestResult result) {}

    @Override
    public void onConfigurationSkip(ITestResult result) {}

    @Override
    public void onStart(ITestContext context) {}

    @Override
    public void onFinish(ITestContext context) {}

    private void report(ITestResult result, Outcome outcome) {
        Throwable failure = outcome == Outcome.PASSED ? null : result.getThrowable();
        reporter.finished(result.getTestClass().getName(), result.getMethod().getMethodName(), outcome, failure);
    }
}
