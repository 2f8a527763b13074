package throwline.guard;

/** Who is behind a call into the JDK, as the current thread's stack shows it. */
final class Callers {
    private static final String[] JDK = {"java.", "javax.", "jdk.", "sun.", "com.sun.org.apache.", "com.sun.crypto.", "throwline.guard."};
    /** The parts of throwline and of the build that share a JVM with the tests, and talk to the outside themselves. */
    private static final String[] HARNESS = {
        "throwline.runner.Main", "throwline.runner.ScratchFiles",
        "org.apache.maven.surefire.", "org.gradle.", "worker.org.gradle.", "net.rubygrapefruit.", "org.jacoco.",
    };
    private static final String[] LOGGERS = {"ch.qos.logback.", "org.apache.logging.", "org.apache.log4j.", "org.tinylog."};
    private static final String[] TEST_FRAMEWORKS = {"org.junit.", "org.testng."};

    /** Innermost first. */
    final StackTraceElement[] frames = new Throwable().getStackTrace();
    /** The position of the innermost frame that is not the JDK's; past the end on a thread of the JDK's own. */
    private final int asker;

    Callers() {
        int at = 0;
        while (at < frames.length && isOfJdk(frames[at].getClassName())) {
            at++;
        }
        asker = at;
    }

    static boolean isOfJdk(String className) {
        return startsWithAny(className, JDK);
    }

    /** The class that called into the JDK; empty if none did. */
    String asker() {
        return asker < frames.length ? frames[asker].getClassName() : "";
    }

    boolean isHarness() {
        String asker = asker();
        boolean isProbeOfExtension = asker.startsWith("throwline.") && asker.indexOf(".probe.") > "throwline.".length();
        return isProbeOfExtension || startsWithAny(asker, HARNESS);
    }

    boolean isTestFramework() {
        return startsWithAny(asker(), TEST_FRAMEWORKS);
    }

    boolean isLogger() {
        return startsWithAny(asker(), LOGGERS) || passesThrough("java.util.logging.");
    }

    /** Whether one of the JDK's own classes is being initialised. */
    boolean isJdkSettingUp() {
        for (int at = 0; at < asker; at++) {
            if (frames[at].getMethodName().equals("<clinit>")) {
                return true;
            }
        }
        return false;
    }

    /** Whether the JDK is setting itself up or loading a class, rather than doing what the asker asked for. */
    boolean isJdkOnItsOwn() {
        for (int at = 0; at < asker; at++) {
            if (frames[at].getMethodName().equals("doPrivileged") || frames[at].getClassName().endsWith("ClassLoader")) {
                return true;
            }
        }
        return isJdkSettingUp() || passesThrough("sun.security.") || passesThrough("java.util.ServiceLoader");
    }

    private boolean passesThrough(String prefix) {
        for (int at = 0; at < asker; at++) {
            if (frames[at].getClassName().startsWith(prefix)) {
                return true;
            }
        }
        return false;
    }

    private static boolean startsWithAny(String className, String[] prefixes) {
        for (String prefix : prefixes) {
            if (className.startsWith(prefix)) {
                return true;
            }
        }
        return false;
    }
}
