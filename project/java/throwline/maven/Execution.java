package throwline.maven;

import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.io.StringReader;
import java.nio.charset.Charset;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import org.apache.maven.RepositoryUtils;
import org.apache.maven.artifact.Artifact;
import org.apache.maven.artifact.DependencyResolutionRequiredException;
import org.apache.maven.execution.MavenSession;
import org.apache.maven.execution.MojoExecutionEvent;
import org.apache.maven.model.Plugin;
import org.apache.maven.model.PluginExecution;
import org.apache.maven.plugin.MojoExecution;
import org.apache.maven.plugin.PluginParameterExpressionEvaluator;
import org.apache.maven.project.MavenProject;
import org.apache.maven.toolchain.Toolchain;
import org.apache.maven.toolchain.ToolchainManager;
import org.codehaus.plexus.PlexusContainer;
import org.codehaus.plexus.component.configurator.expression.ExpressionEvaluationException;
import org.codehaus.plexus.component.repository.exception.ComponentLookupException;
import org.codehaus.plexus.util.xml.Xpp3Dom;
import org.eclipse.aether.RepositorySystem;
import org.eclipse.aether.artifact.ArtifactTypeRegistry;
import org.eclipse.aether.artifact.DefaultArtifact;
import org.eclipse.aether.collection.CollectRequest;
import org.eclipse.aether.graph.Dependency;
import org.eclipse.aether.graph.Exclusion;
import org.eclipse.aether.resolution.DependencyRequest;

/** What one execution of the compiler or of Surefire is about to work with. */
final class Execution {
    private final MavenSession session;
    private final MavenProject project;
    private final MojoExecution mojo;
    private final PlexusContainer container;
    private final Setting configuration;

    Execution(MojoExecutionEvent event, Xpp3Dom written, PlexusContainer container)
            throws ExpressionEvaluationException {
        this.session = event.getSession();
        this.project = event.getProject();
        this.mojo = event.getExecution();
        this.container = container;
        this.configuration = Setting.evaluate(written, new PluginParameterExpressionEvaluator(session, mojo));
    }

    Map<String, Object> describe() throws Exception {
        boolean isMain = mojo.getGoal().equals("compile");
        String encoding = configuration.child("encoding").valueOr(null);
        Map<String, Object> record = new LinkedHashMap<>();
        record.put("goal", mojo.getGoal());
        record.put("id", mojo.getExecutionId());
        record.put("plugin_version", mojo.getVersion());
        record.put("plugin_dependencies", pluginDependencies());
        record.put("failsafe_includes", failsafeIncludes());
        record.put("module", project.getArtifactId());
        record.put("pom", project.getFile());
        record.put("parent_poms", parentPoms());
        record.put("dir", project.getBasedir());
        record.put("build_dir", project.getBuild().getDirectory());
        record.put("classes", project.getBuild().getOutputDirectory());
        record.put("test_classes", project.getBuild().getTestOutputDirectory());
        record.put("test_root", project.getBuild().getTestSourceDirectory());
        record.put("classpath", isMain ? compileClassPath() : project.getTestClasspathElements());
        record.put("artifacts", artifacts());
        record.put("processor_path", processorPath());
        record.put("charset", (encoding == null ? Charset.defaultCharset() : Charset.forName(encoding)).name());
        record.put("maven_java_home", System.getProperty("java.home"));
        record.put("toolchain_java", toolchainJava());
        record.put("local_repository", session.getRepositorySession().getLocalRepository().getBasedir());
        record.put("properties", project.getProperties());
        record.put("user_properties", session.getUserProperties());
        record.put("file_properties", fileProperties());
        record.put("platform_properties", platformProperties());
        record.put("gates", gates());
        record.put("configuration", configuration.describe());
        String upgrade = session.getUserProperties().getProperty("throwline.upgrade");
        if (upgrade != null && !isMain) {
            record.put("upgrade", new Upgrade(session, project, container.lookup(RepositorySystem.class), upgrade).describe());
        }
        return record;
    }

    /** The compiler plugin takes every artifact that Maven resolved for it, also one whose scope Maven does not know. */
    private List<String> compileClassPath() throws DependencyResolutionRequiredException {
        List<String> entries = new ArrayList<>(project.getCompileClasspathElements());
        for (Artifact artifact : project.getArtifacts()) {
            boolean hasOddScope = !String.valueOf(artifact.getScope()).matches("compile|provided|system|runtime|test");
            if (hasOddScope && artifact.getFile() != null && artifact.getArtifactHandler().isAddedToClasspath()) {
                entries.add(artifact.getFile().getPath());
            }
        }
        return entries;
    }

    /** Those that come from a repository, where a snapshot can be replaced. */
    private List<Object> parentPoms() {
        List<Object> poms = new ArrayList<>();
        for (MavenProject child = project; child.getParent() != null; child = child.getParent()) {
            if (child.getParent().getFile() == null) {
                poms.add(session.getLocalRepository().find(child.getParentArtifact()).getFile());
            }
        }
        return poms;
    }

    private List<Object> artifacts() {
        List<Object> described = new ArrayList<>();
        for (Artifact artifact : project.getArtifacts()) {
            if (artifact.getFile() != null && artifact.getArtifactHandler().isAddedToClasspath()) {
                Map<String, Object> record = new LinkedHashMap<>();
                record.put("group", artifact.getGroupId());
                record.put("name", artifact.getArtifactId());
                record.put("version", artifact.getBaseVersion());
                record.put("file", artifact.getFile());
                described.add(record);
            }
        }
        return described;
    }

    private List<String> pluginDependencies() {
        List<String> names = new ArrayList<>();
        mojo.getPlugin().getDependencies().forEach(dependency -> names.add(dependency.getArtifactId()));
        return names;
    }

    /** The patterns of all Failsafe's executions. Null if it has none, and empty if each has the default patterns. */
    private List<String> failsafeIncludes() throws ExpressionEvaluationException {
        Plugin failsafe = project.getPlugin("org.apache.maven.plugins:maven-failsafe-plugin");
        if (failsafe == null) {
            return null;
        }
        List<String> includes = null;
        for (PluginExecution execution : failsafe.getExecutions()) {
            if (execution.getGoals().contains("integration-test") && !"none".equals(execution.getPhase())) {
                includes = includes == null ? new ArrayList<>() : includes;
                Xpp3Dom written = (Xpp3Dom) execution.getConfiguration();
                if (written != null) {
                    Setting settings = Setting.evaluate(written, new PluginParameterExpressionEvaluator(session, mojo));
                    for (Setting pattern : settings.child("includes").children) {
                        includes.add(pattern.valueOr(""));
                    }
                }
            }
        }
        return includes;
    }

    /** Each execution of a plugin that may format or check sources, or the plugin itself if it has none. */
    private List<Object> gates() {
        List<Object> described = new ArrayList<>();
        for (Plugin plugin : project.getBuildPlugins()) {
            if (plugin.getArtifactId().matches(".*(spotless|fmt|format|impsort|checkstyle).*")) {
                plugin.getExecutions().stream()
                        .filter(execution -> !"none".equals(execution.getPhase()))
                        .forEach(execution -> described.add(gate(plugin, execution.getId(), execution.getConfiguration())));
                if (plugin.getExecutions().isEmpty()) {
                    described.add(gate(plugin, null, null));
                }
            }
        }
        return described;
    }

    private static Object gate(Plugin plugin, String execution, Object configuration) {
        Map<String, Object> record = new LinkedHashMap<>();
        record.put("group", plugin.getGroupId());
        record.put("name", plugin.getArtifactId());
        record.put("execution", execution);
        record.put("configuration", String.valueOf(configuration == null ? plugin.getConfiguration() : configuration));
        return record;
    }

    /** The plugin's own toolchain, else the build's, else null. */
    private String toolchainJava() throws ComponentLookupException {
        ToolchainManager manager = container.lookup(ToolchainManager.class);
        Map<String, String> requirements = new LinkedHashMap<>();
        configuration.child("jdkToolchain").children.forEach(child -> requirements.put(child.name, child.value));
        List<Toolchain> candidates = new ArrayList<>();
        if (!requirements.isEmpty()) {
            candidates.addAll(manager.getToolchains(session, "jdk", requirements));
        }
        candidates.add(manager.getToolchainFromBuildContext("jdk", session));
        return candidates.get(0) == null ? null : candidates.get(0).findTool("java");
    }

    /** The jars of {@code annotationProcessorPaths} with their dependencies. */
    private List<File> processorPath() throws Exception {
        List<Setting> paths = configuration.child("annotationProcessorPaths").children;
        List<File> jars = new ArrayList<>();
        if (paths.isEmpty()) {
            return jars;
        }
        List<Dependency> managed = new ArrayList<>();
        if (project.getDependencyManagement() != null) {
            ArtifactTypeRegistry types = session.getRepositorySession().getArtifactTypeRegistry();
            project.getDependencyManagement().getDependencies()
                    .forEach(dependency -> managed.add(RepositoryUtils.toDependency(dependency, types)));
        }
        CollectRequest request = new CollectRequest().setRepositories(project.getRemoteProjectRepositories());
        paths.forEach(path -> request.addDependency(processor(path, managed)));
        if (configuration.child("annotationProcessorPathsUseDepMgmt").valueOr("").equals("true")) {
            request.setManagedDependencies(managed);
        }
        container.lookup(RepositorySystem.class)
                .resolveDependencies(session.getRepositorySession(), new DependencyRequest(request, null))
                .getArtifactResults()
                .forEach(result -> jars.add(result.getArtifact().getFile()));
        return jars;
    }

    private static Dependency processor(Setting path, List<Dependency> managed) {
        String group = path.child("groupId").value;
        String name = path.child("artifactId").value;
        String managedVersion = managed.stream()
                .map(Dependency::getArtifact)
                .filter(artifact -> artifact.getGroupId().equals(group) && artifact.getArtifactId().equals(name))
                .map(artifact -> artifact.getVersion())
                .findFirst()
                .orElse("");
        List<Exclusion> exclusions = new ArrayList<>();
        for (Setting entry : path.child("exclusions").children) {
            exclusions.add(new Exclusion(entry.child("groupId").value, entry.child("artifactId").value, "*", "*"));
        }
        String classifier = path.child("classifier").valueOr("");
        String version = path.child("version").valueOr(managedVersion);
        DefaultArtifact jar = new DefaultArtifact(group, name, classifier, "jar", version);
        return new Dependency(jar, "runtime", false, exclusions);
    }

    /** Surefire's {@code systemPropertiesFile}, which may be missing. */
    private Properties fileProperties() throws IOException {
        Properties properties = new Properties();
        Path file = project.getBasedir().toPath().resolve(configuration.child("systemPropertiesFile").valueOr(""));
        if (Files.isRegularFile(file)) {
            try (InputStream in = Files.newInputStream(file)) {
                properties.load(in);
            }
        }
        return properties;
    }

    /** What Surefire hands to the JUnit Platform. */
    private Properties platformProperties() throws IOException {
        Properties properties = new Properties();
        Setting parameters = configuration.child("properties").child("configurationParameters");
        properties.load(new StringReader(parameters.valueOr("")));
        return properties;
    }
}
