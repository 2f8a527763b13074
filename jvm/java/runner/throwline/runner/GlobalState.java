package throwline.runner;

import java.io.InputStream;
import java.io.PrintStream;
import java.util.Locale;
import java.util.Properties;
import java.util.Set;
import java.util.TimeZone;

/** The JVM-wide state that a fresh class loader does not reset. */
final class GlobalState {
    private final TimeZone timeZone = TimeZone.getDefault();
    private final Properties properties = (Properties) System.getProperties().clone();
    private final Locale locale = Locale.getDefault();
    private final InputStream in = System.in;
    private final PrintStream out = System.out;
    private final PrintStream err = System.err;
    private final Set<Thread> threads = Thread.getAllStackTraces().keySet();

    /** Returns false if a new thread still runs: it could act during a later test. */
    boolean restore() {
        System.setProperties(properties);
        Locale.setDefault(locale);
        TimeZone.setDefault(timeZone);
        System.setIn(in);
        System.setOut(out);
        System.setErr(err);
        return threads.containsAll(Thread.getAllStackTraces().keySet());
    }
}
