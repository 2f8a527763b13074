package throwline.runner;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import throwline.guard.FileRules;
import throwline.probe.Restrictions;

/** The temporary files of a searched program. In a written test, JUnit's temporary folder holds them. */
public final class ScratchFiles {
    private static final File TEMPORARY = new File(System.getProperty("java.io.tmpdir"));
    private static final File FOLDER = new File(TEMPORARY, FileRules.MADE_UP_NAME);

    private ScratchFiles() {}

    /** A file that does not exist yet. */
    public static File absent(String name) {
        if (!name.matches("\\w[\\w.]{0,30}")) {
            Restrictions.refuse();
        }
        FileRules.hasWritten = true;
        return new File(FOLDER, name);
    }

    public static File file(String name, byte[] content) throws IOException {
        return Files.write(absent(name).toPath(), content).toFile();
    }

    public static File folder(String name) throws IOException {
        return Files.createDirectory(absent(name).toPath()).toFile();
    }

    /** An empty one, for a field of the test's class. */
    public static File anyFolder() {
        for (int number = 1; ; number++) {
            File folder = absent("junit" + number);
            if (!folder.exists()) {
                folder.mkdirs();
                return folder;
            }
        }
    }

    /** Leaves nothing but the empty folder for the next program's files. */
    static void reset() {
        empty(TEMPORARY);
        FOLDER.mkdir();
        FileRules.hasWritten = false;
    }

    private static void empty(File folder) {
        File[] children = folder.listFiles();
        for (File child : children == null ? new File[0] : children) {
            if (!child.delete() && Files.isDirectory(child.toPath(), LinkOption.NOFOLLOW_LINKS)) {
                child.setReadable(true);
                child.setWritable(true);
                empty(child);
                child.delete();
            }
        }
    }
}
