package dev.hotproof.maven;

import java.io.File;
import java.io.IOException;
import java.io.StringWriter;
import java.nio.file.Files;
import java.nio.file.Paths;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.maven.execution.BuildFailure;
import org.apache.maven.execution.BuildSummary;
import org.apache.maven.execution.MavenSession;
import org.apache.maven.model.Build;
import org.apache.maven.model.Model;
import org.apache.maven.model.Plugin;
import org.apache.maven.model.PluginExecution;
import org.apache.maven.model.io.xpp3.MavenXpp3Writer;
import org.apache.maven.project.MavenProject;
import org.codehaus.plexus.util.xml.Xpp3Dom;
import org.eclipse.aether.graph.Dependency;

/** One Maven project: its output sent elsewhere before the build, and its description afterwards. */
final class Report {
    private final MavenProject project;
    /** The effective pom, from before anything was changed. */
    private final Model model;
    private final File diverted;
    /** What the answer depends on: poms, and the files and folders that generators are pointed at. */
    private final Set<String> inputs = new LinkedHashSet<>();
    private boolean generates;

    Report(MavenProject project, File diverted) {
        this.project = project;
        this.model = project.getModel().clone();
        this.diverted = diverted;
    }

    void divert() throws IOException {
        Build build = project.getBuild();
        for (Plugin plugin : build.getPlugins()) {
            generates |= !Generators.isHelper(plugin);
            divert((Xpp3Dom) plugin.getConfiguration(), plugin);
            for (PluginExecution execution : plugin.getExecutions()) {
                divert((Xpp3Dom) execution.getConfiguration(), plugin);
            }
        }
        project.getProperties().replaceAll((name, value) -> divert(String.valueOf(value)));
        build.setDirectory(diverted.getPath());
        build.setOutputDirectory(Files.createDirectories(diverted.toPath().resolve("classes")).toString());
        build.setTestOutputDirectory(Files.createDirectories(diverted.toPath().resolve("test-classes")).toString());
        // Maven then resolves this module to those folders, and not to a copy that was installed once.
        project.addLifecyclePhase("compile");
        project.addLifecyclePhase("test-compile");
    }

    private void divert(Xpp3Dom setting, Plugin plugin) {
        if (setting == null) {
            return;
        }
        Arrays.stream(setting.getChildren()).forEach(child -> divert(child, plugin));
        if (setting.getValue() != null) {
            setting.setValue(divert(setting.getValue()));
            noteInput(setting, plugin);
        }
        for (String attribute : setting.getAttributeNames()) {
            setting.setAttribute(attribute, divert(setting.getAttribute(attribute)));
        }
    }

    /** A pom names the build folder in full, through a property, or as a path from the module. */
    private String divert(String value) {
        String full = Pattern.quote(model.getBuild().getDirectory());
        String name = Pattern.quote(new File(model.getBuild().getDirectory()).getName());
        String base = Pattern.quote(project.getBasedir().getPath());
        String folder = "(" + full + "|" + base + "[/\\\\]" + name + ")(?![\\w.-])|^(\\./)?" + name + "(?=[/\\\\])";
        return value.replaceAll(folder, Matcher.quoteReplacement(diverted.getPath()));
    }

    private void noteInput(Xpp3Dom setting, Plugin plugin) {
        File named = new File(setting.getValue());
        File file = named.isAbsolute() ? named : new File(project.getBasedir(), setting.getValue());
        boolean isOutput = setting.getName().matches("(?i).*(output|target|dest).*");
        boolean isSourceRoot = Generators.isHelper(plugin) && file.isDirectory();
        if (file.exists() && !isOutput && !isSourceRoot) {
            inputs.add(file.getPath());
        }
    }

    Map<String, Object> describe(MavenSession session, Libraries libraries) throws IOException {
        List<String> problems = new ArrayList<>();
        List<String> testProblems = new ArrayList<>();
        BuildSummary summary = session.getResult().getBuildSummary(project);
        if (summary instanceof BuildFailure) {
            problems.add(((BuildFailure) summary).getCause().getMessage());
        }
        for (MavenProject next = project; next != null && next.getFile() != null; next = next.getParent()) {
            inputs.add(next.getFile().getPath());
        }
        Map<String, Object> answer = new LinkedHashMap<>();
        answer.put("folder", project.getBasedir().getPath());
        answer.put("buildFolder", model.getBuild().getDirectory());
        answer.put("diverted", diverted.getPath());
        answer.put("pom", effectivePom(session));
        answer.put("inputs", inputs);
        answer.put("generates", generates);
        if (project.getPackaging().equals("pom")) {
            return answer;
        }
        List<Dependency> resolved = libraries.of(project, session, problems, testProblems);
        testProblems.addAll(problems);
        Map<String, Object> main = sourceSet("main", project.getCompileSourceRoots(), project.getBuild().getOutputDirectory());
        main.put("compile", Libraries.inScopes(resolved, "compile", "provided", "system"));
        main.put("runtime", Libraries.inScopes(resolved, "compile", "runtime"));
        main.put("processors", processors("default-compile", session, libraries, problems));
        main.put("problems", problems);

        List<String> all = new ArrayList<>(Collections.singleton(project.getBuild().getOutputDirectory()));
        all.addAll(Libraries.inScopes(resolved, "compile", "provided", "system", "runtime", "test"));
        List<String> running = new ArrayList<>(all);
        running.addAll(libraries.junitLauncher(resolved, project, session));
        Map<String, Object> test = sourceSet("test", project.getTestCompileSourceRoots(), project.getBuild().getTestOutputDirectory());
        test.put("compile", all);
        test.put("runtime", running);
        test.put("processors", processors("default-testCompile", session, libraries, testProblems));
        test.put("problems", testProblems);
        answer.put("sourceSets", Arrays.asList(main, test));
        return answer;
    }

    private static Map<String, Object> sourceSet(String name, List<String> roots, String output) {
        Map<String, Object> set = new LinkedHashMap<>();
        set.put("name", name);
        set.put("sourceRoots", roots);
        set.put("outputs", Collections.singleton(output));
        return set;
    }

    /** Null when the build names none, and javac looks for processors on the class path. */
    private List<String> processors(String execution, MavenSession session, Libraries libraries, List<String> problems) {
        Plugin compiler = model.getBuild().getPluginsAsMap().get("org.apache.maven.plugins:maven-compiler-plugin");
        if (compiler == null) {
            return null;
        }
        PluginExecution own = compiler.getExecutionsAsMap().get(execution);
        for (Object configuration : Arrays.asList(own == null ? null : own.getConfiguration(), compiler.getConfiguration())) {
            Xpp3Dom paths = configuration == null ? null : ((Xpp3Dom) configuration).getChild("annotationProcessorPaths");
            if (paths != null && paths.getChildCount() > 0) {
                return libraries.processors(paths, project, session, problems);
            }
        }
        return null;
    }

    private String effectivePom(MavenSession session) throws IOException {
        Model pom = model.clone();
        pom.setProfiles(null);
        pom.setDependencyManagement(null);
        pom.setModelEncoding("UTF-8");
        pom.getBuild().setResources(project.getResources());
        pom.getBuild().setTestResources(project.getTestResources());
        project.getProperties().forEach(pom.getProperties()::putIfAbsent);
        pom.getProperties().putAll(session.getUserProperties());
        pom.getProperties().setProperty("settings.localRepository", Paths.get(session.getLocalRepository().getBasedir()).toString());
        pom.getProperties().keySet().removeIf(name -> !String.valueOf(name).matches("[A-Za-z_][\\w.-]*"));
        StringWriter text = new StringWriter();
        new MavenXpp3Writer().write(text, pom);
        return text.toString();
    }
}
