package throwline.probe;

import java.io.File;
import java.net.URL;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.nio.file.Paths;
import java.util.Collections;
import java.util.List;

/**
 * What fenced code calls before it does something that no generated test should do. A search tries
 * odd arguments by the thousand, so such a run is stopped and thrown away. This is no sandbox: only
 * the project's own classes are fenced.
 */
public final class Fence {
    private static final int MAX_ARRAY_LENGTH = 1 << 20;
    private static final long FROZEN_MILLIS = 1_700_000_000_000L;
    private static final Refusal REFUSAL = new Refusal();

    /** The one folder that may be written to. */
    public static Path scratch;
    /** Folders of test data, which may be read. */
    public static List<Path> readable = Collections.emptyList();
    /** The main classes, if the build runs them as a named module; else null. */
    public static Path module;
    /** It stays set even if the project's code catches the error. */
    public static boolean isRefused;
    /** The run set a static field or started a thread, which other tests could notice. */
    public static boolean leavesTraces;
    public static boolean hasWritten;

    private Fence() {}

    private static final class Refusal extends Error {
        private static final long serialVersionUID = 1L;

        Refusal() {
            super("refused by throwline", null, false, false);
        }
    }

    public static void refuse() {
        isRefused |= Thread.currentThread() == Steering.searcher;
        throw REFUSAL;
    }

    /** Before a call that may wait for ever. */
    public static void blocks() {
        if (Thread.currentThread() == Steering.searcher) {
            refuse();
        }
    }

    /** A class may do this as it is initialised, since any use of the class would. */
    public static void setsGlobal() {
        if (!Steering.isInitialising()) {
            refuse();
        }
    }

    public static void leaveTrace() {
        leavesTraces |= !Steering.isInitialising();
    }

    public static void allocates(int length) {
        if (length > MAX_ARRAY_LENGTH && !Steering.isInitialising()) {
            refuse();
        }
    }

    public static long now() {
        return FROZEN_MILLIS;
    }

    public static void reads(Object file) {
        Path path = pathOf(file);
        if (path == null || Steering.isInitialising()) {
            return;
        }
        Path whole = path.toAbsolutePath().normalize();
        boolean isData = whole.startsWith(scratch) || readable.stream().anyMatch(whole::startsWith);
        if (!isData && (path.isAbsolute() || !whole.startsWith(Paths.get("").toAbsolutePath()) || Files.exists(whole))) {
            refuse();
        }
    }

    public static void writes(Object file) {
        Path path = pathOf(file);
        if (path != null && !path.toAbsolutePath().normalize().startsWith(scratch) || scratch.equals(path)) {
            refuse();
        }
        hasWritten = true;
    }

    public static void opens(Object file, String mode) {
        if ("r".equals(mode)) {
            reads(file);
        } else {
            writes(file);
        }
    }

    /** A resource on the class path is read through a URL too. */
    public static void connects(Object url) {
        if (url instanceof URL) {
            String whole = ((URL) url).toExternalForm();
            boolean isFolder = whole.startsWith("file:") ? new File(((URL) url).getPath()).isDirectory() : !whole.matches(".*\\.[^/]+");
            if (isFolder || !whole.matches("(jar:)?file:/(?!/).*")) {
                refuse();
            }
        }
    }

    /** What a folder of the class path holds depends on who runs the test. */
    public static void findsResource(String name) {
        if (name != null && (name.matches("(?s)(.*/)?\\.*") || name.contains("throwline")) && !Steering.isInitialising()) {
            refuse();
        }
    }

    /** On the module path a class loader does not find a resource in a module's package, as it does here. */
    public static void findsThroughLoader(String name) {
        findsResource(name);
        boolean isInModule = module != null && name != null && new File(module.toFile(), name).isFile();
        if (isInModule && name.contains("/") && !name.startsWith("META-INF/") && !Steering.isInitialising()) {
            refuse();
        }
    }

    private static Path pathOf(Object file) {
        try {
            if (file instanceof File || file instanceof String) {
                return Paths.get(file.toString());
            }
        } catch (InvalidPathException unnameable) {
            refuse();
        }
        return file instanceof Path ? (Path) file : null;
    }
}
