package throwline.inline.tool;

import java.io.IOException;
import java.io.Writer;
import java.net.URI;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import javax.tools.Diagnostic;
import javax.tools.DiagnosticListener;
import javax.tools.JavaCompiler;
import javax.tools.JavaFileObject;
import javax.tools.SimpleJavaFileObject;
import javax.tools.StandardJavaFileManager;
import javax.tools.ToolProvider;
import throwline.index.WarmFiles;

/** Compiles changed copies of main sources from memory. The file manager, with its open jars, stays warm between calls. */
public final class CopyCompiler {
    private final JavaCompiler javac = ToolProvider.getSystemJavaCompiler();
    private final WarmFiles warm = new WarmFiles(javac);

    /** @param texts by the path of the file that each is a copy of */
    public record Request(Map<String, String> texts, List<Path> classpath, List<String> options, Path out) {}

    /** @param offset in bytes of UTF-8 */
    record Problem(String file, int offset, String message) {}

    /** A compiler that has no files open yet. */
    public CopyCompiler() {}

    public List<?> compile(Request request) throws IOException {
        StandardJavaFileManager files = warm.forCompiling(request.classpath(), request.options(), request.out());
        Map<URI, String> paths = new HashMap<>();
        List<JavaFileObject> sources = new ArrayList<>();
        request.texts().forEach((path, text) -> {
            paths.put(Path.of(path).toUri(), path);
            sources.add(new SimpleJavaFileObject(Path.of(path).toUri(), JavaFileObject.Kind.SOURCE) {
                @Override
                public CharSequence getCharContent(boolean ignoreEncodingErrors) {
                    return text;
                }
            });
        });
        List<Problem> problems = new ArrayList<>();
        Map<String, int[]> offsets = new HashMap<>();
        DiagnosticListener<JavaFileObject> listener = found -> {
            if (found.getKind() == Diagnostic.Kind.ERROR) {
                String path = found.getSource() == null ? "" : paths.getOrDefault(found.getSource().toUri(), "");
                int[] bytes = offsets.computeIfAbsent(path, key -> Unit.byteOffsets(request.texts().getOrDefault(key, "")));
                problems.add(new Problem(path, bytes[(int) Math.max(0, Math.min(found.getPosition(), bytes.length - 1))], found.getMessage(Locale.ROOT)));
            }
        };
        List<String> options = new ArrayList<>(request.options());
        options.addAll(List.of("-g", "-implicit:none", "-nowarn", "-Xmaxerrs", "100000", "-XDshould-stop.ifError=FLOW"));
        try {
            if (!javac.getTask(Writer.nullWriter(), files, listener, options, null, sources).call() && problems.isEmpty()) {
                problems.add(new Problem("", 0, "javac failed and gave no reason"));
            }
        } catch (RuntimeException crash) {
            warm.distrust();
            problems.add(new Problem("", 0, "javac crashed: " + crash));
        }
        return problems;
    }
}
