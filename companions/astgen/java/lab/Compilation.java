package throwline.astgen;

import com.sun.source.tree.CompilationUnitTree;
import com.sun.source.util.JavacTask;
import java.io.ByteArrayOutputStream;
import java.io.File;
import java.io.IOException;
import java.io.OutputStream;
import java.io.Writer;
import java.net.URI;
import java.net.URISyntaxException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import javax.tools.Diagnostic;
import javax.tools.DiagnosticListener;
import javax.tools.FileObject;
import javax.tools.ForwardingJavaFileManager;
import javax.tools.JavaCompiler;
import javax.tools.JavaFileManager;
import javax.tools.JavaFileObject;
import javax.tools.SimpleJavaFileObject;
import javax.tools.StandardJavaFileManager;
import javax.tools.StandardLocation;
import javax.tools.ToolProvider;

/** One program in javac, from memory to memory, against {@code java.base} alone. */
final class Compilation {
    record Problem(String file, long line, String code, String message) {}

    /** Listing the JDK's modules and packages anew is much of the work on a small program. A file manager serves one thread. */
    private record Jdk(StandardJavaFileManager files, Map<List<Object>, Iterable<JavaFileObject>> listings) {}

    private interface Phase {
        void run() throws IOException;
    }

    private static final JavaCompiler JAVAC = ToolProvider.getSystemJavaCompiler();
    private static final ThreadLocal<Jdk> JDKS = ThreadLocal.withInitial(() -> new Jdk(JAVAC.getStandardFileManager(null, null, null), new HashMap<>()));
    private static final List<String> OPTIONS = List.of("-proc:none", "-nowarn", "-Xlint:none", "--limit-modules", "java.base", "-XDstringConcat=inline");

    final Map<String, String> files;
    final JavacTask task;
    final List<CompilationUnitTree> units = new ArrayList<>();

    private final Jdk jdk = JDKS.get();
    private final List<Problem> errors = new ArrayList<>();
    private final Map<String, ByteArrayOutputStream> classes = new HashMap<>();
    private boolean isAnalysed;
    private boolean isGenerated;

    Compilation(Map<String, String> files) throws IOException {
        this.files = files;
        jdk.files().setLocation(StandardLocation.CLASS_PATH, List.<File>of());
        List<JavaFileObject> sources = new ArrayList<>();
        files.forEach((path, text) -> sources.add(new SimpleJavaFileObject(uri(path), JavaFileObject.Kind.SOURCE) {
            @Override
            public CharSequence getCharContent(boolean ignoreEncodingErrors) {
                return text;
            }
        }));
        DiagnosticListener<JavaFileObject> listener = found -> {
            if (found.getKind() == Diagnostic.Kind.ERROR) {
                String file = found.getSource() == null ? "" : path(found.getSource());
                errors.add(new Problem(file, Math.max(0, found.getLineNumber()), found.getCode(), found.getMessage(Locale.ROOT)));
            }
        };
        task = (JavacTask) JAVAC.getTask(Writer.nullWriter(), new InMemory(), listener, OPTIONS, null, sources);
        task.parse().forEach(units::add);
    }

    static String path(JavaFileObject source) {
        return source.toUri().getPath().substring(1);
    }

    /** Whether it is valid Java, without the cost of making its classes. */
    boolean isValid() throws IOException {
        if (!isAnalysed) {
            isAnalysed = true;
            perform(task::analyze);
        }
        return errors.isEmpty();
    }

    /** With those that only making the classes finds, such as a method that is too large. */
    List<Problem> errors() throws IOException {
        if (isValid() && !isGenerated) {
            isGenerated = true;
            perform(task::generate);
        }
        return errors;
    }

    private void perform(Phase phase) throws IOException {
        try {
            if (errors.isEmpty()) {
                phase.run();
            }
        } catch (IllegalStateException crash) {
            errors.add(new Problem("", 0, "javac.crash", "javac crashed: " + crash.getCause()));
        }
    }

    /** A new loader each time, so that static fields start afresh. */
    ClassLoader load() throws IOException {
        if (!errors().isEmpty()) {
            throw new IllegalArgumentException("it does not compile: " + errors.get(0));
        }
        return new ClassLoader(ClassLoader.getPlatformClassLoader()) {
            @Override
            protected Class<?> findClass(String name) throws ClassNotFoundException {
                if (!classes.containsKey(name)) {
                    throw new ClassNotFoundException(name);
                }
                return defineClass(name, classes.get(name).toByteArray(), 0, classes.get(name).size());
            }
        };
    }

    private static URI uri(String path) {
        try {
            return new URI("memory", null, "/" + path, null);
        } catch (URISyntaxException odd) {
            throw new IllegalArgumentException(odd);
        }
    }

    private final class InMemory extends ForwardingJavaFileManager<JavaFileManager> {
        InMemory() {
            super(jdk.files());
        }

        @Override
        public Iterable<JavaFileObject> list(Location location, String name, Set<JavaFileObject.Kind> kinds, boolean recurse) throws IOException {
            List<Object> key = List.of(location, name, Set.copyOf(kinds), recurse);
            if (!jdk.listings().containsKey(key)) {
                jdk.listings().put(key, super.list(location, name, kinds, recurse));
            }
            return jdk.listings().get(key);
        }

        /** javac would read the descriptor of every module. */
        @Override
        public Iterable<Set<Location>> listLocationsForModules(Location location) throws IOException {
            return location == StandardLocation.SYSTEM_MODULES ? List.of(Set.of(getLocationForModule(location, "java.base"))) : List.of();
        }

        @Override
        public JavaFileObject getJavaFileForOutput(Location location, String name, JavaFileObject.Kind kind, FileObject sibling) {
            return new SimpleJavaFileObject(uri(name), kind) {
                @Override
                public OutputStream openOutputStream() {
                    return classes.computeIfAbsent(name, any -> new ByteArrayOutputStream());
                }
            };
        }
    }
}
