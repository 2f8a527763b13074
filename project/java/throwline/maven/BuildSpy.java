package throwline.maven;

import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Paths;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import javax.inject.Inject;
import javax.inject.Named;
import javax.inject.Singleton;
import org.apache.maven.eventspy.AbstractEventSpy;
import org.apache.maven.execution.ExecutionEvent;
import org.apache.maven.execution.MojoExecutionEvent;
import org.apache.maven.execution.MojoExecutionListener;
import org.apache.maven.model.Plugin;
import org.apache.maven.model.PluginExecution;
import org.apache.maven.plugin.MojoExecution;
import org.apache.maven.plugin.MojoExecutionException;
import org.apache.maven.project.MavenProject;
import org.codehaus.plexus.PlexusContainer;
import org.codehaus.plexus.util.xml.Xpp3Dom;

/**
 * Watches a build from inside Maven. Writes one line of JSON for each execution of the compiler and of Surefire, and
 * keeps tests from running.
 */
@Named
@Singleton
public final class BuildSpy extends AbstractEventSpy implements MojoExecutionListener {
    private final PlexusContainer container;
    /** The configuration of the mojo that this thread is starting, as the build wrote it. */
    private final ThreadLocal<Xpp3Dom> written = new ThreadLocal<>();

    @Inject
    public BuildSpy(PlexusContainer container) {
        this.container = container;
    }

    /** Called before a mojo is configured, while its configuration can still be changed. */
    @Override
    public void onEvent(Object any) {
        ExecutionEvent.Type type = any instanceof ExecutionEvent ? ((ExecutionEvent) any).getType() : null;
        if (type == ExecutionEvent.Type.SessionStarted) {
            ((ExecutionEvent) any).getSession().getProjects().forEach(BuildSpy::dropBundleManifest);
        } else if (type == ExecutionEvent.Type.MojoStarted) {
            MojoExecution mojo = ((ExecutionEvent) any).getMojoExecution();
            written.set(mojo.getConfiguration());
            // Not -DskipTests: a pom can override that, and it switches profiles on and off.
            switchOn(mojo, "skipTests");
            if (goal(mojo).equals("maven-surefire-plugin:test")) {
                switchOn(mojo, "skip");
            }
        }
    }

    /** Called inside the mojo's scope, outside which Maven 4 does not tell the toolchain. */
    @Override
    public void beforeMojoExecution(MojoExecutionEvent event) throws MojoExecutionException {
        String goal = goal(event.getExecution());
        if (goal.matches("maven-compiler-plugin:(compile|testCompile)|maven-surefire-plugin:test")) {
            try {
                report(event, new Execution(event, written.get(), container).describe());
            } catch (Exception | LinkageError failure) {
                throw new MojoExecutionException("throwline cannot read this goal's settings: " + failure, failure);
            }
        }
    }

    @Override
    public void afterMojoExecutionSuccess(MojoExecutionEvent event) {}

    @Override
    public void afterExecutionFailure(MojoExecutionEvent event) {}

    /** Only a jar needs it, it has no skip property, and its older versions fail on newer JDKs. */
    private static void dropBundleManifest(MavenProject project) {
        Plugin bundle = project.getPlugin("org.apache.felix:maven-bundle-plugin");
        if (bundle != null) {
            List<PluginExecution> kept = new ArrayList<>(bundle.getExecutions());
            kept.removeIf(execution -> String.join(",", execution.getGoals()).equals("manifest"));
            bundle.setExecutions(kept);
        }
    }

    private static String goal(MojoExecution mojo) {
        return mojo.getArtifactId() + ":" + mojo.getGoal();
    }

    private static void switchOn(MojoExecution mojo, String parameter) {
        if (mojo.getConfiguration() != null && mojo.getConfiguration().getChild(parameter) != null) {
            Xpp3Dom configuration = new Xpp3Dom(mojo.getConfiguration());
            configuration.getChild(parameter).setValue("true");
            mojo.setConfiguration(configuration);
        }
    }

    private synchronized void report(MojoExecutionEvent event, Object record) throws IOException {
        String file = event.getSession().getUserProperties().getProperty("throwline.report");
        byte[] line = (json(record) + "\n").getBytes(StandardCharsets.US_ASCII);
        Files.write(Paths.get(file), line, StandardOpenOption.CREATE, StandardOpenOption.APPEND);
    }

    private static String json(Object value) {
        List<String> parts = new ArrayList<>();
        if (value == null) {
            return "null";
        } else if (value instanceof Map) {
            ((Map<?, ?>) value).forEach((key, item) -> parts.add(json(key) + ":" + json(item)));
            return "{" + String.join(",", parts) + "}";
        } else if (value instanceof Iterable) {
            ((Iterable<?>) value).forEach(item -> parts.add(json(item)));
            return "[" + String.join(",", parts) + "]";
        }
        StringBuilder text = new StringBuilder("\"");
        for (char c : value.toString().toCharArray()) {
            boolean plain = c >= ' ' && c <= '~' && c != '"' && c != '\\';
            text.append(plain ? String.valueOf(c) : String.format("\\u%04x", (int) c));
        }
        return text.append('"').toString();
    }
}
