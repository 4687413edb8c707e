package dev.hotproof.compiler;

import dev.hotproof.compiler.snippet.Order;
import dev.hotproof.compiler.snippet.Product;
import dev.hotproof.compiler.snippet.SnippetCompiler;
import java.io.File;
import java.io.IOException;
import java.io.StringWriter;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.ServiceConfigurationError;
import java.util.Set;
import javax.annotation.processing.Processor;
import javax.tools.Diagnostic;
import javax.tools.DiagnosticListener;
import javax.tools.JavaCompiler;
import javax.tools.JavaFileObject;
import javax.tools.StandardJavaFileManager;
import javax.tools.StandardLocation;
import javax.tools.ToolProvider;

/** Runs javac on one file manager, which keeps the class path's jars open and indexed between compiles. */
final class WarmCompiler {
    private final JavaCompiler javac = ToolProvider.getSystemJavaCompiler();
    private final ClassPath classPath;
    private final Processors processors = new Processors();
    private final ModulePath modulePath = new ModulePath();
    /** The state of every file that {@link #disk} may have opened. */
    private final Map<File, String> stamps = new HashMap<>();
    private StandardJavaFileManager disk;
    private List<File> searched;
    private Set<String> orphans;

    WarmCompiler(ClassPath classPath) {
        this.classPath = classPath;
    }

    /** The outcome has classes or problems, never both. */
    Outcome compile(Job job, ProjectClasses projectClasses) throws IOException {
        Outcome outcome = new Outcome(job.sources.size());
        if (javac == null) {
            outcome.problems.add(Problem.general("this Java has no compiler; use a full JDK"));
        }
        job.sources.forEach(source -> source.decode().ifPresent(outcome.problems::add));
        if (!outcome.problems.isEmpty()) {
            return outcome;
        }
        open(job.libraries, job.modules);
        if (orphans == null) {
            orphans = job.stale.findOrphans(classPath);
        }
        try {
            run(job, projectClasses, outcome);
        } catch (IllegalArgumentException | IllegalStateException refusedOptions) {
            outcome.problems.add(Problem.general(String.valueOf(refusedOptions.getMessage())));
        } catch (ReflectiveOperationException | RuntimeException | LinkageError | ServiceConfigurationError failure) {
            String who = job.processorPath.isEmpty() ? "javac" : "javac or an annotation processor";
            outcome.problems.add(Problem.general(who + " broke down on Java " + System.getProperty("java.version") + ": "
                    + (failure.getCause() == null ? failure : failure.getCause())));
        }
        if (!outcome.problems.isEmpty()) {
            outcome.classes.clear();
        }
        return outcome;
    }

    private void run(Job job, ProjectClasses projectClasses, Outcome outcome)
            throws IOException, ReflectiveOperationException {
        Source descriptor = job.descriptor();
        if (descriptor != null) {
            List<File> candidates = new ArrayList<>(job.modules);
            candidates.addAll(searched);
            outcome.modulePath.addAll(modulePath.required(descriptor, candidates));
            disk.setLocation(StandardLocation.valueOf("MODULE_PATH"), outcome.modulePath);
        }
        setOutput(StandardLocation.SOURCE_OUTPUT, new File(job.generated, "sources"));
        setOutput(StandardLocation.CLASS_OUTPUT, new File(job.generated, "resources"));
        StandardLocation own = descriptor == null ? StandardLocation.CLASS_PATH : StandardLocation.CLASS_OUTPUT;
        MemoryFiles files = new MemoryFiles(disk, own, projectClasses, name -> job.stale.hides(name, orphans), outcome);
        DiagnosticListener<JavaFileObject> listener = diagnostic -> {
            if (diagnostic.getKind() == Diagnostic.Kind.ERROR) {
                outcome.problems.add(problem(diagnostic, outcome));
            }
        };
        List<Processor> running = processors.of(job, javac);
        List<String> options = new ArrayList<>(job.options);
        if (running.isEmpty()) {
            options.add("-proc:none");
        }
        StringWriter printed = new StringWriter();
        JavaCompiler.CompilationTask task = javac.getTask(printed, files, listener, options, null, job.sources);
        if (!running.isEmpty()) {
            task.setProcessors(running);
        }
        if (!task.call() && outcome.problems.isEmpty()) {
            outcome.problems.add(Problem.general(printed.toString()));
        }
        if (outcome.problems.isEmpty()) {
            outcome.triggers.addAll(Processors.triggers(running));
        }
    }

    /** {@code swapped} are the classes that the target has in place of its class path's, or beside them. */
    Product snippet(Order order, Map<String, byte[]> swapped) throws IOException {
        open(Collections.emptyList(), Collections.emptyList());
        ProjectClasses classes = new ProjectClasses();
        swapped.forEach(classes::put);
        MemoryFiles files = new MemoryFiles(disk, StandardLocation.CLASS_PATH, classes, swapped::containsKey, new Outcome(0));
        return new SnippetCompiler(javac, files, swapped.keySet(), order).compile();
    }

    private void setOutput(StandardLocation location, File folder) throws IOException {
        Files.createDirectories(folder.toPath());
        disk.setLocation(location, Collections.singleton(folder));
    }

    /** Opens the jars again when a build has rewritten one, since their indexes then point at the wrong bytes. */
    private void open(List<File> libraries, List<File> modules) throws IOException {
        List<File> path = classPath.followedBy(libraries);
        List<File> used = new ArrayList<>(path);
        used.addAll(modules);
        boolean rewritten = false;
        for (File file : used) {
            String stamp = file.isDirectory() ? "" : file.length() + " " + file.lastModified();
            String before = stamps.put(file, stamp);
            rewritten |= before != null && !before.equals(stamp);
        }
        if (rewritten) {
            disk.close();
        }
        if (rewritten || disk == null) {
            disk = javac.getStandardFileManager(null, Locale.ROOT, null);
            searched = null;
            orphans = null;
        }
        if (!path.equals(searched)) {
            searched = new ArrayList<>(path);
            path.removeIf(file -> !Entry.isReadable(file));
            disk.setLocation(StandardLocation.CLASS_PATH, path);
        }
    }

    private static Problem problem(Diagnostic<? extends JavaFileObject> diagnostic, Outcome outcome) {
        String message = diagnostic.getMessage(Locale.ROOT);
        JavaFileObject file = diagnostic.getSource();
        if (file instanceof Source) {
            return ((Source) file).problem(diagnostic.getPosition(), message);
        }
        int line = (int) Math.max(1, diagnostic.getLineNumber());
        return new Problem(outcome.indexOf(file), line, (int) Math.max(1, diagnostic.getColumnNumber()), message);
    }
}
