package throwline.runner;

import java.io.InputStream;
import java.io.PrintStream;
import java.net.CookieHandler;
import java.net.ProxySelector;
import java.util.HashSet;
import java.util.Locale;
import java.util.Objects;
import java.util.Properties;
import java.util.Set;
import java.util.TimeZone;

/** The JVM-wide state that a fresh class loader does not reset. */
public final class GlobalState {
    /** The JDK sets these by itself, when it first needs them. */
    private static final String SET_BY_JDK = "user\\.timezone|(sun|jdk|awt|java\\.awt)\\..*";

    private final TimeZone timeZone = TimeZone.getDefault();
    private final Properties properties = (Properties) System.getProperties().clone();
    private final Locale locale = Locale.getDefault();
    private final Locale formatLocale = Locale.getDefault(Locale.Category.FORMAT);
    private final Locale displayLocale = Locale.getDefault(Locale.Category.DISPLAY);
    private final InputStream in = System.in;
    private final PrintStream out = System.out;
    private final PrintStream err = System.err;
    private final Thread.UncaughtExceptionHandler handler = Thread.getDefaultUncaughtExceptionHandler();
    private final CookieHandler cookies = CookieHandler.getDefault();
    private final ProxySelector proxies = ProxySelector.getDefault();
    private final Set<Thread> threads = Thread.getAllStackTraces().keySet();

    /** Notes the state as it is now. */
    public GlobalState() {}

    /** Something that is no longer as it was, or null. */
    String changed() {
        Set<String> names = new HashSet<>(properties.stringPropertyNames());
        names.addAll(System.getProperties().stringPropertyNames());
        for (String name : names) {
            if (!Objects.equals(properties.getProperty(name), System.getProperty(name)) && !name.matches(SET_BY_JDK)) {
                return "the system property " + name;
            }
        }
        if (!locale.equals(Locale.getDefault()) || !formatLocale.equals(Locale.getDefault(Locale.Category.FORMAT))) {
            return "the default locale";
        } else if (!timeZone.equals(TimeZone.getDefault())) {
            return "the default time zone";
        } else if (in != System.in || out != System.out || err != System.err) {
            return "a standard stream";
        } else if (handler != Thread.getDefaultUncaughtExceptionHandler()) {
            return "the handler of uncaught exceptions";
        } else if (cookies != CookieHandler.getDefault() || proxies != ProxySelector.getDefault()) {
            return "a default of the JDK's networking";
        }
        return null;
    }

    /** Returns false if a new thread still runs: it could act during a later test. */
    public boolean restore() {
        System.setProperties(properties);
        Locale.setDefault(locale);
        Locale.setDefault(Locale.Category.FORMAT, formatLocale);
        Locale.setDefault(Locale.Category.DISPLAY, displayLocale);
        TimeZone.setDefault(timeZone);
        System.setIn(in);
        System.setOut(out);
        System.setErr(err);
        Thread.setDefaultUncaughtExceptionHandler(handler);
        CookieHandler.setDefault(cookies);
        ProxySelector.setDefault(proxies);
        return threads.containsAll(Thread.getAllStackTraces().keySet());
    }
}
