package throwline.astgen;

import com.google.gson.JsonObject;
import com.sun.source.tree.CompilationUnitTree;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.PrintStream;
import java.io.UncheckedIOException;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** The warm JVM that compiles, outlines and runs programs. A program is its files' texts by their paths. */
public final class Lab {
    private static final String MAIN_CLASS = "p.Main";
    private static final int MAX_PRINTED_BYTES = 1 << 16;

    private record Request(String operation, Map<String, String> files, List<Map<String, String>> programs, List<Grid.Subject> subjects) {}

    /** {@code plain} has each file without its comments and layout. */
    private record Study(List<Compilation.Problem> errors, List<Outline.Declaration> declarations, Map<String, String> plain) {}

    private record Behaviour(String printed, String thrown) {}

    /** A program is run right after it is studied. */
    private static Compilation last;

    private Lab() {}

    public static void main(String[] arguments) throws IOException {
        Wire.serve(arguments, Lab::answer);
    }

    private static Object answer(JsonObject json) throws IOException, ReflectiveOperationException {
        Request request = Wire.GSON.fromJson(json, Request.class);
        return switch (request.operation()) {
            case "check" -> request.programs().parallelStream().map(Lab::isValid).toList();
            case "study" -> study(request.files());
            case "run" -> run(compilation(request.files()).load());
            case "reduce" -> Reductions.of(new Compilation(request.files()));
            case "grid" -> Grid.run(new Compilation(request.files()).load(), request.subjects());
            default -> throw new IllegalArgumentException("unknown operation " + request.operation());
        };
    }

    private static Compilation compilation(Map<String, String> files) throws IOException {
        return last != null && last.files.equals(files) ? last : new Compilation(files);
    }

    private static boolean isValid(Map<String, String> files) {
        try {
            return new Compilation(files).isValid();
        } catch (IOException failure) {
            throw new UncheckedIOException(failure);
        }
    }

    private static Study study(Map<String, String> files) throws IOException {
        last = new Compilation(files);
        Map<String, String> plain = new TreeMap<>();
        // Before javac adds members of its own to the trees.
        for (CompilationUnitTree unit : last.units) {
            plain.put(Compilation.path(unit.getSourceFile()), unit.toString());
        }
        List<Outline.Declaration> declarations = Outline.of(last.units);
        return new Study(last.errors(), declarations, plain);
    }

    private static Behaviour run(ClassLoader program) throws ReflectiveOperationException {
        Method main;
        try {
            main = program.loadClass(MAIN_CLASS).getDeclaredMethod("main", String[].class);
        } catch (ClassNotFoundException | NoSuchMethodException nothingToRun) {
            return new Behaviour("", null);
        } catch (LinkageError cannotLoad) {
            return new Behaviour("", cannotLoad.getClass().getName());
        }
        ByteArrayOutputStream printed = new ByteArrayOutputStream() {
            @Override
            public synchronized void write(byte[] bytes, int offset, int length) {
                super.write(bytes, offset, Math.max(0, Math.min(length, MAX_PRINTED_BYTES - size())));
            }
        };
        System.setOut(new PrintStream(printed, true, StandardCharsets.UTF_8));
        Throwable thrown = null;
        try {
            main.setAccessible(true);
            main.invoke(null, (Object) new String[0]);
        } catch (InvocationTargetException failure) {
            thrown = failure.getCause();
        } catch (LinkageError | RuntimeException cannotStart) {
            thrown = cannotStart;
        }
        return new Behaviour(printed.toString(StandardCharsets.UTF_8), thrown == null ? null : thrown.getClass().getName());
    }
}
