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
        File folder = Fence.scratch.resolve("test").toFile();
        folder.mkdirs();
        return new File(folder, name);
    }

    public static File file(String name, byte[] content) throws IOException {
        return Files.write(absent(name).toPath(), content).toFile();
    }

    public static File folder(String name) throws IOException {
        return Files.createDirectory(absent(name).toPath()).toFile();
    }

    static void empty(File folder) {
        folder.setReadable(true);
        folder.setWritable(true);
        File[] children = folder.listFiles();
        for (File child : children == null ? new File[0] : children) {
            if (Files.isDirectory(child.toPath(), LinkOption.NOFOLLOW_LINKS)) {
                empty(child);
            }
            child.delete();
        }
    }
}
