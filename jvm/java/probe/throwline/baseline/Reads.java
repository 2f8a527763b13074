package throwline.baseline;

import java.io.File;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.StandardOpenOption;
import java.util.List;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;

/** Logs the names of the files and variables that this JVM reads or changes, each once and at once, since the JVM may be killed. */
public final class Reads {
    private static final int MAX_ENTRIES = 100_000;
    /** The mode that {@code RandomAccessFile} makes of "r". */
    private static final int READ_ONLY = 1;
    private static final Set<String> SEEN = ConcurrentHashMap.newKeySet();

    private static OutputStream log;

    private Reads() {}

    static void start(File folder) throws IOException {
        log = new FileOutputStream(new File(folder, "reads-" + UUID.randomUUID()));
        note("folder", System.getProperty("user.dir"));
    }

    /** Called by the JDK's hooked methods. {@code subject} is a name, a path or a process builder, and null if the kind has none. */
    public static void note(String kind, Object subject) {
        String name = nameOf(subject);
        // The cache knows the classes already.
        if (name.endsWith(".class") || (kind.equals("process") && isCalledByTooling())) {
            return;
        }
        String line = SEEN.size() < MAX_ENTRIES ? kind + "=" + name.replace('\n', '\0') + "\n" : "too-many=\n";
        if (SEEN.add(line)) {
            write(line.getBytes(StandardCharsets.UTF_8));
        }
    }

    /** A process is known by its program alone, since its arguments may hold a secret. */
    private static String nameOf(Object subject) {
        if (subject instanceof ProcessBuilder) {
            List<String> command = ((ProcessBuilder) subject).command();
            return command.isEmpty() ? "" : String.valueOf(command.get(0));
        }
        return subject == null ? "" : subject.toString();
    }

    public static void opensChannel(Object file, Set<?> options) {
        if (options != null && (options.contains(StandardOpenOption.WRITE) || options.contains(StandardOpenOption.APPEND)
                || options.contains(StandardOpenOption.DELETE_ON_CLOSE))) {
            note("change", file);
        }
    }

    public static void opensForRandomAccess(Object file, int mode) {
        if (mode != READ_ONLY) {
            note("change", file);
        }
    }

    /** Mockito attaches its agent through a child process, and Surefire watches its parent through one. No test depends on those. */
    private static boolean isCalledByTooling() {
        for (StackTraceElement frame : new Throwable().getStackTrace()) {
            if (!frame.getClassName().startsWith("java.") && !frame.getClassName().startsWith("throwline.")) {
                return frame.getClassName().startsWith("net.bytebuddy.") || frame.getClassName().startsWith("org.apache.maven.surefire.");
            }
        }
        return false;
    }

    private static synchronized void write(byte[] line) {
        try {
            log.write(line);
        } catch (IOException diskIsFull) {
            // With a read missing from the log, a stale result would pass for a current one.
            Runtime.getRuntime().halt(1);
        }
    }
}
