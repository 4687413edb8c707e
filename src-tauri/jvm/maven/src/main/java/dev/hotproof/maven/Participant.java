package dev.hotproof.maven;

import java.io.File;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.List;
import javax.inject.Inject;
import javax.inject.Named;
import javax.inject.Singleton;
import org.apache.maven.AbstractMavenLifecycleParticipant;
import org.apache.maven.MavenExecutionException;
import org.apache.maven.execution.MavenSession;
import org.apache.maven.plugin.MavenPluginManager;
import org.apache.maven.plugin.version.PluginVersionResolver;
import org.apache.maven.project.MavenProject;
import org.apache.maven.project.ProjectDependenciesResolver;
import org.eclipse.aether.RepositorySystem;

/**
 * Cuts a build down to its source generators, sends what they write to Hotproof's folder, and then describes each
 * module in a file there. The hotproof-project crate's {@code layout/model/answer.rs} has the format.
 */
@Named("hotproof")
@Singleton
public final class Participant extends AbstractMavenLifecycleParticipant {
    private final Generators generators;
    private final Libraries libraries;
    private final List<Report> reports = new ArrayList<>();

    @Inject
    public Participant(MavenPluginManager plugins, PluginVersionResolver versions,
            ProjectDependenciesResolver dependencies, RepositorySystem repositories) {
        generators = new Generators(plugins, versions);
        libraries = new Libraries(dependencies, repositories);
    }

    @Override
    public void afterProjectsRead(MavenSession session) throws MavenExecutionException {
        for (MavenProject project : session.getProjects()) {
            Report report = new Report(project, new File(folder(session, "output"), String.valueOf(reports.size())));
            generators.keepOnly(project, session);
            try {
                report.divert();
            } catch (IOException failure) {
                throw new MavenExecutionException("Hotproof cannot make its output folder: " + failure, failure);
            }
            reports.add(report);
        }
    }

    @Override
    public void afterSessionEnd(MavenSession session) throws MavenExecutionException {
        try {
            for (int index = 0; index < reports.size(); index++) {
                File file = new File(folder(session, "answers"), String.format("%05d.json", index));
                String answer = Json.of(reports.get(index).describe(session, libraries));
                Files.write(file.toPath(), answer.getBytes(StandardCharsets.UTF_8));
            }
        } catch (IOException failure) {
            throw new MavenExecutionException("Hotproof cannot write the project's description: " + failure, failure);
        }
    }

    private static File folder(MavenSession session, String name) {
        return new File(session.getUserProperties().getProperty("hotproof.folder"), name);
    }
}
