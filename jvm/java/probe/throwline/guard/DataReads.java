package throwline.guard;

import java.io.File;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/** The project's files, other than code, that a test has read or asked for. Another module's tests may change them. */
public final class DataReads {
    private static final String JDK = System.getProperty("java.home");
    private static final Map<String, Read> READS = new ConcurrentHashMap<>();

    public static final class Read {
        public final String path;
        /** The class that called into the JDK. */
        public final String asker;
        /** A class loader looked for a resource there and found none, as libraries do for their optional settings. */
        public final boolean isVainLookup;

        Read(String path, String asker, boolean isVainLookup) {
            this.path = path;
            this.asker = asker;
            this.isVainLookup = isVainLookup;
        }
    }

    private DataReads() {}

    static void note(String path) {
        if (path.endsWith(".class") || path.endsWith(".jar") || FileRules.isIn(path, JDK) || READS.containsKey(path)) {
            return;
        }
        Callers callers = new Callers();
        if (callers.isHarness() || callers.isTestFramework() || callers.isLogger() || callers.asker().isEmpty()) {
            return;
        }
        READS.put(path, new Read(path, callers.asker(), callers.isJdkOnItsOwn() && !new File(path).isFile()));
    }

    /** Those since the last call. */
    public static List<Read> take() {
        List<Read> taken = new ArrayList<>(READS.values());
        READS.clear();
        return taken;
    }
}
