package throwline.maven;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;
import org.apache.maven.RepositoryUtils;
import org.apache.maven.execution.MavenSession;
import org.apache.maven.project.MavenProject;
import org.eclipse.aether.RepositorySystem;
import org.eclipse.aether.artifact.Artifact;
import org.eclipse.aether.artifact.ArtifactProperties;
import org.eclipse.aether.artifact.ArtifactTypeRegistry;
import org.eclipse.aether.artifact.DefaultArtifact;
import org.eclipse.aether.collection.CollectRequest;
import org.eclipse.aether.graph.Dependency;
import org.eclipse.aether.resolution.ArtifactResult;
import org.eclipse.aether.resolution.DependencyRequest;
import org.eclipse.aether.resolution.DependencyResolutionException;

/** A module's libraries as they are, and as they would be if its pom asked for another version of one. */
final class Upgrade {
    private final MavenSession session;
    private final MavenProject project;
    private final RepositorySystem repositories;
    private final Artifact wanted;

    Upgrade(MavenSession session, MavenProject project, RepositorySystem repositories, String coordinates) {
        this.session = session;
        this.project = project;
        this.repositories = repositories;
        this.wanted = new DefaultArtifact(coordinates);
    }

    Map<String, Object> describe() {
        Map<String, Object> record = new LinkedHashMap<>();
        record.put("dir", project.getBasedir());
        try {
            record.put("before", resolve(request(UnaryOperator.identity())));
            // The managed version reaches it where it is only another library's dependency.
            record.put("after", resolve(request(this::upgraded).addManagedDependency(new Dependency(wanted, ""))));
        } catch (DependencyResolutionException failure) {
            record.put("failure", failure.getMessage());
        }
        return record;
    }

    private Dependency upgraded(Dependency dependency) {
        Artifact artifact = dependency.getArtifact();
        boolean isWanted = artifact.getGroupId().equals(wanted.getGroupId()) && artifact.getArtifactId().equals(wanted.getArtifactId());
        return isWanted ? dependency.setArtifact(artifact.setVersion(wanted.getVersion())) : dependency;
    }

    private CollectRequest request(UnaryOperator<Dependency> change) {
        ArtifactTypeRegistry types = session.getRepositorySession().getArtifactTypeRegistry();
        CollectRequest request = new CollectRequest().setRepositories(project.getRemoteProjectRepositories()).setRequestContext("project");
        request.setRootArtifact(RepositoryUtils.toArtifact(project.getArtifact()));
        project.getDependencies().forEach(own -> request.addDependency(change.apply(RepositoryUtils.toDependency(own, types))));
        if (project.getDependencyManagement() != null) {
            project.getDependencyManagement().getDependencies()
                    .forEach(managed -> request.addManagedDependency(change.apply(RepositoryUtils.toDependency(managed, types))));
        }
        return request;
    }

    private List<Object> resolve(CollectRequest request) throws DependencyResolutionException {
        List<Object> described = new ArrayList<>();
        DependencyRequest all = new DependencyRequest(request, null);
        for (ArtifactResult result : repositories.resolveDependencies(session.getRepositorySession(), all).getArtifactResults()) {
            Artifact artifact = result.getArtifact();
            if (!artifact.getExtension().equals("pom") && !artifact.getProperty(ArtifactProperties.CONSTITUTES_BUILD_PATH, "").equals("false")) {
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
}
