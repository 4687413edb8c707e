package dev.hotproof.maven;

import java.util.Arrays;
import java.util.List;
import org.apache.maven.execution.MavenSession;
import org.apache.maven.model.Plugin;
import org.apache.maven.model.PluginExecution;
import org.apache.maven.plugin.InvalidPluginDescriptorException;
import org.apache.maven.plugin.MavenPluginManager;
import org.apache.maven.plugin.MojoNotFoundException;
import org.apache.maven.plugin.PluginDescriptorParsingException;
import org.apache.maven.plugin.PluginResolutionException;
import org.apache.maven.plugin.version.DefaultPluginVersionRequest;
import org.apache.maven.plugin.version.PluginVersionResolutionException;
import org.apache.maven.plugin.version.PluginVersionResolver;
import org.apache.maven.project.MavenProject;
import org.eclipse.aether.RepositorySystemSession;
import org.eclipse.aether.repository.RemoteRepository;

/** Tells the plugin executions that make sources from those that check, format, compile or package. */
final class Generators {
    private static final List<String> PHASES = Arrays.asList("generate-sources", "generate-test-sources");
    /** These only add folders and properties, in whichever phase they run. */
    private static final List<String> HELPERS = Arrays.asList("build-helper-maven-plugin", "properties-maven-plugin");
    /** These make no sources, and need not be downloaded to learn that. */
    private static final List<String> OTHERS = Arrays.asList("spring-boot-maven-plugin", "maven-compiler-plugin",
            "maven-surefire-plugin", "maven-failsafe-plugin", "maven-enforcer-plugin", "maven-checkstyle-plugin",
            "maven-shade-plugin", "maven-jar-plugin", "maven-source-plugin", "maven-javadoc-plugin",
            "jacoco-maven-plugin", "kotlin-maven-plugin", "spotless-maven-plugin", "frontend-maven-plugin");

    private final MavenPluginManager plugins;
    private final PluginVersionResolver versions;

    Generators(MavenPluginManager plugins, PluginVersionResolver versions) {
        this.plugins = plugins;
        this.versions = versions;
    }

    static boolean isHelper(Plugin plugin) {
        return HELPERS.contains(plugin.getArtifactId());
    }

    void keepOnly(MavenProject project, MavenSession session) {
        project.getBuild().getPlugins().removeIf(plugin -> {
            for (PluginExecution execution : plugin.getExecutions()) {
                execution.getGoals().removeIf(goal -> !isKept(plugin, execution, goal, project, session));
            }
            plugin.getExecutions().removeIf(execution -> execution.getGoals().isEmpty());
            return plugin.getExecutions().isEmpty();
        });
        project.getBuild().flushPluginMap();
    }

    private boolean isKept(Plugin plugin, PluginExecution execution, String goal, MavenProject project, MavenSession session) {
        if (isHelper(plugin) || OTHERS.contains(plugin.getArtifactId())) {
            return isHelper(plugin);
        }
        if (execution.getPhase() != null) {
            return PHASES.contains(execution.getPhase());
        }
        RepositorySystemSession repository = session.getRepositorySession();
        List<RemoteRepository> remotes = project.getRemotePluginRepositories();
        try {
            if (plugin.getVersion() == null) {
                plugin.setVersion(versions.resolve(new DefaultPluginVersionRequest(plugin, repository, remotes)).getVersion());
            }
            return PHASES.contains(plugins.getMojoDescriptor(plugin, goal, remotes, repository).getPhase());
        } catch (PluginVersionResolutionException | MojoNotFoundException | PluginResolutionException
                | PluginDescriptorParsingException | InvalidPluginDescriptorException unavailable) {
            // If it is a generator, the sources that the user's build left behind stand in.
            return false;
        }
    }
}
