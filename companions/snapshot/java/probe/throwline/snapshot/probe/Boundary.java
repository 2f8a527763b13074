package throwline.snapshot.probe;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.io.Writer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;

/**
 * What probed classes call where control passes between the client and the library. Each crossing opens with a method
 * that gives a token, which is null if it is not recorded. Each test becomes one line of JSON in the log.
 */
public final class Boundary {
    private static final int MAX_THREADS = 64;
    private static final ThreadLocal<Lane> LANE = new ThreadLocal<>();

    /** Those of the running test. */
    private static volatile List<Lane> lanes = new CopyOnWriteArrayList<>();
    private static Writer log;
    /** The class and method of the running test, if there is one. */
    private static String[] running;
    private static long startedAt;

    private Boundary() {}

    static synchronized void start(Path file) throws IOException {
        log = Files.newBufferedWriter(file, StandardOpenOption.CREATE, StandardOpenOption.APPEND);
        // The JVM before this one may have been killed within a line.
        log.write('\n');
    }

    /** A call of the library, or a read of its field. {@code signature} is a hash of the name and descriptor. */
    public static Object call(Object receiver, int site, int signature) {
        return lane().call(site, signature, receiver);
    }

    /** A call through a type such as {@code Iterator}, which may or may not lead into the library. */
    public static Object callIfLibrarys(Object receiver, int site, int signature) {
        boolean isLibrarys = receiver != null && Origin.of(receiver.getClass()).side == Origin.Side.LIBRARY;
        return isLibrarys ? call(receiver, site, signature) : null;
    }

    /** The start of a client's method or lambda that the library may be calling. */
    public static Object callback(Object receiver, int site, int signature) {
        Lane lane = LANE.get();
        return lane == null ? null : lane.callback(site, signature, receiver, false);
    }

    /** The same for one that the library declares, which it may also call on a thread of its own. */
    public static Object declaredCallback(Object receiver, int site, int signature) {
        return lane().callback(site, signature, receiver, true);
    }

    /** A static initialiser is recorded apart from the test that happens to be first to need it. */
    public static Object initialiser(String className) {
        Lane lane = new Lane(null);
        lane.interrupted = LANE.get();
        lane.initialisedClass = className;
        LANE.set(lane);
        return lane;
    }

    public static void argument(Object value, Object token) {
        if (token != null) {
            ((Interaction) token).argument(value);
        }
    }

    public static void returned(Object value, Object token) {
        if (token != null) {
            close(token, "returns", value);
        }
    }

    public static void ended(Object token) {
        if (token != null) {
            close(token, null, null);
        }
    }

    public static void threw(Throwable thrown, Object token) {
        if (token != null) {
            close(token, "throws", thrown);
        }
    }

    public static synchronized void startTest(String className, String method) {
        running = new String[] {className, method};
        startedAt = System.nanoTime();
    }

    /** Writes what there is so far of a test that has run for so long. */
    static synchronized void saveUnfinished(long millis) {
        if (running != null && System.nanoTime() - startedAt >= millis * 1_000_000) {
            write(running[0], running[1], null, lanes, true);
        }
    }

    /** Everything since the last test is charged to this one. {@code outcome} is null for a class's tear-down. */
    public static synchronized void finishTest(String className, String method, String outcome) {
        running = null;
        if (log != null) {
            List<Lane> finished = lanes;
            lanes = new CopyOnWriteArrayList<>();
            write(className, method, outcome, finished, false);
        }
    }

    private static void close(Object token, String ending, Object value) {
        if (token instanceof Interaction) {
            ((Interaction) token).close(ending, value);
            return;
        }
        Lane lane = (Lane) token;
        LANE.set(lane.interrupted);
        write(lane.initialisedClass, "<clinit>", null, Collections.singletonList(lane), false);
    }

    private static Lane lane() {
        Lane lane = LANE.get();
        List<Lane> current = lanes;
        if (lane == null || lane.test != null && lane.test != current) {
            lane = new Lane(current);
            LANE.set(lane);
            if (current.size() < MAX_THREADS || Thread.currentThread().getName().equals("main")) {
                current.add(lane);
            } else {
                lane.hasSkipped = true;
                current.get(MAX_THREADS - 1).hasSkipped = true;
            }
        }
        return lane;
    }

    private static synchronized void write(String className, String method, String outcome, List<Lane> finished, boolean isUnfinished) {
        // In pieces, since a line can have megabytes.
        List<String> threads = new ArrayList<>();
        for (Lane lane : finished) {
            boolean isMain = isUnfinished ? lane.thread.getName().equals("main") : lane.thread == Thread.currentThread();
            List<String> interactions = lane.recorded();
            if (!interactions.isEmpty()) {
                threads.add((threads.isEmpty() ? "" : ",") + "{\"is_main\":" + isMain + ",\"has_skipped\":" + lane.hasSkipped + ",\"interactions\":[");
                for (String interaction : interactions) {
                    threads.add(interaction);
                    threads.add(",");
                }
                threads.set(threads.size() - 1, "]}");
            }
        }
        if (outcome == null && threads.isEmpty()) {
            return;
        }
        try {
            log.write("{\"class\":" + Texts.quote(className) + ",\"method\":" + Texts.quote(method)
                    + ",\"outcome\":" + Texts.quote(outcome) + ",\"is_unfinished\":" + isUnfinished + ",\"threads\":[");
            for (String piece : threads) {
                log.write(piece);
            }
            log.write("]}\n");
            log.flush();
        } catch (IOException full) {
            throw new UncheckedIOException("throwline cannot write its record of this test", full);
        }
    }
}
