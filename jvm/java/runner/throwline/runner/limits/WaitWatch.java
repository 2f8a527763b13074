package throwline.runner.limits;

/**
 * Ends a search's JVM whose program only waits, as a library's client does for an answer that cannot come. A program
 * that works keeps its whole time limit, which is long in a new JVM. Shorter waits, such as a client's pauses between its
 * attempts, are added up, so that a search can give up on them too.
 */
public final class WaitWatch {
    public static final long MILLIS_BETWEEN_LOOKS = 200;
    private static final int MAX_LOOKS = 8;

    /** The thread of the program that runs; null between two. */
    private Thread searcher;
    /** Those in a row that have found it waiting. */
    private int looks;
    private long waitedMillis;

    public synchronized void programBegins() {
        searcher = Thread.currentThread();
        looks = 0;
        waitedMillis = 0;
    }

    /** Returns about how long it has waited. A short wait is seen only now and then, and counts for the others too. */
    public synchronized long programEnds() {
        searcher = null;
        return waitedMillis;
    }

    /** Called five times a second, once the answers so far have gone out. */
    public synchronized void look() {
        Thread.State state = searcher == null ? null : searcher.getState();
        boolean waits = (state == Thread.State.WAITING || state == Thread.State.TIMED_WAITING) && !isMakingMockitoReady();
        looks = waits ? looks + 1 : 0;
        waitedMillis += waits ? MILLIS_BETWEEN_LOOKS : 0;
        if (looks == MAX_LOOKS) {
            Runtime.getRuntime().halt(1);
        }
    }

    /** Mockito's first use waits for its agent, which takes long on a busy machine. */
    private boolean isMakingMockitoReady() {
        for (StackTraceElement frame : searcher.getStackTrace()) {
            if (frame.getClassName().startsWith("net.bytebuddy.agent.")) {
                return true;
            }
        }
        return false;
    }
}
