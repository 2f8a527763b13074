package throwline.runner.limits;

import com.sun.management.UnixOperatingSystemMXBean;
import java.lang.management.ManagementFactory;
import java.lang.management.OperatingSystemMXBean;

/**
 * No program closes what it opens, and a server's event loop holds a dozen descriptors. A JVM that has run out of them
 * cannot even load a class.
 */
public final class OpenFiles {
    /** Far more than the jars of any class path. */
    private static final long MOST = 4000;

    private OpenFiles() {}

    public static boolean areTooMany() {
        OperatingSystemMXBean system = ManagementFactory.getOperatingSystemMXBean();
        if (!(system instanceof UnixOperatingSystemMXBean)) {
            return false;
        }
        UnixOperatingSystemMXBean unix = (UnixOperatingSystemMXBean) system;
        try {
            return unix.getOpenFileDescriptorCount() > Math.min(MOST, unix.getMaxFileDescriptorCount() / 2);
        } catch (InternalError noneIsLeftToCountThem) {
            return true;
        }
    }
}
