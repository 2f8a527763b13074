package throwline.inline.probe;

import java.io.BufferedWriter;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.OutputStreamWriter;
import java.io.UncheckedIOException;
import java.io.Writer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.Paths;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/**
 * Chooses the executions of target statements whose values are recorded, and writes them to a file at once. They thin
 * out geometrically, so a statement that runs a million times costs a counter and some tens of samples. The choice
 * depends on counts alone, so two runs sample the same executions.
 */
public final class Sampler {
    private static final String FOLDER = System.getProperty("throwline.samples");
    private static final int MAX_SAMPLES = 1000;
    private static final int MAX_WRITTEN_CHARS = 1 << 20;
    private static final int MAX_OPEN = 8;
    /** So many tests of a class have their loops sampled densely. */
    private static final int DENSE_TESTS = 2;
    /** A test that executes targets so often says how often, so that it may be spared a second run. */
    private static final int NOTABLE_RUNS = 1000;

    private static final Site[] SITES = new Site[Integer.getInteger("throwline.targets", 0)];
    /** The samples that are gathering coverage. */
    private static final List<Sample> OPEN = new ArrayList<>();

    private static boolean hasOpen;
    private static int test;
    private static String testName = "\t";
    private static boolean isRepeat;
    private static boolean hasNews;
    private static Writer out;

    static {
        Arrays.setAll(SITES, Site::new);
    }

    /** The counts of one target. They are read without a lock: a lost count only moves a sample. */
    static final class Site {
        final int id;
        final Set<Integer> written = new HashSet<>();
        int test = -1;
        String testName;
        int tests;
        long runs;
        long due;
        int samples;
        int writtenChars;
        Sample open;

        Site(int id) {
            this.id = id;
        }
    }

    private Sampler() {}

    /**
     * Returns null unless this execution is sampled. The target's context is the places after {@code last} up to
     * {@code blockEnd}.
     */
    public static Sample begin(int target, int last, int blockEnd) {
        Site site = SITES[target];
        if (site.test == test && site.open == null && ++site.runs < site.due) {
            return null;
        }
        return sample(site, last, blockEnd);
    }

    /** A method, a handler or a branch of the project. A place is a file's number and a line, in one int. */
    public static void hit(int probe, int place) {
        if (hasOpen) {
            cover(probe, place);
        }
    }

    public static synchronized void nextClass(String className) {
        nextTest(className, "");
        Arrays.stream(SITES).forEach(site -> site.tests = 0);
    }

    public static synchronized void nextTest(String className, String method) {
        if (!testName.endsWith("\t")) {
            long runs = 0;
            for (Site site : SITES) {
                runs += site.test == test ? site.runs : 0;
            }
            if (runs >= NOTABLE_RUNS) {
                write("ran\t" + runs + "\t" + testName);
            }
        }
        flush();
        test++;
        testName = className + "\t" + method.replace('\n', ' ');
        isRepeat = false;
        hasNews = false;
    }

    /** Whether the last test gave new samples. If so, the next is taken to be the same test again. */
    public static synchronized boolean asksForRepeat() {
        flush();
        test++;
        isRepeat = hasNews;
        return isRepeat;
    }

    public static synchronized void flush() {
        while (!OPEN.isEmpty()) {
            close(OPEN.get(0));
        }
        try {
            if (out != null) {
                out.flush();
            }
        } catch (IOException failure) {
            throw new UncheckedIOException(failure);
        }
    }

    private static synchronized Sample sample(Site site, int last, int blockEnd) {
        if (site.open != null) {
            close(site.open);
            site.runs++;
        }
        if (site.test != test) {
            enter(site);
        }
        if (site.runs < site.due) {
            return null;
        }
        boolean isSpent = site.samples >= MAX_SAMPLES || site.writtenChars >= MAX_WRITTEN_CHARS;
        if (isSpent && !isRepeat || Snapshot.isBeingTaken()) {
            site.due = Long.MAX_VALUE;
            return null;
        }
        site.samples += isRepeat ? 0 : 1;
        site.due = site.tests <= DENSE_TESTS ? site.runs + step(site.runs, 2) : 4 * site.runs;
        return new Sample(site, last, blockEnd);
    }

    private static void enter(Site site) {
        if (!testName.equals(site.testName)) {
            boolean isInitialising = site.testName == null
                    && Arrays.stream(new Throwable().getStackTrace()).anyMatch(frame -> frame.getMethodName().equals("<clinit>"));
            write("reached\t" + site.id + "\t" + isInitialising + "\t" + testName);
        }
        site.test = test;
        site.testName = testName;
        site.tests += isRepeat ? 0 : 1;
        site.runs = 1;
        site.due = site.tests % step(site.tests, 4) == 0 ? 1 : Long.MAX_VALUE;
    }

    /** The gap between samples at {@code count}, with 2 to the power of {@code bits} of them in each doubling. */
    private static long step(long count, int bits) {
        return Math.max(1, Long.highestOneBit(count) >> bits);
    }

    static synchronized void watch(Sample sample) {
        if (!OPEN.contains(sample)) {
            if (OPEN.size() == MAX_OPEN) {
                close(OPEN.get(0));
            }
            OPEN.add(sample);
        }
        sample.site.open = sample.isComplete() ? sample : null;
        hasOpen = true;
    }

    private static synchronized void cover(int probe, int place) {
        for (int i = OPEN.size() - 1; i >= 0; i--) {
            if (!OPEN.get(i).cover(probe, place)) {
                close(OPEN.get(i));
            }
        }
    }

    /** One whose statement has not ended is watched again when it does. */
    private static void close(Sample sample) {
        Site site = sample.site;
        boolean wasOpen = OPEN.remove(sample);
        hasOpen = !OPEN.isEmpty();
        site.open = site.open == sample ? null : site.open;
        if (wasOpen && sample.isComplete()) {
            String line = (isRepeat ? "repeat\t" : "sample\t") + site.id + "\t" + sample.row();
            if (site.written.add(line.hashCode())) {
                site.writtenChars += isRepeat ? 0 : line.length();
                hasNews = true;
                write(line);
            }
        }
    }

    static synchronized void refuse(Site site, String why) {
        // A value that is too large costs as much as the largest that is not, and the test's later ones are seldom smaller.
        site.samples += 4;
        site.due = Long.MAX_VALUE;
        if (site.written.add(why.hashCode())) {
            write("refused\t" + site.id + "\t" + why);
        }
    }

    private static void write(String line) {
        try {
            if (out == null) {
                Path folder = Files.createDirectories(Paths.get(FOLDER));
                int number = folder.toFile().list().length;
                while (!folder.resolve(number + ".tsv").toFile().createNewFile()) {
                    number++;
                }
                // Not a channel, which a test's interrupt would close.
                out = new BufferedWriter(new OutputStreamWriter(
                        new FileOutputStream(folder.resolve(number + ".tsv").toFile()), "UTF-8"));
            }
            out.write(line + "\n");
        } catch (IOException failure) {
            throw new UncheckedIOException(failure);
        }
    }
}
