package throwline.guard;

import java.io.FileOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.charset.StandardCharsets;
import java.util.concurrent.atomic.AtomicInteger;

/**
 * What the code in this JVM has tried that no test may. The record outlasts the refusal, which the code may swallow.
 * Each description completes the sentence "it ...".
 */
public final class Attempts {
    private static final int MAX_LOGGED = 1000;
    private static final AtomicInteger REFUSALS = new AtomicInteger();

    private static volatile String first;
    private static volatile String lastRefused;
    /** In the build's own test JVM, which has no channel to throwline; else null. */
    private static OutputStream log;

    private Attempts() {}

    static void start(Rules rules) throws IOException {
        if (rules.one("log") != null) {
            log = new FileOutputStream(rules.one("log"), true);
        }
    }

    /** Returns the first attempt since the last call, or null. */
    public static String take() {
        String taken = first;
        first = null;
        return taken;
    }

    /** How many effects have been refused so far. */
    public static int refusals() {
        return REFUSALS.get();
    }

    public static String lastRefused() {
        return lastRefused;
    }

    /** For what harms nothing, but would make a test depend on this machine. */
    static void note(String what) {
        if (first == null) {
            first = what;
        }
    }

    /** Stops the effect, unless it is the harness's own. The JDK is written to expect this exception at these places. */
    static void refuse(String what, Callers callers) {
        if (callers.isHarness()) {
            return;
        }
        note(what);
        lastRefused = what;
        if (REFUSALS.incrementAndGet() <= MAX_LOGGED && log != null) {
            write(what, callers);
        }
        throw new SecurityException("throwline refused this call, because it " + what);
    }

    /** One line: the description, then each frame as {@code class#method}, with tabs between. */
    private static void write(String what, Callers callers) {
        StringBuilder line = new StringBuilder(what.replace('\t', ' ').replace('\n', ' '));
        for (StackTraceElement frame : callers.frames) {
            line.append('\t').append(frame.getClassName()).append('#').append(frame.getMethodName());
        }
        try {
            log.write(line.append('\n').toString().getBytes(StandardCharsets.UTF_8));
        } catch (IOException unrecorded) {
            // An attempt that nobody hears of would let its test pass.
            Runtime.getRuntime().halt(1);
        }
    }
}
