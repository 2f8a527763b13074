package throwline.index;

import com.google.gson.JsonArray;
import com.google.gson.JsonObject;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.stream.Stream;

/** Describes a module's sources as the JSON that {@code core/src/index.rs} reads. */
public final class Indexer {
    /** javac recurses once per level of syntax, and generated code nests deeply. */
    private static final long STACK_BYTES = 64L << 20;

    private static final String NO_PROCESSORS = "-proc:none";

    private Indexer() {}

    /** @param unsaved by path, the text to take in the place of a source's content */
    public record Request(
            List<Path> sources, List<Path> classpath, List<String> options, String encoding, Map<String, String> unsaved) {}

    /** Parses and attributes the sources. A file that fails is named in {@code problems}. */
    public static JsonObject index(Request request) throws IOException {
        FutureTask<JsonObject> work = new FutureTask<>(() -> indexWhatCompiles(request));
        Thread thread = new Thread(null, work, "indexer", STACK_BYTES);
        thread.setDaemon(true);
        thread.start();
        try {
            return work.get();
        } catch (InterruptedException interrupted) {
            Thread.currentThread().interrupt();
            throw new InterruptedIOException("indexing was interrupted");
        } catch (ExecutionException failure) {
            throw new IOException("javac cannot analyse the sources: " + failure.getCause(), failure.getCause());
        }
    }

    private static JsonObject indexWhatCompiles(Request request) throws IOException {
        List<String> options = request.options();
        Map<Path, String> problems = new TreeMap<>();
        List<Path> remaining = new ArrayList<>();
        for (Path source : request.sources().stream().map(Path::toAbsolutePath).distinct().sorted().toList()) {
            if (Files.isRegularFile(source) && Files.isReadable(source)) {
                remaining.add(source);
            } else {
                problems.put(source, "the file cannot be read");
            }
        }
        // A crash spoils the whole javac task, so start again without the file that caused it.
        while (!remaining.isEmpty()) {
            try (Compilation compilation = new Compilation(remaining, options, request)) {
                try {
                    compilation.analyse();
                    JsonObject index = new IndexWriter(compilation).write();
                    compilation.problems().forEach(problems::putIfAbsent);
                    return withProblems(index, problems);
                } catch (RuntimeException | StackOverflowError | AssertionError crash) {
                    Path culprit = compilation.currentFile();
                    if (remaining.remove(culprit)) {
                        problems.put(culprit, describe(crash));
                    } else if (!options.contains(NO_PROCESSORS)) {
                        // A processor crashed. What it generated in the build is on the class path.
                        options = Stream.concat(options.stream(), Stream.of(NO_PROCESSORS)).toList();
                    } else {
                        throw crash;
                    }
                }
            }
        }
        JsonObject empty = new JsonObject();
        List.of("types", "methods", "throws").forEach(list -> empty.add(list, new JsonArray()));
        return withProblems(empty, problems);
    }

    private static String describe(Throwable crash) {
        Throwable cause = crash;
        while (cause.getCause() != null) {
            cause = cause.getCause();
        }
        return cause instanceof StackOverflowError ? "the code nests too deeply" : "the analysis failed: " + cause;
    }

    private static JsonObject withProblems(JsonObject index, Map<Path, String> problems) {
        JsonArray list = new JsonArray();
        problems.forEach((file, message) -> list.add(Json.object("file", file.toString(), "message", message)));
        index.add("problems", list);
        return index;
    }
}
