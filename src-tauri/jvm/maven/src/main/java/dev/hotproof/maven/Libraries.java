package dev.hotproof.maven;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.stream.Collectors;
import org.apache.maven.execution.MavenSession;
import org.apache.maven.project.DefaultDependencyResolutionRequest;
import org.apache.maven.project.DependencyResolutionException;
import org.apache.maven.project.DependencyResolutionResult;
import org.apache.maven.project.MavenProject;
import org.apache.maven.project.ProjectDependenciesResolver;
import org.codehaus.plexus.util.xml.Xpp3Dom;
import org.eclipse.aether.RepositorySystem;
import org.eclipse.aether.artifact.Artifact;
import org.eclipse.aether.artifact.DefaultArtifact;
import org.eclipse.aether.collection.CollectRequest;
import org.eclipse.aether.graph.Dependency;
import org.eclipse.aether.graph.Exclusion;
import org.eclipse.aether.resolution.DependencyRequest;

/** Resolves class paths. What cannot be resolved is added to a list of problems, and the rest is still given. */
final class Libraries {
    private final ProjectDependenciesResolver dependencies;
    private final RepositorySystem repositories;

    Libraries(ProjectDependenciesResolver dependencies, RepositorySystem repositories) {
        this.dependencies = dependencies;
        this.repositories = repositories;
    }

    List<Dependency> of(MavenProject project, MavenSession session, List<String> ofMain, List<String> ofTests) {
        try {
            return dependencies.resolve(new DefaultDependencyResolutionRequest(project, session.getRepositorySession()))
                    .getResolvedDependencies();
        } catch (DependencyResolutionException failure) {
            DependencyResolutionResult partial = failure.getResult();
            List<Dependency> missing = partial.getUnresolvedDependencies();
            boolean testsAlone = !missing.isEmpty() && missing.stream().allMatch(it -> it.getScope().equals("test"));
            (testsAlone ? ofTests : ofMain).add(failure.getMessage());
            return partial.getResolvedDependencies();
        }
    }

    static List<String> inScopes(List<Dependency> resolved, String... scopes) {
        return files(resolved.stream().filter(it -> Arrays.asList(scopes).contains(it.getScope())).map(Dependency::getArtifact)
                .collect(Collectors.toList()));
    }

    /** Surefire fetches the launcher itself, so few projects depend on it. */
    List<String> junitLauncher(List<Dependency> resolved, MavenProject project, MavenSession session) {
        List<Dependency> wanted = new ArrayList<>();
        for (Dependency dependency : resolved) {
            Artifact artifact = dependency.getArtifact();
            if (artifact.getArtifactId().equals("junit-platform-commons")) {
                wanted.add(dependency("org.junit.platform", "junit-platform-launcher", "", artifact.getVersion()));
            } else if (artifact.getArtifactId().equals("junit-jupiter-api")) {
                wanted.add(dependency("org.junit.jupiter", "junit-jupiter-engine", "", artifact.getVersion()));
            }
        }
        List<Artifact> found = resolve(wanted, project, session, new ArrayList<>());
        found.removeIf(it -> resolved.stream().anyMatch(held -> held.getArtifact().getArtifactId().equals(it.getArtifactId())));
        return files(found);
    }

    /** {@code paths} is the compiler plugin's {@code annotationProcessorPaths}. */
    List<String> processors(Xpp3Dom paths, MavenProject project, MavenSession session, List<String> problems) {
        List<Dependency> wanted = new ArrayList<>();
        for (Xpp3Dom path : paths.getChildren()) {
            String group = text(path, "groupId");
            String name = text(path, "artifactId");
            String version = text(path, "version").isEmpty() ? managedVersion(project, group, name) : text(path, "version");
            List<Exclusion> exclusions = new ArrayList<>();
            for (Xpp3Dom list : path.getChildren("exclusions")) {
                for (Xpp3Dom it : list.getChildren()) {
                    exclusions.add(new Exclusion(text(it, "groupId"), text(it, "artifactId"), "*", "*"));
                }
            }
            wanted.add(dependency(group, name, text(path, "classifier"), version).setExclusions(exclusions));
        }
        return files(resolve(wanted, project, session, problems));
    }

    private List<Artifact> resolve(List<Dependency> wanted, MavenProject project, MavenSession session, List<String> problems) {
        List<Artifact> found = new ArrayList<>();
        try {
            CollectRequest request = new CollectRequest(wanted, Collections.emptyList(), project.getRemoteProjectRepositories());
            repositories.resolveDependencies(session.getRepositorySession(), new DependencyRequest(request, null))
                    .getArtifactResults().forEach(result -> found.add(result.getArtifact()));
        } catch (org.eclipse.aether.resolution.DependencyResolutionException failure) {
            problems.add(failure.getMessage());
        }
        return found;
    }

    private static String managedVersion(MavenProject project, String group, String name) {
        List<org.apache.maven.model.Dependency> known = new ArrayList<>();
        if (project.getDependencyManagement() != null) {
            known.addAll(project.getDependencyManagement().getDependencies());
        }
        known.addAll(project.getDependencies());
        return known.stream().filter(it -> it.getGroupId().equals(group) && it.getArtifactId().equals(name))
                .map(org.apache.maven.model.Dependency::getVersion).findFirst().orElse("");
    }

    private static Dependency dependency(String group, String name, String classifier, String version) {
        // Without a type, Maven does not resolve it to a module of this build.
        Artifact artifact = new DefaultArtifact(group, name, classifier, "jar", version);
        return new Dependency(artifact.setProperties(Collections.singletonMap("type", "jar")), "runtime");
    }

    private static List<String> files(List<Artifact> artifacts) {
        return artifacts.stream().filter(it -> it.getExtension().equals("jar") && it.getFile() != null)
                .map(it -> it.getFile().getAbsolutePath()).collect(Collectors.toList());
    }

    private static String text(Xpp3Dom parent, String name) {
        Xpp3Dom child = parent.getChild(name);
        return child == null || child.getValue() == null ? "" : child.getValue().trim();
    }
}
