package throwline.runner.limits;

/**
 * Ends a search's JVM whose program only waits, as a library's client does for an answer that cannot come. A program
 * that works keeps its whole time limit, which is long in a new JVM.
 */
public final class WaitWatch {
    private static final int MAX_LOOKS = 8;

    /** The thread of the program that runs; null between two. */
    private Thread searcher;
    private int looks;

    public synchronized void programBegins() {
        searcher = Thread.currentThread();
        looks = 0;
    }

    public synchronized void programEnds() {
        searcher = null;
    }

    /** Called five times a second, once the answers so far have gone out. */
    public synchronized void look() {
        Thread.State state = searcher == null ? null : searcher.getState();
        looks = state == Thread.State.WAITING || state == Thread.State.TIMED_WAITING ? looks + 1 : 0;
        if (looks == MAX_LOOKS && !isMakingMockitoReady()) {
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
