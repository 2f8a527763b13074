package throwline.baseline;

import java.io.DataInputStream;
import java.io.File;
import java.io.FileInputStream;
import java.io.IOException;
import java.lang.instrument.ClassFileTransformer;
import java.security.ProtectionDomain;
import java.util.Arrays;
import java.util.List;
import throwline.guard.Rules;

/** Swaps in our copy of a class as it loads. A test that reads class files, as ArchUnit does, finds the build's own. */
final class Swapping implements ClassFileTransformer {
    /** Folders of classes, each with its copy at the same position. The first is the main code's. */
    private final List<String> originals;
    private final List<String> copies;

    Swapping(Rules rules) {
        originals = rules.all("original");
        copies = rules.all("copy");
    }

    @Override
    public byte[] transform(ClassLoader loader, String name, Class<?> old, ProtectionDomain domain, byte[] bytes) {
        if (loader == null || name == null || old != null) {
            return null;
        }
        try {
            boolean isMainCode = false;
            for (int at = 0; at < copies.size(); at++) {
                File copy = new File(copies.get(at), name + ".class");
                if (copy.isFile()) {
                    if (Arrays.equals(bytes, read(new File(originals.get(at), name + ".class")))) {
                        return read(copy);
                    }
                    isMainCode |= at == 0;
                }
            }
            // Our copy would undo what its loader has changed, as PowerMock's does.
            if (isMainCode) {
                Reads.note("unprobed", name);
            }
        } catch (IOException | SecurityException unreadable) {
            Reads.note("unprobed", name);
        }
        return null;
    }

    /** A test may have mocked the static methods of {@code Files}. */
    private static byte[] read(File file) throws IOException {
        try (DataInputStream in = new DataInputStream(new FileInputStream(file))) {
            byte[] bytes = new byte[(int) file.length()];
            in.readFully(bytes);
            return bytes;
        }
    }
}
