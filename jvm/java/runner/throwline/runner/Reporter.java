package throwline.runner;

import java.io.IOException;
import java.io.Writer;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import java.util.StringJoiner;
import throwline.probe.Probes;

/** Sends events as lines of JSON. A test is announced before it runs, so a crash can be charged to it. */
final class Reporter {
    private static final int MAX_MESSAGE_CHARS = 1000;
    private static final int MAX_FRAMES = 64;
    private static final int MAX_CAUSES = 3;

    private final Writer out;
    /** Most tests repeat a few stacks, so each is sent once and then named by its number. */
    private final Map<String, Integer> sentStacks = new HashMap<>();
    private int target;
    private boolean withCoverage;

    enum Outcome {
        PASSED, FAILED, SKIPPED
    }

    Reporter(Writer out) {
        this.out = out;
    }

    synchronized void begin(Request request) {
        target = request.has("target") ? Integer.parseInt(request.one("target")) : -1;
        withCoverage = request.has("coverage");
        Probes.take(target);
    }

    synchronized void started(String className, String method) {
        sendHitsOutsideTests();
        send("{\"event\":\"started\",\"test\":" + testId(className, method) + "}");
    }

    /** An empty {@code method} stands for the class's own set-up. */
    synchronized void finished(String className, String method, Outcome outcome, Throwable failure) {
        Probes.Hits hits = Probes.take(target);
        send("{\"event\":\"finished\",\"test\":" + testId(className, method)
                + ",\"outcome\":\"" + outcome + "\",\"failure\":" + quote(failure == null ? null : describe(failure))
                + ",\"checked\":" + hits.targetWasChecked() + ",\"hits\":" + json(hits) + "}");
    }

    synchronized void done(String problem, boolean reusable) {
        sendHitsOutsideTests();
        send("{\"event\":\"done\",\"problem\":" + quote(problem) + ",\"reusable\":" + reusable + "}");
    }

    static String describe(Throwable failure) {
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

    private void sendHitsOutsideTests() {
        Probes.Hits hits = Probes.take(target);
        if (!hits.throwSites.isEmpty() || !hits.stacks.isEmpty()) {
            send("{\"event\":\"between\",\"hits\":" + json(hits) + "}");
        }
    }

    private String json(Probes.Hits hits) {
        StringJoiner stacks = new StringJoiner(",", "[", "]");
        String methods = "[]";
        if (withCoverage) {
            hits.stacks.forEach((method, stack) -> stacks.add("[" + method + "," + stackNumber(stack) + "]"));
            methods = Arrays.toString(hits.methods.stream().toArray());
        }
        return "{\"throws\":" + Arrays.toString(hits.throwSites.stream().toArray())
                + ",\"methods\":" + methods + ",\"stacks\":" + stacks + "}";
    }

    private int stackNumber(StackTraceElement[] stack) {
        StringJoiner frames = new StringJoiner(",", "[", "]");
        for (int i = 0; i < Math.min(stack.length, MAX_FRAMES); i++) {
            StackTraceElement frame = stack[i];
            if (frame.getClassName().startsWith("org.junit.")) {
                break;
            }
            frames.add("{\"class\":" + quote(frame.getClassName()) + ",\"method\":" + quote(frame.getMethodName())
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
        return "{\"class\":" + quote(className) + ",\"method\":" + quote(method) + "}";
    }

    /** A lone surrogate needs no care: the UTF-8 writer turns it into a question mark. */
    private static String quote(String text) {
        if (text == null) {
            return "null";
        }
        StringBuilder quoted = new StringBuilder("\"");
        for (char c : text.toCharArray()) {
            if (c < ' ' || c == '"' || c == '\\') {
                quoted.append("\\u").append(Integer.toHexString(0x10000 | c).substring(1));
            } else {
                quoted.append(c);
            }
        }
        return quoted.append('"').toString();
    }

    private void send(String line) {
        try {
            out.write(line + "\n");
            out.flush();
        } catch (IOException throwlineIsGone) {
            Runtime.getRuntime().halt(0);
        }
    }
}
