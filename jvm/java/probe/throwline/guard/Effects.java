package throwline.guard;

import java.io.File;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.Set;
import java.util.zip.ZipFile;

/**
 * What the JDK's hooked methods call before they touch a file, a process or the network. Every library ends in these,
 * however it is called and on whichever thread. A file is a name, a {@code File} or a {@code Path}.
 */
public final class Effects {
    /** {@code RandomAccessFile}'s mode for reading alone. */
    private static final int READ_ONLY = 1;

    private Effects() {}

    public static void changes(Object file) {
        FileRules.check(file, FileRules.Use.CHANGE);
    }

    public static void reads(Object file) {
        FileRules.check(file, FileRules.Use.READ);
    }

    public static void lists(Object folder) {
        FileRules.check(folder, FileRules.Use.LIST);
    }

    public static void makesFolder(Object folder) {
        FileRules.check(folder, FileRules.Use.MAKE_FOLDER);
    }

    public static void writes(Object file, boolean appends) {
        FileRules.check(file, appends ? FileRules.Use.APPEND : FileRules.Use.CHANGE);
    }

    public static void opensForRandomAccess(Object file, int mode) {
        FileRules.check(file, mode == READ_ONLY ? FileRules.Use.READ : FileRules.Use.CHANGE);
    }

    public static void opensZip(Object file, int mode) {
        FileRules.check(file, (mode & ZipFile.OPEN_DELETE) == 0 ? FileRules.Use.READ : FileRules.Use.CHANGE);
    }

    public static void opensChannel(Object file, Object options) {
        Set<?> asked = (Set<?>) options;
        if (asked.contains(StandardOpenOption.DELETE_ON_CLOSE)) {
            changes(file);
        } else if (asked.contains(StandardOpenOption.APPEND) || asked.contains(StandardOpenOption.WRITE)) {
            writes(file, asked.contains(StandardOpenOption.APPEND));
        } else {
            reads(file);
        }
    }

    /** {@code folder} is null for the system's temporary one. */
    public static void makesTemporaryFile(Object folder) {
        changes(new File(folder == null ? System.getProperty("java.io.tmpdir") : folder.toString(), FileRules.MADE_UP_NAME));
    }

    /** Whatever is written to a link changes its target. */
    public static void makesSymbolicLink(Object link, Object target) {
        if (link != null && target != null) {
            changes(link);
            changes(((Path) link).resolveSibling((Path) target));
        }
    }

    public static void changesIn(Object folder, Object name) {
        changes(name == null ? folder : ((Path) folder).resolve((Path) name));
    }

    public static void opensChannelIn(Object folder, Object name, Object options) {
        opensChannel(((Path) folder).resolve((Path) name), options);
    }

    public static void movesBetweenOpenFolders() {
        Attempts.refuse("moves a file between open folders", new Callers());
    }

    public static void startsProcess() {
        Attempts.refuse("starts a process", new Callers());
    }

    public static void endsProcess() {
        Attempts.refuse("ends a process", new Callers());
    }

    public static void usesNetwork() {
        Attempts.refuse("uses the network", new Callers());
    }

    public static void looksUpHost(Object name) {
        if (!"localhost".equals(name)) {
            usesNetwork();
        }
    }

    /** The JDK does this by itself to seed its random numbers. */
    public static void listsNetworkCards() {
        Callers callers = new Callers();
        if (!callers.isJdkOnItsOwn()) {
            Attempts.refuse("uses the network cards", callers);
        }
    }

    public static void loadsNativeLibrary(Object caller) {
        // The JDK's classes come from the boot loader, or from the platform's, which the application's delegates to.
        ClassLoader loader = caller == null ? null : ((Class<?>) caller).getClassLoader();
        if (loader != null && loader != ClassLoader.getSystemClassLoader().getParent()) {
            Attempts.refuse("loads native code, whose effects cannot be watched", new Callers());
        }
    }

    public static void linksNativeCode() {
        Callers callers = new Callers();
        if (!callers.isJdkOnItsOwn()) {
            Attempts.refuse("calls native code, whose effects cannot be watched", callers);
        }
    }

    public static void usesDesktop() {
        Attempts.refuse("uses the desktop", new Callers());
    }

    /** They are the registry on Windows, where no file shows the change. */
    public static void usesPreferences() {
        Attempts.refuse("uses the user's preferences", new Callers());
    }
}
