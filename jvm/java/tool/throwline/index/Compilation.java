package throwline.index;

import com.sun.source.tree.CompilationUnitTree;
import com.sun.source.util.JavacTask;
import com.sun.source.util.TaskEvent;
import com.sun.source.util.TaskListener;
import com.sun.source.util.Trees;
import java.io.IOException;
import java.io.Writer;
import java.net.URI;
import java.nio.charset.Charset;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import javax.tools.Diagnostic;
import javax.tools.JavaCompiler;
import javax.tools.JavaFileObject;
import javax.tools.SimpleJavaFileObject;
import javax.tools.StandardJavaFileManager;
import javax.tools.StandardLocation;
import javax.tools.ToolProvider;

/** One run of javac up to attribution. Whatever a processor writes goes to a temporary folder. */
public final class Compilation implements AutoCloseable {
    private static final Set<String> OUTPUT_OPTIONS = Set.of("-d", "-s", "-h");

    private final StandardJavaFileManager files;
    private final Path output;
    private final JavacTask task;
    private final Map<URI, Path> paths = new HashMap<>();
    private final Map<Path, String> problems = new HashMap<>();
    private final List<SourceFile> sources = new ArrayList<>();
    private Path currentFile;

    public Compilation(List<Path> sources, List<String> options, Indexer.Request request) throws IOException {
        JavaCompiler javac = ToolProvider.getSystemJavaCompiler();
        if (javac == null) {
            throw new IOException("this Java runtime has no compiler; install a JDK");
        }
        files = javac.getStandardFileManager(this::record, Locale.ROOT, Charset.forName(request.encoding()));
        output = Files.createTempDirectory("throwline-index");
        try {
            files.setLocationFromPaths(StandardLocation.CLASS_PATH, request.classpath());
            files.setLocationFromPaths(StandardLocation.SOURCE_PATH, List.of());
            files.setLocationFromPaths(StandardLocation.CLASS_OUTPUT, List.of(output));
            files.setLocationFromPaths(StandardLocation.SOURCE_OUTPUT, List.of(output));
            List<JavaFileObject> inputs = new ArrayList<>();
            for (Path source : sources) {
                JavaFileObject saved = files.getJavaFileObjects(source).iterator().next();
                String unsaved = request.unsaved().get(source.toString());
                JavaFileObject input = unsaved == null ? saved : withText(saved, unsaved);
                paths.put(input.toUri(), source);
                inputs.add(input);
            }
            task = (JavacTask) javac.getTask(
                    Writer.nullWriter(), files, this::record, forAnalysis(options), null, inputs);
        } catch (IOException | RuntimeException failure) {
            close();
            throw failure;
        }
        task.addTaskListener(new TaskListener() {
            @Override
            public void started(TaskEvent event) {
                currentFile = pathOf(event.getSourceFile());
            }
        });
    }

    private static JavaFileObject withText(JavaFileObject saved, String text) {
        return new SimpleJavaFileObject(saved.toUri(), JavaFileObject.Kind.SOURCE) {
            @Override
            public CharSequence getCharContent(boolean ignoreEncodingErrors) {
                return text;
            }
        };
    }

    /** By address, since javac wraps the file objects that are not its own. */
    private Path pathOf(JavaFileObject file) {
        return file == null ? null : paths.get(file.toUri());
    }

    private static List<String> forAnalysis(List<String> options) {
        List<String> kept = new ArrayList<>();
        for (int i = 0; i < options.size(); i++) {
            String option = options.get(i);
            if (OUTPUT_OPTIONS.contains(option)) {
                i++;
            } else if (!option.equals("-Werror")) {
                kept.add(option);
            }
        }
        kept.addAll(List.of("-nowarn", "-Xmaxerrs", "100000", "-XDshould-stop.ifError=FLOW"));
        return kept;
    }

    private void record(Diagnostic<? extends JavaFileObject> diagnostic) {
        Path file = pathOf(diagnostic.getSource());
        // The build has passed, so a processor can only object to meeting the sources that it wrote then, as MapStruct does.
        boolean isProcessors = "compiler.err.proc.messager".equals(diagnostic.getCode());
        if (diagnostic.getKind() == Diagnostic.Kind.ERROR && file != null && !isProcessors) {
            String message = diagnostic.getMessage(Locale.ROOT).replaceAll("\\s+", " ");
            problems.putIfAbsent(file, "line " + diagnostic.getLineNumber() + ": " + message);
        }
    }

    public void analyse() throws IOException {
        Trees trees = Trees.instance(task);
        for (CompilationUnitTree unit : task.parse()) {
            currentFile = pathOf(unit.getSourceFile());
            sources.add(new SourceFile(currentFile, unit, trees.getSourcePositions()));
        }
        task.analyze();
    }

    public JavacTask task() {
        return task;
    }

    public List<SourceFile> sources() {
        return sources;
    }

    /** The first error of each file that has one. */
    public Map<Path, String> problems() {
        return problems;
    }

    /** The file to blame for a crash, if any. */
    Path currentFile() {
        return currentFile;
    }

    void workOn(SourceFile source) {
        currentFile = source.path();
    }

    @Override
    public void close() throws IOException {
        files.close();
        try (Stream<Path> written = Files.walk(output)) {
            for (Path path : written.sorted(Comparator.reverseOrder()).toList()) {
                Files.delete(path);
            }
        }
    }
}
