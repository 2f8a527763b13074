package throwline.inline.tool;

import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;
import throwline.index.Compilation;
import throwline.index.Indexer;

/** What inline tests need of javac's types. The sources are attributed against the module's built classes. */
final class Statements {
    private Statements() {}

    /** The tests to copy may be in any of the sources. */
    record CopyRequest(Indexer.Request sources, List<TestCopy.Test> tests) {}

    /** @param problems by file, why it has no targets here */
    record Found(List<Targets.Target> targets, Map<String, String> problems) {}

    static Object findTargets(Indexer.Request request) throws IOException {
        try (Compilation compilation = new Compilation(request.sources(), request.options(), request)) {
            Found found = new Found(new ArrayList<>(), new TreeMap<>());
            units(compilation).forEach((file, unit) -> {
                String problem = compilation.problems().get(Path.of(file));
                try {
                    found.targets().addAll(problem == null ? Targets.of(unit) : List.of());
                } catch (RuntimeException | StackOverflowError crash) {
                    problem = "the analysis failed: " + crash;
                }
                if (problem != null) {
                    found.problems().put(file, problem);
                }
            });
            return found;
        }
    }

    static List<?> copyTests(CopyRequest copies) throws IOException {
        Indexer.Request request = copies.sources();
        try (Compilation compilation = new Compilation(request.sources(), request.options(), request)) {
            Map<String, Unit> units = units(compilation);
            return copies.tests().stream().map(test -> {
                try {
                    return TestCopy.of(units.get(test.file()), test);
                } catch (RuntimeException | StackOverflowError crash) {
                    String problem = compilation.problems().getOrDefault(Path.of(test.file()), crash.toString());
                    return new TestCopy.Copy("javac cannot analyse it: " + problem, null, null, null);
                }
            }).toList();
        }
    }

    private static Map<String, Unit> units(Compilation compilation) throws IOException {
        compilation.analyse();
        return compilation.sources().stream().collect(Collectors.toMap(
                file -> file.path().toString(), file -> new Unit(file, compilation.task()), (first, second) -> first, LinkedHashMap::new));
    }
}
