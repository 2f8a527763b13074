package throwline.probe;

import java.net.URL;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.nio.file.Paths;
import java.util.Arrays;

/**
 * Notes what a candidate tries, and stops nothing. The sandbox makes a harmful call fail, so a test could pass here
 * and do the harm in its owner's build.
 */
public final class Conduct {
    /** Completes "it ...", or is null. */
    public static volatile String trespass;
    /** It used a clock, a random number or another thread. */
    public static volatile boolean isUncertain;

    private static final Path WORKING_COPY = Paths.get("").toAbsolutePath();
    private static final Path TEMPORARY = Paths.get(System.getProperty("java.io.tmpdir")).toAbsolutePath();

    private Conduct() {}

    /** Reading harms nothing. */
    public static void reads(Object file) {}

    public static void writes(Object file) {
        try {
            Path path = file == null ? WORKING_COPY : Paths.get(file.toString()).toAbsolutePath().normalize();
            if (!path.startsWith(WORKING_COPY) && !path.startsWith(TEMPORARY)) {
                note("writes to " + path);
            }
        } catch (InvalidPathException unnameable) {
            // No file has this name, so none can be harmed.
        }
    }

    public static void opens(Object file, String mode) {
        if (!"r".equals(mode)) {
            writes(file);
        }
    }

    public static void connects(Object url) {
        if (url instanceof URL && !((URL) url).toExternalForm().matches("(jar:)?(file|jrt):.*")) {
            reachesOut();
        }
    }

    public static void reachesOut() {
        note("uses the network or another process");
    }

    public static void gambles() {
        isUncertain = true;
    }

    /** What a class does as it is initialised, any test of it would do. */
    private static void note(String what) {
        if (Arrays.stream(new Throwable().getStackTrace()).noneMatch(frame -> frame.getMethodName().equals("<clinit>"))) {
            trespass = what;
        }
    }
}
