package throwline.runner.limits;

import java.lang.management.ClassLoadingMXBean;
import java.lang.management.ManagementFactory;
import java.lang.management.ThreadMXBean;

/**
 * Tells a program that is slow in a library, as one that opens a key store is. Fuel does not count that work. The thread's own
 * CPU time does, and depends little on what else the machine has to do.
 */
public final class SlowRuns {
    /** An ordinary program takes a hundredth of this, which leaves room for a much slower machine. */
    private static final long LEAST_MILLIS = 20;
    private static final long NANOS_PER_MILLI = 1_000_000;

    private final ThreadMXBean threads = ManagementFactory.getThreadMXBean();
    private final ClassLoadingMXBean classes = ManagementFactory.getClassLoadingMXBean();
    private long nanosAtStart;
    private long classesAtStart;

    public void programBegins() {
        classesAtStart = classes.getTotalLoadedClassCount();
        nanosAtStart = threads.getCurrentThreadCpuTime();
    }

    /** The milliseconds that the program took, or 0 if it was not slow. One that loads classes is slow only that once. */
    public long programEnds() {
        long millis = (threads.getCurrentThreadCpuTime() - nanosAtStart) / NANOS_PER_MILLI;
        boolean hasLoaded = classes.getTotalLoadedClassCount() != classesAtStart;
        return millis >= LEAST_MILLIS && !hasLoaded ? millis : 0;
    }
}
