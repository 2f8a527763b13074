package throwline.index;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import javax.tools.JavaCompiler;
import javax.tools.StandardJavaFileManager;
import javax.tools.StandardLocation;

/** A file manager that keeps its jars open for as long as the class path and the options stay the same. */
public final class WarmFiles {
    private final JavaCompiler javac;
    private StandardJavaFileManager files;
    private List<Object> filesAreFor;

    public WarmFiles(JavaCompiler javac) {
        this.javac = javac;
    }

    public StandardJavaFileManager forCompiling(List<Path> classpath, List<String> options, Path out) throws IOException {
        List<Object> wanted = List.of(classpath, options);
        if (!wanted.equals(filesAreFor)) {
            if (files != null) {
                files.close();
            }
            files = javac.getStandardFileManager(null, Locale.ROOT, null);
            files.setLocationFromPaths(StandardLocation.CLASS_PATH, classpath);
            files.setLocationFromPaths(StandardLocation.SOURCE_PATH, List.of());
            filesAreFor = wanted;
        }
        files.setLocationFromPaths(StandardLocation.CLASS_OUTPUT, List.of(Files.createDirectories(out)));
        return files;
    }

    /** After javac has crashed. */
    public void distrust() {
        filesAreFor = null;
    }
}
