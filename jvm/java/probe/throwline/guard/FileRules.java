package throwline.guard;

import java.io.File;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Predicate;

/**
 * Which files a test may change and read. The question is what the same call would do in its owner's build, where the
 * working folder is the project, and the temporary and home folders are shared with everything else.
 */
public final class FileRules {
    /** A name that {@link #isMadeUp} accepts. */
    public static final String MADE_UP_NAME = "junit1234567890";
    private static final int MADE_UP_DIGITS = 9;
    /** Judging a file looks at files itself. */
    private static final ThreadLocal<Boolean> IS_CHECKING = new ThreadLocal<>();
    private static final List<String> READABLE = new CopyOnWriteArrayList<>();
    private static final List<String> IN_MANIFESTS = new ArrayList<>();

    /** Something was written since this was last cleared. */
    public static volatile boolean hasWritten;
    /** A search's further rule: it is asked about each file that is read, and may throw. */
    public static volatile Predicate<String> mayRead;

    private static String project;
    private static String temporary;
    private static String home;
    private static String variables;
    private static List<String> buildOutput;
    private static List<String> classFolders;
    /** The ends of the paths of the files that existing tests write or remove. */
    private static List<String> changedByTests;
    private static boolean checksReads;
    /** How many of {@link #READABLE} have added to {@link #IN_MANIFESTS}. */
    private static int manifestsRead;

    enum Use {
        READ, LIST, APPEND, MAKE_FOLDER, CHANGE
    }

    private FileRules() {}

    static void start(Rules rules) {
        project = resolved(rules.one("project"));
        temporary = resolved(rules.one("temporary"));
        home = resolved(rules.one("home"));
        variables = resolved(rules.one("variables"));
        buildOutput = allResolved(rules.all("output"));
        classFolders = allResolved(rules.all("classes"));
        changedByTests = rules.all("changed-by-tests");
        checksReads = !rules.all("readable").isEmpty();
        for (String path : rules.all("readable")) {
            allowReading(path);
        }
    }

    /** For a folder or jar from which classes are loaded. */
    public static void allowReading(String path) {
        // Both spellings, so that the usual read needs no system call to be judged.
        for (String spelling : new String[] {new File(path).getAbsolutePath(), resolved(path)}) {
            if (!READABLE.contains(spelling)) {
                READABLE.add(spelling);
            }
        }
    }

    /** Whether {@code path} is {@code folder} or lies in it. Both are absolute. */
    public static boolean isIn(String path, String folder) {
        return path.startsWith(folder) && (path.length() == folder.length() || path.charAt(folder.length()) == File.separatorChar);
    }

    static void check(Object file, Use use) {
        boolean isRead = use == Use.READ || use == Use.LIST;
        if (file == null || isRead && !checksReads || IS_CHECKING.get() != null) {
            return;
        }
        IS_CHECKING.set(true);
        try {
            String name = file instanceof File ? ((File) file).getPath() : file.toString();
            if (isRead) {
                checkRead(name, use);
            } else {
                checkChange(resolved(name), use);
            }
        } finally {
            IS_CHECKING.set(null);
        }
    }

    private static void checkRead(String name, Use use) {
        String path = new File(name).getAbsolutePath();
        if (path.contains("..") || !isInAny(path, READABLE)) {
            path = resolved(name);
        }
        boolean isAtHand = isIn(path, project) || isInAny(path, READABLE) || isOwnTemporary(path) || path.equals(temporary) && use == Use.READ;
        Predicate<String> furtherRule = mayRead;
        String changed = isAtHand ? nameIfChangedByTests(path) : null;
        if (isAtHand && changed == null && (furtherRule == null || furtherRule.test(path))) {
            if (furtherRule == null && !isOwnTemporary(path)) {
                DataReads.note(path);
            }
            return;
        }
        Callers callers = new Callers();
        // A class loader that looks for a file which tests change does so for its caller.
        boolean isOfJdk = changed == null && callers.isJdkOnItsOwn();
        if (isOfJdk || callers.isHarness() || callers.isTestFramework() || callers.isLogger() || callers.asker().isEmpty()) {
            return;
        }
        if (!isAtHand && isOnClassPathByManifest(path)) {
            return;
        }
        String what = "depends on " + (changed == null ? describe(path) : changed + ", which other tests change");
        if (furtherRule == null) {
            Attempts.note(what);
        } else {
            // A search names files at random, and some would never end.
            Attempts.refuse(what, callers);
        }
    }

    /** Class folders and the working folder have copies, so only the end of a path is compared. */
    private static String nameIfChangedByTests(String path) {
        for (String ending : changedByTests) {
            if (path.endsWith(File.separator + ending) && !isOwnTemporary(path)) {
                return ending.replace(File.separatorChar, '/');
            }
        }
        return null;
    }

    /** The jars are opened only when a read is about to be refused, which is seldom. */
    private static synchronized boolean isOnClassPathByManifest(String path) {
        for (; manifestsRead < READABLE.size(); manifestsRead++) {
            if (READABLE.get(manifestsRead).endsWith(".jar")) {
                IN_MANIFESTS.addAll(allResolved(ManifestEntries.of(READABLE.get(manifestsRead))));
            }
        }
        return isInAny(path, IN_MANIFESTS);
    }

    private static void checkChange(String path, Use use) {
        boolean isLog = use == Use.APPEND && path.endsWith(".log") && isIn(path, project);
        if (isOwnTemporary(path) || isBuildOutput(path) || isLog) {
            hasWritten = true;
            return;
        }
        boolean changesNothing = use == Use.MAKE_FOLDER && isDisposable(path) && new File(path).isDirectory();
        if (changesNothing || path.equals("/dev/null")) {
            return;
        }
        Callers callers = new Callers();
        // A logger writes where the project has told it to, under any test of the same code.
        if (callers.isLogger() && isDisposable(path)) {
            hasWritten = true;
            return;
        }
        Attempts.refuse("changes " + describe(path), callers);
    }

    private static boolean isDisposable(String path) {
        return isIn(path, project) || isIn(path, temporary) || isIn(path, home) || isIn(path, variables);
    }

    /** The rest of the build's run still needs the classes. */
    private static boolean isBuildOutput(String path) {
        for (String folder : classFolders) {
            if (isIn(path, folder) || isIn(folder, path)) {
                return false;
            }
        }
        return isInAny(path, buildOutput) && !buildOutput.contains(path);
    }

    /** A fixed name in the system's temporary folder may be that of a running program's file. */
    private static boolean isOwnTemporary(String path) {
        return isIn(path, temporary) && isMadeUp(path.substring(temporary.length()));
    }

    /** Whether a name holds a random number or a UUID, as those of temporary files do. */
    private static boolean isMadeUp(String name) {
        int digits = 0;
        for (int at = 0; at < name.length() && digits < MADE_UP_DIGITS; at++) {
            digits = Character.digit(name.charAt(at), 16) < 0 ? 0 : digits + 1;
        }
        return digits == MADE_UP_DIGITS;
    }

    /** In words that are the same in every run. */
    private static String describe(String path) {
        // A search names files with any character.
        return describeAsIs(path).replaceAll("\\p{Cntrl}", "?");
    }

    private static String describeAsIs(String path) {
        if (isIn(path, project)) {
            return path.equals(project) ? "the project's folder" : "the project's " + below(project, path);
        } else if (isIn(path, temporary)) {
            return "the system's temporary folder, which other programs share";
        } else if (isIn(path, home)) {
            return "the user's ~/" + below(home, path);
        } else if (isIn(path, variables)) {
            return "the file $" + below(variables, path);
        } else if (path.contains("throwline-")) {
            return "a file beside the project";
        }
        return "the file " + path;
    }

    private static String below(String folder, String path) {
        return path.substring(Math.min(path.length(), folder.length() + 1)).replace(File.separatorChar, '/');
    }

    private static boolean isInAny(String path, List<String> folders) {
        for (String folder : folders) {
            if (isIn(path, folder)) {
                return true;
            }
        }
        return false;
    }

    private static List<String> allResolved(List<String> names) {
        List<String> paths = new ArrayList<>();
        for (String name : names) {
            paths.add(resolved(name));
        }
        return paths;
    }

    /** Absolute, and without links or {@code ..}. */
    private static String resolved(String name) {
        try {
            return new File(name).getCanonicalPath();
        } catch (IOException unnameable) {
            // No file can have this name, so nothing follows it elsewhere.
            return new File(name).getAbsolutePath();
        }
    }
}
