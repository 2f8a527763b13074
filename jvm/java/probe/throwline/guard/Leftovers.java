package throwline.guard;

import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;

/**
 * The threads and shutdown hooks that a test leaves behind. In its owner's build they go on after the test, so their
 * effects are the test's too.
 */
public final class Leftovers {
    private static final long GRACE_MILLIS = 1000;
    private static final Queue<Thread> THREADS = new ConcurrentLinkedQueue<>();
    private static final Queue<Thread> HOOKS = new ConcurrentLinkedQueue<>();

    /** Set while a candidate runs, but not during the set-up of its class. */
    public static volatile boolean isCollecting;

    private Leftovers() {}

    public static void startsThread(Object thread) {
        if (isCollecting && !new Callers().isJdkSettingUp()) {
            THREADS.add((Thread) thread);
        }
    }

    public static void addsShutdownHook(Object hook) {
        if (isCollecting && hook != null && !new Callers().isJdkSettingUp()) {
            HOOKS.add((Thread) hook);
        }
    }

    /** Runs them to their end, under the guard. */
    public static void runShutdownHooks() {
        for (Thread hook = HOOKS.poll(); hook != null; hook = HOOKS.poll()) {
            if (Runtime.getRuntime().removeShutdownHook(hook)) {
                hook.start();
                THREADS.add(hook);
            }
        }
        awaitThreads();
    }

    /** Work that is still to come after a grace period counts as an attempt. */
    public static void awaitThreads() {
        // A thread that is being waited for may start another.
        isCollecting = true;
        long end = System.nanoTime() + GRACE_MILLIS * 1_000_000;
        for (Thread thread = THREADS.poll(); thread != null; thread = THREADS.poll()) {
            while (hasWorkLeft(thread) && System.nanoTime() < end) {
                pause();
            }
            if (hasWorkLeft(thread)) {
                Attempts.note("leaves a thread at work");
            }
        }
        isCollecting = false;
    }

    private static boolean hasWorkLeft(Thread thread) {
        Thread.State state = thread.getState();
        if (state != Thread.State.TIMED_WAITING) {
            return state == Thread.State.RUNNABLE || state == Thread.State.BLOCKED;
        }
        // A pool's idle worker also waits with a time limit, but in the JDK's code alone and on no timer.
        for (StackTraceElement frame : thread.getStackTrace()) {
            String owner = frame.getClassName();
            if (!Callers.isOfJdk(owner) || owner.contains("Timer") || owner.contains("Delay")) {
                return true;
            }
        }
        return false;
    }

    private static void pause() {
        try {
            Thread.sleep(5);
        } catch (InterruptedException byTheTest) {
            // The wait goes on until its limit.
        }
    }
}
