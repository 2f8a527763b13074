package throwline.maven;

import java.io.File;
import java.io.IOException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.Paths;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.maven.execution.ExecutionEvent;
import org.apache.maven.model.Build;
import org.apache.maven.project.MavenProject;
import org.codehaus.plexus.component.configurator.expression.ExpressionEvaluationException;

/**
 * Has Surefire or Failsafe run only the classes that throwline asks for, and reports each test. The folder of requests is
 * described in {@code project/src/test_run.rs}.
 */
final class TestRun {
    private final Path folder;

    TestRun(Path folder) {
        this.folder = folder;
    }

    /** A pom can name an absolute output folder, which the copy would share with the user's project. */
    void keepOutputInCopy(MavenProject project) throws IOException {
        if (isInPlace()) {
            return;
        }
        Path copy = Paths.get(Files.readAllLines(folder.resolve("copy")).get(0)).toRealPath();
        Path spare = copy.resolve("throwline-output").resolve(project.getGroupId() + "." + project.getArtifactId());
        Build build = project.getBuild();
        if (!canonical(build.getDirectory()).startsWith(copy)) {
            build.setDirectory(spare.toString());
        }
        if (!canonical(build.getOutputDirectory()).startsWith(copy)) {
            build.setOutputDirectory(spare.resolve("classes").toString());
        }
        if (!canonical(build.getTestOutputDirectory()).startsWith(copy)) {
            build.setTestOutputDirectory(spare.resolve("test-classes").toString());
        }
    }

    void beforeSurefire(ExecutionEvent event) throws IOException, ExpressionEvaluationException {
        Parameters surefire = new Parameters(event.getSession(), event.getMojoExecution());
        // Surefire stays off if anything below fails, so that no test runs without the guard.
        String skip = surefire.get("skip").valueOr("false");
        surefire.set("skip", "true");
        Path request = requestFor(event.getProject());
        if (request == null) {
            return;
        }
        if (Files.exists(request.resolve("classes"))) {
            runOnly(surefire, Files.readAllLines(request.resolve("classes")));
        }
        if (isInPlace()) {
            // A probe's hit is credited to the one test that is running.
            surefire.remove("parallel");
        }
        addJvmOptions(surefire, Files.readAllLines(request.resolve("options")));
        if (Files.exists(request.resolve("isolated"))) {
            surefire.set("reuseForks", "false");
        }
        reportEveryTest(surefire, Files.createDirectories(reportsOf(event)));
        surefire.set("skip", skip);
    }

    void afterSurefire(ExecutionEvent event) throws Exception {
        Path request = requestFor(event.getProject());
        if (request != null && !isInPlace()) {
            Path testClasses = Paths.get(event.getProject().getBuild().getTestOutputDirectory());
            for (Map<String, String> test : SurefireReports.read(reportsOf(event), testClasses)) {
                JsonLines.append(request.resolve("results"), test);
            }
        }
    }

    private boolean isInPlace() {
        return !Files.exists(folder.resolve("copy"));
    }

    /** Null if no test of this module is to run. */
    private Path requestFor(MavenProject project) throws IOException {
        try (DirectoryStream<Path> requests = Files.newDirectoryStream(folder, "module-*")) {
            for (Path request : requests) {
                String dir = Files.readAllLines(request.resolve("dir")).get(0);
                if (canonical(dir).equals(canonical(project.getBasedir().getPath()))) {
                    return request;
                }
            }
        }
        return null;
    }

    private static Path canonical(String path) throws IOException {
        return new File(path).getCanonicalFile().toPath();
    }

    /** Each run and each execution has a folder of its own, so that no report in it is stale. */
    private Path reportsOf(ExecutionEvent event) {
        String execution = event.getMojoExecution().getExecutionId().replaceAll("\\W", "-");
        Path parent = isInPlace() ? folder : Paths.get(event.getProject().getBuild().getDirectory());
        return parent.resolve(folder.getFileName() + "-" + execution);
    }

    /** Excludes all other classes. Naming these in {@code test} would overrule the build's includes and excludes. */
    private static void runOnly(Parameters surefire, List<String> classes) throws ExpressionEvaluationException {
        Setting written = surefire.get("excludes");
        List<String> excludes = new ArrayList<>();
        excludes.add(written.valueOr(""));
        for (Setting pattern : written.children) {
            excludes.add(pattern.valueOr(""));
        }
        excludes.removeIf(String::isEmpty);
        if (excludes.isEmpty() && surefire.get("excludesFile").value == null) {
            // This is Surefire's default, which any pattern would switch off.
            excludes.add("**/*$*");
        }
        // The dots of a class's name match the separators of its file's path on any system.
        String names = String.join("|", classes).replace("$", "[$]");
        // Surefire forbids the "!" of a look-ahead. The possessive group instead takes all of a wanted class's path
        // and gives nothing back, so that ".+" matches only the others.
        excludes.add("%regex[((" + names + ")([$].*)?[.]class)?+.+]");
        surefire.setList("excludes", excludes);
    }

    private static void addJvmOptions(Parameters surefire, List<String> options) throws ExpressionEvaluationException {
        StringBuilder argLine = new StringBuilder();
        boolean runsInMaven = surefire.get("forkCount").valueOr("1").matches("0+(\\.0*)?C?")
                || surefire.get("forkMode").valueOr("once").matches("never|none");
        if (runsInMaven) {
            // The options need a JVM of their own. Like Maven's JVM, it gets no argLine and no module path.
            surefire.set("forkCount", "1");
            surefire.set("forkMode", "once");
            surefire.set("useModulePath", "false");
        } else {
            argLine.append(surefire.get("argLine").valueOr(""));
        }
        for (String option : options) {
            char quote = option.contains("\"") ? '\'' : '"';
            argLine.append(' ').append(quote).append(option).append(quote);
        }
        surefire.set("argLine", argLine.toString());
        surefire.remove("debugForkedProcess");
    }

    /** Each test is to be reported under its class's and method's own names, whatever became of the others. */
    private static void reportEveryTest(Parameters surefire, Path reports) {
        surefire.set("reportsDirectory", reports.toString());
        surefire.set("summaryFile", reports.resolve("failsafe-summary").toString());
        surefire.remove("disableXmlReport");
        surefire.remove("statelessTestsetReporter");
        surefire.remove("reportNameSuffix");
        surefire.set("testFailureIgnore", "true");
        surefire.set("skipAfterFailureCount", "0");
        surefire.set("failOnFlakeCount", "0");
        surefire.set("failIfNoTests", "false");
    }
}
