package throwline.maven;

import java.nio.file.Paths;
import java.util.ArrayList;
import java.util.List;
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
 * keeps tests from running. If throwline asks for a {@link TestRun}, it steers that instead.
 */
@Named
@Singleton
public final class BuildSpy extends AbstractEventSpy implements MojoExecutionListener {
    private static final String SUREFIRE = "maven-surefire-plugin:test";
    private static final String FAILSAFE = "maven-failsafe-plugin:integration-test";

    private final PlexusContainer container;
    /** The configuration of the mojo that this thread is starting, as the build wrote it. */
    private final ThreadLocal<Xpp3Dom> written = new ThreadLocal<>();

    @Inject
    public BuildSpy(PlexusContainer container) {
        this.container = container;
    }

    /** Called before a mojo is configured, while its configuration can still be changed, and after it has run. */
    @Override
    public void onEvent(Object any) throws Exception {
        if (!(any instanceof ExecutionEvent)) {
            return;
        }
        ExecutionEvent event = (ExecutionEvent) any;
        if (event.getType() == ExecutionEvent.Type.SessionStarted) {
            event.getSession().getProjects().forEach(BuildSpy::dropBundleManifest);
        }
        String requests = event.getSession().getUserProperties().getProperty("throwline.tests");
        if (requests != null) {
            steerTests(event, new TestRun(Paths.get(requests)));
        } else if (event.getType() == ExecutionEvent.Type.MojoStarted) {
            written.set(event.getMojoExecution().getConfiguration());
            skipTests(event);
        }
    }

    private static void steerTests(ExecutionEvent event, TestRun run) throws Exception {
        switch (event.getType()) {
            case SessionStarted:
                for (MavenProject project : event.getSession().getProjects()) {
                    run.keepOutputInCopy(project);
                }
                break;
            case MojoStarted:
                if (goal(event.getMojoExecution()).matches(SUREFIRE + "|" + FAILSAFE)) {
                    run.beforeSurefire(event);
                } else if (goal(event.getMojoExecution()).matches("jacoco-maven-plugin:(check|report.*)")) {
                    // The coverage of a few classes says nothing, and would fail the check.
                    new Parameters(event.getSession(), event.getMojoExecution()).set("skip", "true");
                } else {
                    skipTests(event);
                }
                break;
            case MojoSucceeded:
            case MojoFailed:
                if (goal(event.getMojoExecution()).equals(SUREFIRE)) {
                    run.afterSurefire(event);
                }
                break;
            default:
                break;
        }
    }

    /** Not -DskipTests: a pom can override that, and it switches profiles on and off. */
    private static void skipTests(ExecutionEvent event) {
        Parameters parameters = new Parameters(event.getSession(), event.getMojoExecution());
        parameters.set("skipTests", "true");
        if (goal(event.getMojoExecution()).equals(SUREFIRE)) {
            parameters.set("skip", "true");
        }
    }

    /** Called inside the mojo's scope, outside which Maven 4 does not tell the toolchain. */
    @Override
    public void beforeMojoExecution(MojoExecutionEvent event) throws MojoExecutionException {
        String goal = goal(event.getExecution());
        String report = event.getSession().getUserProperties().getProperty("throwline.report");
        if (report != null && goal.matches("maven-compiler-plugin:(compile|testCompile)|" + SUREFIRE)) {
            try {
                JsonLines.append(Paths.get(report), new Execution(event, written.get(), container).describe());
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
}
