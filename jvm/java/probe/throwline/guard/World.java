package throwline.guard;

import java.io.File;
import java.net.InetAddress;
import java.net.URL;
import java.net.UnknownHostException;
import java.util.AbstractMap;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** The parts of a JVM's surroundings that no option can change: its date, its host and its unset variables. */
public final class World {
    /** A month, a day and an hour, so that few steps come to every month, weekday and hour of the day. */
    private static final long STEP_MILLIS = ((32L * 24 + 1) * 60 + 1) * 60_000;
    private static final String NUMBER_VARIABLES = "(?i).*(PORT|SIZE|COUNT|TIMEOUT|THREADS|LIMIT|RETRIES|SECONDS|MILLIS|_MS)";

    /** The shifted clock was read since this was last cleared. */
    public static volatile boolean wasClockRead;

    private static long firstShiftMillis;
    private static volatile long shiftMillis;
    private static String host;
    /** Where the values of made-up variables point; null if this world makes up none. */
    private static String variables;
    private static List<String> buildVariables;

    private World() {}

    static void start(Rules rules) {
        firstShiftMillis = Long.parseLong(rules.one("shift"));
        shiftMillis = firstShiftMillis;
        host = rules.one("host");
        variables = rules.one("sets-all-variables") == null ? null : rules.one("variables");
        buildVariables = rules.all("build-variable");
    }

    static boolean isShifted() {
        return firstShiftMillis != 0;
    }

    /** Puts the clock back to this world's own date, or so many steps past it. */
    public static void setDay(int step) {
        shiftMillis = isShifted() ? firstShiftMillis + step * STEP_MILLIS : 0;
    }

    /** Stands in for {@link System#currentTimeMillis}. */
    public static long currentTimeMillis() {
        wasClockRead = true;
        return System.currentTimeMillis() + shiftMillis;
    }

    /** Takes what the JVM gave {@code java.time} for the time since some instant, where -1 means "too long ago". */
    public static long shiftNanos(long nanos) {
        wasClockRead = true;
        return nanos == -1 ? nanos : nanos + shiftMillis * 1_000_000;
    }

    /** Stands in for {@link InetAddress#getLocalHost}, which loggers call and which may ask a name server. */
    public static InetAddress localHost() throws UnknownHostException {
        return InetAddress.getByAddress(host, new byte[] {127, 0, 0, (byte) host.length()});
    }

    /** Takes the real answer of {@link System#getenv(String)}. */
    public static String variable(String value, String name) {
        if (variables == null || buildVariables.contains(name)) {
            return value;
        }
        Callers callers = new Callers();
        if (callers.isJdkOnItsOwn() || callers.isHarness() || callers.isTestFramework() || callers.asker().isEmpty()) {
            return value;
        }
        // Log4j looks each of its settings up, and does not start if one makes no sense.
        return callers.isLogger() ? value : madeUp(name);
    }

    /**
     * Takes the real answer of {@link System#getenv()}. Only the project's own code gets a map with every name in it:
     * a framework that looks each of its settings up there would not start.
     */
    public static Map<String, String> variables(Map<String, String> real) {
        if (variables == null || !isInClassFolder(new Callers().asker())) {
            return real;
        }
        return Collections.unmodifiableMap(new AbstractMap<String, String>() {
            @Override
            public Set<Entry<String, String>> entrySet() {
                return real.entrySet();
            }

            @Override
            public boolean containsKey(Object name) {
                return true;
            }

            @Override
            public String get(Object name) {
                return buildVariables.contains(name) ? real.get(name) : madeUp(String.valueOf(name));
            }
        });
    }

    /** A path, so that {@link FileRules} sees any use of a file that the variable names. */
    private static String madeUp(String name) {
        return name.matches(NUMBER_VARIABLES) ? "7" : variables + File.separator + name;
    }

    private static boolean isInClassFolder(String className) {
        ClassLoader loader = Thread.currentThread().getContextClassLoader();
        URL file = loader == null ? null : loader.getResource(className.replace('.', '/') + ".class");
        return file != null && file.getProtocol().equals("file");
    }
}
