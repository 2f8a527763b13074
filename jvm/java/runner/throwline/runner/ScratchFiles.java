package throwline.runner;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import throwline.probe.Fence;

/** The temporary files of a searched program. In a written test, JUnit's temporary folder holds them. */
public final class ScratchFiles {
    private ScratchFiles() {}

    /** A file that does not exist yet. */
    public static File absent(String name) {
        if (!name.matches("\\w[\\w.]{0,30}")) {
            Fence.refuse();
        }
        Fence.hasWritten = true;
        return new File(Fence.scratch.toFile(), name);
    }

    public static File file(String name, byte[] content) throws IOException {
        return Files.write(absent(name).toPath(), content).toFile();
    }

    public static File folder(String name) throws IOException {
        return Files.createDirectory(absent(name).toPath()).toFile();
    }

    static void empty(File folder) {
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
