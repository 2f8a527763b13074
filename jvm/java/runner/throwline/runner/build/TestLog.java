package throwline.runner.build;

import java.io.File;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.OutputStreamWriter;
import java.nio.charset.StandardCharsets;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.UUID;
import throwline.runner.Listener;
import throwline.runner.Reporter;
import throwline.runner.Reporter.Outcome;

/** Writes what the tests of a build's JVM do to a file, as a runner would send it. */
final class TestLog {
    private static final long MAX_WAIT_MILLIS = 10_000;
    private static final long WATCH_MILLIS = 500;

    private final Reporter reporter;
    /** The containers and tests that have begun and not ended, outermost first, by the framework's own object. */
    private final Map<Object, Node> open = new LinkedHashMap<>();
    /** What announced the outermost of them. */
    private Object announcer;
    private String currentClass;
    private long lastEvent;

    /** A test, or a container of tests. */
    static final class Node {
        /** The class that the build chose, such as a suite. Empty if there is none. */
        final String outermostClass;
        final String className;
        final String method;
        final boolean isTest;
        final Thread thread = Thread.currentThread();
        Outcome outcome = Outcome.PASSED;
        Throwable failure;

        Node(String outermostClass, String className, String method, boolean isTest) {
            this.outermostClass = outermostClass;
            this.className = className;
            this.method = method;
            this.isTest = isTest;
        }
    }

    TestLog(File folder, long limitMillis) throws IOException {
        FileOutputStream file = new FileOutputStream(new File(folder, "tests-" + UUID.randomUUID()));
        reporter = new Reporter(new OutputStreamWriter(file, StandardCharsets.UTF_8), new Listener() {});
        Thread watchdog = new Thread(() -> endWhenSilent(limitMillis), "throwline-control");
        watchdog.setDaemon(true);
        watchdog.start();
    }

    /** A framework may run on another, and a test may run tests of its own. Only the outermost counts. */
    synchronized boolean listensTo(Object source) {
        return open.isEmpty() || source == announcer;
    }

    synchronized String outermostClassOr(String className) {
        for (Node node : open.values()) {
            if (!node.outermostClass.isEmpty()) {
                return node.outermostClass;
            }
        }
        return className;
    }

    synchronized void open(Object source, Object key, Node node) {
        if (node.isTest) {
            awaitOtherThreads();
        }
        announcer = source;
        open.put(key, node);
        enterClassOf(node);
        if (node.isTest) {
            reporter.started(node.className, node.method);
        }
    }

    /** The outcome of a node that is open, or of one that never began. */
    synchronized void report(Object key, Node node, Outcome outcome, Throwable failure) {
        Node running = open.get(key);
        if (running == null || !running.isTest) {
            enterClassOf(node);
            reporter.finished(node.className, node.method, outcome, failure);
        } else if (running.outcome != Outcome.FAILED) {
            running.outcome = outcome;
            running.failure = failure;
        }
    }

    synchronized void close(Object key) {
        Node node = open.remove(key);
        if (node == null) {
            return;
        }
        enterClassOf(node);
        if (node.isTest) {
            reporter.finished(node.className, node.method, node.outcome, node.failure);
        } else {
            reporter.sendHitsOutsideTests();
        }
        notifyAll();
    }

    private void enterClassOf(Node node) {
        lastEvent = System.nanoTime();
        boolean belongsToNoClass = node.outermostClass.isEmpty() && !node.isTest;
        if (!node.outermostClass.equals(currentClass) && !(belongsToNoClass && currentClass != null)) {
            currentClass = node.outermostClass;
            reporter.beginInBuild(currentClass);
        }
    }

    /** Hits are credited to the one test that is running. The wait is bounded, since tests may wait for each other. */
    private void awaitOtherThreads() {
        long deadline = System.nanoTime() + MAX_WAIT_MILLIS * 1_000_000;
        try {
            while (hasTestOnOtherThread() && System.nanoTime() < deadline) {
                wait(WATCH_MILLIS);
            }
        } catch (InterruptedException meantForTheTest) {
            Thread.currentThread().interrupt();
        }
    }

    private boolean hasTestOnOtherThread() {
        for (Node node : open.values()) {
            if (node.isTest && node.thread != Thread.currentThread()) {
                return true;
            }
        }
        return false;
    }

    private synchronized void endWhenSilent(long limitMillis) {
        while (open.isEmpty() || System.nanoTime() - lastEvent < limitMillis * 1_000_000) {
            try {
                wait(WATCH_MILLIS);
            } catch (InterruptedException byATest) {
                // The watch goes on.
            }
        }
        Runtime.getRuntime().halt(1);
    }
}
