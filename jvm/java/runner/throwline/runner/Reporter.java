package throwline.runner;

import java.io.IOException;
import java.io.Writer;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.StringJoiner;
import throwline.guard.Attempts;
import throwline.guard.JdkMessages;
import throwline.guard.Leftovers;
import throwline.probe.Probes;
import throwline.probe.Recorder;

/** Sends events as lines of JSON. A test is announced before it runs, so a crash can be charged to it. */
public final class Reporter {
    private static final int MAX_MESSAGE_CHARS = 1000;
    private static final int MAX_FRAMES = 64;
    private static final int MAX_CAUSES = 3;

    final Listener listener;
    private final Writer out;
    /** Most tests repeat a few stacks, so each is sent once and then named by its number. */
    private final Map<String, Integer> sentStacks = new HashMap<>();
    private String requestedClass;
    private int target;
    private boolean withCoverage;
    private int refusalsBefore;

    public enum Outcome {
        PASSED, FAILED, SKIPPED
    }

    public Reporter(Writer out, Listener listener) {
        this.out = out;
        this.listener = listener;
    }

    synchronized void begin(Request request) {
        target = request.has("target") ? Integer.parseInt(request.one("target")) : -1;
        requestedClass = request.one("class");
        withCoverage = request.has("coverage");
        Probes.take(target);
        Recorder.reset();
        listener.classStarted(requestedClass);
        refusalsBefore = Attempts.refusals();
    }

    /** In a build's own JVM, where no request names the class. What was hit since the last class counts for this one. */
    public synchronized void beginInBuild(String className) {
        target = -1;
        withCoverage = true;
        Recorder.reset();
        send("{\"event\":\"class\",\"name\":" + Json.quote(className) + "}");
    }

    public synchronized void started(String className, String method) {
        listener.testStarted(className, method);
        sendHitsOutsideTests();
        send("{\"event\":\"started\",\"test\":" + testId(className, method) + "}");
        refusalsBefore = Attempts.refusals();
        JdkMessages.forget();
        Leftovers.isCollecting = target >= 0;
    }

    /** An empty {@code method} stands for the class's own set-up. */
    public synchronized void finished(String className, String method, Outcome outcome, Throwable failure) {
        Leftovers.isCollecting = false;
        // No test passes because the guard refused a call, even if the code swallowed the refusal.
        if (outcome == Outcome.PASSED && Attempts.refusals() > refusalsBefore) {
            outcome = Outcome.FAILED;
            failure = new SecurityException("it " + Attempts.lastRefused());
        }
        Probes.Hits hits = Probes.take(target);
        Throwable checked = hits.checkedOfTarget();
        listener.testFinished(className, method, outcome);
        send("{\"event\":\"finished\",\"test\":" + testId(className, method)
                + ",\"outcome\":\"" + outcome + "\",\"failure\":" + Json.quote(failure == null ? null : describe(failure))
                + ",\"checked\":" + (checked == null ? "null" : Json.exception(checked))
                + ",\"stack\":" + (checked == null ? null : stackNumber(checked.getStackTrace()))
                + ",\"hits\":" + json(hits, Recorder.take()) + "}");
    }

    synchronized void done(String problem, String sideEffects, boolean reusable) {
        listener.classFinished(requestedClass);
        sendHitsOutsideTests();
        send("{\"event\":\"done\",\"problem\":" + Json.quote(problem) + ",\"reusable\":" + reusable
                + ",\"side_effects\":" + sideEffects + "}");
    }

    public static String describe(Throwable failure) {
        StringJoiner text = new StringJoiner("; caused by ");
        Throwable cause = failure;
        for (int depth = 0; cause != null && depth < MAX_CAUSES; depth++, cause = cause.getCause()) {
            try {
                text.add(cause.toString());
            } catch (RuntimeException brokenMessage) {
                text.add(cause.getClass().getName());
            }
        }
        String whole = text.toString();
        return whole.length() > MAX_MESSAGE_CHARS ? whole.substring(0, MAX_MESSAGE_CHARS) + "..." : whole;
    }

    public synchronized void sendHitsOutsideTests() {
        Probes.Hits hits = Probes.take(target);
        List<String> calls = Recorder.take();
        if (!hits.throwSites.isEmpty() || !hits.stacks.isEmpty() || !calls.isEmpty()) {
            send("{\"event\":\"between\",\"hits\":" + json(hits, calls) + "}");
        }
    }

    private String json(Probes.Hits hits, List<String> calls) {
        StringJoiner stacks = new StringJoiner(",", "[", "]");
        String methods = "[]";
        if (withCoverage) {
            hits.stacks.forEach((method, stack) -> stacks.add("[" + method + "," + stackNumber(stack) + "]"));
            methods = Arrays.toString(hits.methods.stream().toArray());
        }
        return "{\"throws\":" + Arrays.toString(hits.throwSites.stream().toArray())
                + ",\"methods\":" + methods + ",\"stacks\":" + stacks
                + ",\"calls\":[" + (Recorder.count() - calls.size()) + "," + Json.texts(calls) + "]}";
    }

    private int stackNumber(StackTraceElement[] stack) {
        StringJoiner frames = new StringJoiner(",", "[", "]");
        for (int i = 0; i < Math.min(stack.length, MAX_FRAMES); i++) {
            StackTraceElement frame = stack[i];
            if (frame.getClassName().startsWith("org.junit.") || frame.getClassName().startsWith("org.testng.")) {
                break;
            }
            frames.add("{\"class\":" + Json.quote(frame.getClassName()) + ",\"method\":" + Json.quote(frame.getMethodName())
                    + ",\"line\":" + Math.max(0, frame.getLineNumber()) + "}");
        }
        String text = frames.toString();
        if (!sentStacks.containsKey(text)) {
            sentStacks.put(text, sentStacks.size());
            send("{\"event\":\"stack\",\"frames\":" + text + "}");
        }
        return sentStacks.get(text);
    }

    private static String testId(String className, String method) {
        return "{\"class\":" + Json.quote(className) + ",\"method\":" + Json.quote(method) + "}";
    }

    private void send(String line) {
        write(line);
        flush();
    }

    public synchronized void write(String line) {
        try {
            out.write(line + "\n");
        } catch (IOException throwlineIsGone) {
            Runtime.getRuntime().halt(0);
        }
    }

    public synchronized void flush() {
        try {
            out.flush();
        } catch (IOException throwlineIsGone) {
            Runtime.getRuntime().halt(0);
        }
    }
}
