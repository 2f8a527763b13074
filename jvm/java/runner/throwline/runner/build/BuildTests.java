package throwline.runner.build;

import java.io.File;
import java.io.IOException;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import throwline.baseline.TestEvents;
import throwline.runner.Reporter.Outcome;
import throwline.runner.drivers.DisplayNames;

/**
 * Reads the events of each framework into a {@link TestLog}. It uses reflection, since a build may load its framework
 * in any loader or module.
 */
public final class BuildTests implements TestEvents.Listener {
    /** The constants of TestNG's {@code ITestResult}. */
    private static final int TESTNG_FAILURE = 2;
    private static final int TESTNG_SKIP = 3;
    private static final int TESTNG_STARTED = 16;

    private final TestLog log;
    private final ThreadLocal<List<Object>> lastOfTestNg = new ThreadLocal<>();

    public BuildTests(File folder, long limitMillis) throws IOException {
        log = new TestLog(folder, limitMillis);
    }

    @Override
    public void on(String event, Object receiver, Object first, Object second) {
        try {
            if (event.startsWith("platform")) {
                onPlatform(event, receiver, first, second);
            } else if (event.startsWith("junit4-class")) {
                onJUnit4Class(event, receiver, first);
            } else if (event.startsWith("junit4")) {
                onJUnit4(event, receiver, first);
            } else if (event.startsWith("junit3")) {
                onJUnit3(event, receiver, first, second);
            } else if (event.equals("testng-suite")) {
                runOneAtATime(receiver);
            } else {
                onTestNg(event, first);
            }
        } catch (Throwable unknownShape) {
            // A test of a framework's own classes may hand them mocks. If real tests go unseen, the user is told.
        }
    }

    private void onPlatform(String event, Object adapter, Object node, Object result) throws ReflectiveOperationException {
        if (!log.listensTo(adapter)) {
            return;
        }
        String outermostClass = "";
        String className = "";
        String method = "";
        for (Object level = node; level != null; level = optional(level, "getParent")) {
            Object source = optional(level, "getSource");
            String kind = source == null ? "" : source.getClass().getSimpleName();
            if (kind.equals("MethodSource")) {
                // A dynamic test counts as the method that made it.
                className = (String) call(source, "getClassName");
                method = (String) call(source, "getMethodName");
            } else if (kind.equals("ClassSource")) {
                outermostClass = (String) call(source, "getClassName");
                className = className.isEmpty() ? outermostClass : className;
            }
        }
        boolean isTest = (Boolean) call(node, "isTest");
        if (isTest && method.isEmpty()) {
            method = (String) call(node, "getDisplayName");
        }
        TestLog.Node test = new TestLog.Node(outermostClass, className, method, isTest);
        if (event.endsWith("started")) {
            log.open(adapter, node, test);
        } else if (event.endsWith("skipped")) {
            log.report(node, test, Outcome.SKIPPED, null);
        } else {
            String status = call(result, "getStatus").toString();
            if (!status.equals("SUCCESSFUL")) {
                log.report(node, test, status.equals("FAILED") ? Outcome.FAILED : Outcome.SKIPPED, (Throwable) optional(result, "getThrowable"));
            }
            log.close(node);
        }
    }

    private void onJUnit4Class(String event, Object runner, Object notifier) throws ReflectiveOperationException {
        if (!log.listensTo(notifier)) {
            return;
        }
        if (event.endsWith("end")) {
            log.close(runner);
            return;
        }
        String name = testClassOf(call(runner, "getDescription"));
        log.open(notifier, runner, new TestLog.Node(log.outermostClassOr(name), name, "", false));
    }

    /** Empty for a suite that Surefire or Gradle made up. */
    private static String testClassOf(Object description) throws ReflectiveOperationException {
        String name = DisplayNames.classOf((String) call(description, "getDisplayName"));
        try {
            return Class.forName(name, false, description.getClass().getClassLoader()).getName();
        } catch (ClassNotFoundException isMadeUp) {
            return "";
        }
    }

    private void onJUnit4(String event, Object notifier, Object argument) throws ReflectiveOperationException {
        if (!log.listensTo(notifier)) {
            return;
        }
        boolean isFailure = event.endsWith("failed") || event.endsWith("aborted");
        Object description = isFailure ? call(argument, "getDescription") : argument;
        String displayName = (String) call(description, "getDisplayName");
        String className = DisplayNames.classOf(displayName);
        String method = DisplayNames.methodOf(displayName);
        // A parameterised runner appends an index.
        method = method == null ? "" : method.split("[\\[(]", 2)[0];
        TestLog.Node test = new TestLog.Node(log.outermostClassOr(className), className, method, true);
        if (event.endsWith("started")) {
            log.open(notifier, description, test);
        } else if (event.endsWith("finished")) {
            log.close(description);
        } else {
            Throwable cause = isFailure ? (Throwable) call(argument, "getException") : null;
            log.report(description, test, event.endsWith("failed") ? Outcome.FAILED : Outcome.SKIPPED, cause);
        }
    }

    private void onJUnit3(String event, Object result, Object testCase, Object cause) throws ReflectiveOperationException {
        if (!log.listensTo(result)) {
            return;
        }
        String className = testCase.getClass().getName();
        // Only a suite's source says which tests it runs, so no class stands for these.
        TestLog.Node test = new TestLog.Node("", className, String.valueOf(call(testCase, "getName")), true);
        if (event.endsWith("started")) {
            log.open(result, testCase, test);
        } else if (event.endsWith("finished")) {
            log.close(testCase);
        } else {
            log.report(testCase, test, Outcome.FAILED, (Throwable) cause);
        }
    }

    /** A suite's file may ask for threads, and then one test's set-up would run during another test. */
    private void runOneAtATime(Object runner) throws Throwable {
        if (!log.listensTo(this)) {
            return;
        }
        // Reflection would load the types of all the runner's methods, and Guice's may be missing.
        Class<?> suiteType = Class.forName("org.testng.xml.XmlSuite", false, runner.getClass().getClassLoader());
        Object suite = MethodHandles.publicLookup().findVirtual(runner.getClass(), "getXmlSuite", MethodType.methodType(suiteType)).invoke(runner);
        List<Object> levels = new ArrayList<>((List<?>) call(suite, "getTests"));
        levels.add(suite);
        for (Object level : levels) {
            Class<?> mode = level.getClass().getMethod("getParallel").getReturnType();
            level.getClass().getMethod("setParallel", mode).invoke(level, mode.isEnum() ? mode.getField("NONE").get(null) : "false");
        }
    }

    private void onTestNg(String event, Object result) throws ReflectiveOperationException {
        // The Platform's engine for TestNG finds its tests by a dry run.
        if (!log.listensTo(this) || Boolean.getBoolean("testng.mode.dryrun")) {
            return;
        }
        String className = (String) call(call(result, "getTestClass"), "getName");
        if (event.endsWith("set-up")) {
            // It ends like a container, so that what it fired counts for its own class.
            log.open(this, result, new TestLog.Node(className, className, "", false));
            log.close(result);
            return;
        }
        String method = (String) call(call(result, "getMethod"), "getMethodName");
        TestLog.Node test = new TestLog.Node(className, className, method, true);
        // The result at a test's end need not be the object of its start, but the thread is the same.
        Object key = Thread.currentThread();
        int status = (Integer) call(result, "getStatus");
        // TestNG announces the same thing once for each of its lists of listeners.
        List<Object> announcement = Arrays.asList(System.identityHashCode(result), status);
        if (announcement.equals(lastOfTestNg.get())) {
            return;
        }
        lastOfTestNg.set(announcement);
        if (status == TESTNG_STARTED) {
            log.open(this, key, test);
            return;
        }
        Outcome outcome = status == TESTNG_FAILURE ? Outcome.FAILED : status == TESTNG_SKIP ? Outcome.SKIPPED : Outcome.PASSED;
        log.report(key, test, outcome, outcome == Outcome.PASSED ? null : (Throwable) call(result, "getThrowable"));
        log.close(key);
    }

    private static Object optional(Object receiver, String getter) throws ReflectiveOperationException {
        return ((Optional<?>) call(receiver, getter)).orElse(null);
    }

    private static Object call(Object receiver, String getter) throws ReflectiveOperationException {
        Method method = declaration(receiver.getClass(), getter);
        if (method == null) {
            throw new NoSuchMethodException(getter);
        }
        return method.invoke(receiver);
    }

    /** The most general declaration, since the object's own class may be closed to us. */
    private static Method declaration(Class<?> type, String getter) {
        if (type == null) {
            return null;
        }
        Method found = declaration(type.getSuperclass(), getter);
        for (Class<?> contract : type.getInterfaces()) {
            found = found == null ? declaration(contract, getter) : found;
        }
        try {
            return found == null && Modifier.isPublic(type.getModifiers()) ? type.getMethod(getter) : found;
        } catch (NoSuchMethodException notHere) {
            return null;
        }
    }
}
