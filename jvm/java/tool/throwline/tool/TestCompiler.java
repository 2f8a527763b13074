package throwline.tool;

import java.io.IOException;
import java.io.Writer;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import javax.tools.Diagnostic;
import javax.tools.DiagnosticListener;
import javax.tools.JavaCompiler;
import javax.tools.JavaFileObject;
import javax.tools.SimpleJavaFileObject;
import javax.tools.StandardJavaFileManager;
import javax.tools.ToolProvider;
import throwline.index.WarmFiles;

/** Compiles one test file from memory. The file manager, with its open jars, stays warm between calls. */
final class TestCompiler {
    private final JavaCompiler javac = ToolProvider.getSystemJavaCompiler();
    private final WarmFiles warm = new WarmFiles(javac);

    /**
     * @param checks empty for a file that is to run exactly as written
     * @param strict whether warnings are problems too
     */
    record Request(String className, String source, List<Path> classpath, List<String> options, Path out, List<CheckProbe> checks, boolean strict) {}

    record Problem(long line, String code, String message) {}

    List<Problem> compile(Request request) throws IOException {
        StandardJavaFileManager files = warm.forCompiling(request.classpath(), request.options(), request.out());
        String classFile = request.className().replace('.', '/');
        JavaFileObject source = new SimpleJavaFileObject(URI.create("memory:///Test.java"), JavaFileObject.Kind.SOURCE) {
            @Override
            public CharSequence getCharContent(boolean ignoreEncodingErrors) {
                return request.source();
            }

            @Override
            public String getName() {
                return classFile + ".java";
            }

            @Override
            public boolean isNameCompatible(String simpleName, Kind wanted) {
                return wanted == Kind.SOURCE && ("/" + classFile).endsWith("/" + simpleName);
            }
        };
        List<String> options = new ArrayList<>(request.options());
        options.addAll(List.of("-g", "-implicit:none", "-Xmaxerrs", "1000", "-Xmaxwarns", "1000"));
        if (!request.strict()) {
            options.add("-nowarn");
        }
        List<Problem> errors = new ArrayList<>();
        // Worded at once: a message may need the JDK's classes, which javac closes when it ends.
        DiagnosticListener<JavaFileObject> listener = found -> {
            if (found.getKind() == Diagnostic.Kind.ERROR || request.strict() && found.getKind() != Diagnostic.Kind.NOTE) {
                errors.add(new Problem(Math.max(0, found.getLineNumber()), String.valueOf(found.getCode()), found.getMessage(Locale.ROOT)));
            }
        };
        JavaCompiler.CompilationTask task = javac.getTask(Writer.nullWriter(), files, listener, options, null, List.of(source));
        boolean compiled;
        try {
            compiled = task.call();
        } catch (RuntimeException crash) {
            // Broken code can crash javac. That is the candidate's fault, and the next one gets fresh files.
            warm.distrust();
            errors.add(new Problem(0, "", "javac crashed: " + crash));
            return errors;
        }

        if (compiled && !request.checks().isEmpty()) {
            addProbes(request);
        }
        return compiled || !errors.isEmpty() ? errors : List.of(new Problem(0, "", "javac failed and gave no reason"));
    }

    /** A test may stand in a nested class, and the set-up of the class around it then runs too. */
    private static void addProbes(Request request) throws IOException {
        Set<String> classes = new HashSet<>(Set.of(request.className()));
        request.checks().forEach(check -> classes.add(check.className()));
        for (String name : classes) {
            Path file = request.out().resolve(name.replace('.', '/') + ".class");
            byte[] bytes = Files.readAllBytes(file);
            for (CheckProbe check : request.checks()) {
                if (check.className().equals(name)) {
                    bytes = check.addTo(bytes);
                }
            }
            Files.write(file, Watching.addTo(bytes));
        }
    }
}
