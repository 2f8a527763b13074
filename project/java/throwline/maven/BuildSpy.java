package throwline.maven;

import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Paths;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import javax.inject.Inject;
import javax.inject.Named;
import javax.inject.Singleton;
import org.apache.maven.eventspy.AbstractEventSpy;
import org.apache.maven.execution.ExecutionEvent;
import org.apache.maven.plugin.MojoExecution;
import org.codehaus.plexus.PlexusContainer;
import org.codehaus.plexus.util.xml.Xpp3Dom;

/**
 * Watches a build from inside Maven. Writes one line of JSON for each execution of the compiler and of Surefire, and
 * keeps tests from running.
 */
@Named
@Singleton
public final class BuildSpy extends AbstractEventSpy {
    private final PlexusContainer container;

    @Inject
    public BuildSpy(PlexusContainer container) {
        this.container = container;
    }

    @Override
    public void onEvent(Object any) throws IOException {
        if (!(any instanceof ExecutionEvent) || ((ExecutionEvent) any).getType() != ExecutionEvent.Type.MojoStarted) {
            return;
        }
        ExecutionEvent event = (ExecutionEvent) any;
        MojoExecution mojo = event.getMojoExecution();
        String goal = mojo.getArtifactId() + ":" + mojo.getGoal();
        boolean isSurefire = goal.equals("maven-surefire-plugin:test");
        try {
            if (isSurefire || goal.matches("maven-compiler-plugin:(compile|testCompile)")) {
                report(event, Collections.singletonMap("execution", new Execution(event, container).describe()));
            }
        } catch (Exception | LinkageError failure) {
            // Maven only logs what a spy throws, and the model would silently lack this execution.
            report(event, Collections.singletonMap("failure", goal + ": " + failure));
        } finally {
            // Not -DskipTests: a pom can override that, and it switches profiles on and off.
            switchOn(mojo, "skipTests");
            if (isSurefire) {
                switchOn(mojo, "skip");
            }
        }
    }

    private static void switchOn(MojoExecution mojo, String parameter) {
        if (mojo.getConfiguration() != null && mojo.getConfiguration().getChild(parameter) != null) {
            Xpp3Dom configuration = new Xpp3Dom(mojo.getConfiguration());
            configuration.getChild(parameter).setValue("true");
            mojo.setConfiguration(configuration);
        }
    }

    private synchronized void report(ExecutionEvent event, Object record) throws IOException {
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
