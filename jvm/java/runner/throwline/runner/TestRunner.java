package throwline.runner;

import java.io.IOException;
import java.net.URLClassLoader;
import throwline.runner.drivers.JUnit4Driver;
import throwline.runner.drivers.PlatformDriver;
import throwline.runner.drivers.TestNgDriver;

/** Runs one test class for each request. */
public final class TestRunner implements Role {
    private final Reporter reporter;

    public TestRunner(Reporter reporter) {
        this.reporter = reporter;
    }

    @Override
    public void serve(Request request) throws IOException {
        SideEffects sideEffects = new SideEffects(request);
        ClassLoader shared = ClassLoader.getSystemClassLoader();
        String problem = null;
        try (URLClassLoader fresh = request.loader()) {
            ClassLoader loader = request.has("load") ? fresh : shared;
            Thread.currentThread().setContextClassLoader(loader);
            reporter.begin(request);
            Class<?> testClass = Class.forName(request.one("class"), false, loader);
            if (SelfDriven.class.isAssignableFrom(testClass)) {
                testClass.asSubclass(SelfDriven.class).getConstructor().newInstance().run(request, reporter);
            } else if (request.has("platform")) {
                PlatformDriver.run(testClass, request, reporter);
            } else if (request.has("testng")) {
                TestNgDriver.run(testClass, request, reporter);
            } else {
                JUnit4Driver.run(testClass, request, reporter);
            }
        } catch (Throwable failure) {
            problem = Reporter.describe(failure);
        }
        Thread.interrupted();
        reporter.done(problem, sideEffects.toJson(), sideEffects.cleanUp());
    }
}
