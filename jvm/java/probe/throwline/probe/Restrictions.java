package throwline.probe;

import java.io.File;
import java.io.IOException;
import java.lang.reflect.Proxy;
import java.net.URISyntaxException;
import java.net.URL;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Executor;
import throwline.guard.FileRules;

/**
 * What the project's classes call in a search before something that would make a test slow, flaky or costly. A search
 * tries odd arguments by the thousand, so such a run is stopped and thrown away. Files, processes and the network are
 * the business of {@code throwline.guard}.
 */
public final class Restrictions {
    private static final int MAX_ARRAY_LENGTH = 1 << 20;
    private static final long FROZEN_MILLIS = 1_700_000_000_000L;
    private static final Refusal REFUSAL = new Refusal();

    /** The main classes, if the build runs them as a named module; else null. */
    public static Path module;
    /** It stays set even if the project's code catches the error. */
    public static boolean isRefused;
    /** The run set a static field or started a thread, which other tests could notice. */
    public static boolean leavesTraces;
    /** The run drew a random number, so the next may end otherwise. */
    public static boolean hasDrawn;
    /** The run read an environment variable, so it may end otherwise on another machine. */
    public static boolean hasReadVariable;

    private Restrictions() {}

    private static final class Refusal extends Error {
        private static final long serialVersionUID = 1L;

        Refusal() {
            super("refused by throwline", null, false, false);
        }
    }

    public static void refuse() {
        isRefused |= Thread.currentThread() == BranchDistances.searcher;
        throw REFUSAL;
    }

    /** Before a call that may wait for ever. */
    public static void blocks() {
        if (Thread.currentThread() == BranchDistances.searcher) {
            refuse();
        }
    }

    public static void refuseUnlessMock(Object receiver) {
        if (!isMockOrNull(receiver)) {
            refuse();
        }
    }

    /** Takes the place of {@code executor.execute(task)}. A mock has no thread of its own to start. */
    public static void execute(Executor executor, Runnable task) {
        if (isMockOrNull(executor)) {
            executor.execute(task);
        } else {
            leaveTrace();
        }
    }

    /** Every version of Mockito has its name in that of the class which it writes for an interface. */
    private static boolean isMockOrNull(Object receiver) {
        return receiver == null || receiver.getClass().getName().contains("Mockito");
    }

    /** Before a call that waits for a future. One that is complete answers at once, and so does an open latch. */
    public static void waitsFor(Object future) {
        if (isMockOrNull(future)) {
            return;
        }
        boolean isComplete = future.getClass() == CompletableFuture.class && ((CompletableFuture<?>) future).isDone();
        boolean isOpen = future.getClass() == CountDownLatch.class && ((CountDownLatch) future).getCount() == 0;
        if (!isComplete && !isOpen) {
            blocks();
        }
    }

    /** A class may do this as it is initialised, since any use of the class would. */
    public static void setsGlobal() {
        if (!BranchDistances.isInitialising()) {
            refuse();
        }
    }

    public static void leaveTrace() {
        leavesTraces |= !BranchDistances.isInitialising();
    }

    /** A real database keeps threads and tables after the run. */
    public static void leaveTraceUnlessMock(Object receiver) {
        if (!isMockOrNull(receiver) && !Proxy.isProxyClass(receiver.getClass())) {
            leaveTrace();
        }
    }

    public static void draws() {
        hasDrawn = true;
    }

    public static void readsVariable() {
        hasReadVariable |= !BranchDistances.isInitialising();
    }

    public static void allocates(int length) {
        if (length > MAX_ARRAY_LENGTH && !BranchDistances.isInitialising()) {
            refuse();
        }
    }

    public static long now() {
        return FROZEN_MILLIS;
    }

    /** Of the project's files, a program may read only those in these folders, and find that another does not exist. */
    public static void readOnlyTestData(List<String> folders) throws IOException {
        String project = new File("").getCanonicalPath();
        List<String> data = new ArrayList<>();
        for (String folder : folders) {
            FileRules.allowReading(folder);
            data.add(new File(folder).getCanonicalPath());
        }
        FileRules.mayRead = path -> !FileRules.isIn(path, project) || BranchDistances.isInitialising()
                || data.stream().anyMatch(folder -> FileRules.isIn(path, folder)) || !new File(path).exists();
    }

    /** What a folder of the class path holds depends on who runs the test. */
    public static void findsResource(String name) {
        if (name == null || BranchDistances.isInitialising()) {
            return;
        }
        if (name.matches("(?s)(.*/)?\\.*") || name.contains("throwline") || isPackage(name)) {
            refuse();
        }
    }

    private static boolean isPackage(String name) {
        ClassLoader loader = Thread.currentThread().getContextClassLoader();
        if (loader == null) {
            return false;
        }
        try {
            // A jar may have a folder of the same name, and come first only in the search.
            for (URL found : Collections.list(loader.getResources(name.startsWith("/") ? name.substring(1) : name))) {
                if (found.getPath().endsWith("/") || (found.getProtocol().equals("file") && new File(found.toURI()).isDirectory())) {
                    return true;
                }
            }
        } catch (IOException | URISyntaxException unreadable) {
            return true;
        }
        return false;
    }

    /** On the module path a class loader does not find a resource in a module's package, as it does here. */
    public static void findsThroughLoader(String name) {
        findsResource(name);
        boolean isInModule = module != null && name != null && new File(module.toFile(), name).isFile();
        if (isInModule && name.contains("/") && !name.startsWith("META-INF/") && !BranchDistances.isInitialising()) {
            refuse();
        }
    }
}
