package throwline.snapshot.tool;

import java.io.Closeable;
import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import java.util.zip.ZipEntry;
import java.util.zip.ZipException;
import java.util.zip.ZipFile;

/** One entry of a class path. Classes have internal names, such as {@code java/util/Map$Entry}. */
final class ClassFiles implements Closeable {
    private static final String SUFFIX = ".class";

    private final Path path;
    private final ZipFile jar;

    /** Like the JVM, it takes an entry that is missing, or no jar, to be empty. */
    ClassFiles(Path path) throws IOException {
        this.path = path;
        ZipFile opened;
        try {
            opened = Files.isRegularFile(path) ? new ZipFile(path.toFile()) : null;
        } catch (ZipException noJar) {
            opened = null;
        }
        this.jar = opened;
    }

    List<String> names() throws IOException {
        List<String> files = new ArrayList<>();
        if (jar != null) {
            jar.stream().forEach(entry -> files.add(entry.getName()));
        } else if (Files.isDirectory(path)) {
            try (Stream<Path> all = Files.walk(path)) {
                all.forEach(file -> files.add(path.relativize(file).toString().replace(File.separatorChar, '/')));
            }
        }
        return files.stream()
                .filter(file -> file.endsWith(SUFFIX) && !file.startsWith("META-INF/") && !file.endsWith("-info" + SUFFIX))
                .map(file -> file.substring(0, file.length() - SUFFIX.length()))
                .sorted()
                .toList();
    }

    /** Null if it has no such class. */
    byte[] read(String name) {
        try {
            if (jar == null) {
                Path file = path.resolve(name + SUFFIX);
                return Files.isRegularFile(file) ? Files.readAllBytes(file) : null;
            }
            ZipEntry entry = jar.getEntry(name + SUFFIX);
            try (InputStream in = entry == null ? null : jar.getInputStream(entry)) {
                return in == null ? null : in.readAllBytes();
            }
        } catch (IOException failure) {
            throw new UncheckedIOException("cannot read " + name + " in " + path, failure);
        }
    }

    @Override
    public void close() throws IOException {
        if (jar != null) {
            jar.close();
        }
    }
}
