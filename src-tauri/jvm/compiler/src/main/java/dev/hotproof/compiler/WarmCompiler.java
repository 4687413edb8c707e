package dev.hotproof.compiler;

import dev.hotproof.compiler.snippet.Order;
import dev.hotproof.compiler.snippet.Product;
import dev.hotproof.compiler.snippet.SnippetCompiler;
import java.io.IOException;
import java.io.StringWriter;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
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
    private StandardJavaFileManager disk;
    private List<Long> stamps;
    private Set<String> orphans;

    WarmCompiler(ClassPath classPath) {
        this.classPath = classPath;
    }

    /** Returns the classes of the sources, or none when it has added to {@code problems}. */
    List<MemoryClass> compile(List<String> options, List<Source> sources, Map<String, byte[]> projectClasses,
            StaleClasses stale, List<Problem> problems) throws IOException {
        if (javac == null) {
            problems.add(Problem.general("this Java has no compiler; use a full JDK"));
        }
        sources.forEach(source -> source.decode().ifPresent(problems::add));
        if (!problems.isEmpty()) {
            return Collections.emptyList();
        }
        openClassPath(stale);
        MemoryFiles files = new MemoryFiles(disk, projectClasses, name -> stale.hides(name, orphans));
        DiagnosticListener<JavaFileObject> listener = diagnostic -> {
            if (diagnostic.getKind() == Diagnostic.Kind.ERROR) {
                problems.add(problem(diagnostic));
            }
        };
        StringWriter printed = new StringWriter();
        try {
            if (!javac.getTask(printed, files, listener, options, null, sources).call() && problems.isEmpty()) {
                problems.add(Problem.general(printed.toString()));
            }
        } catch (IllegalArgumentException | IllegalStateException refusedOptions) {
            problems.add(Problem.general(String.valueOf(refusedOptions.getMessage())));
        }
        return problems.isEmpty() ? files.written : Collections.emptyList();
    }

    /** {@code swapped} are the classes that the target has in place of its class path's, or beside them. */
    Product snippet(Order order, Map<String, byte[]> swapped) throws IOException {
        openClassPath(new StaleClasses(Collections.emptyList(), Collections.emptyList(), Collections.emptyList()));
        return new SnippetCompiler(javac, new MemoryFiles(disk, swapped, swapped::containsKey), order).compile();
    }

    /** Opens the jars again when a build has rewritten one, since their indexes then point at the wrong bytes. */
    private void openClassPath(StaleClasses stale) throws IOException {
        List<Long> now = classPath.stamps();
        if (now.equals(stamps)) {
            return;
        }
        if (disk != null) {
            disk.close();
        }
        disk = javac.getStandardFileManager(null, Locale.ROOT, null);
        disk.setLocation(StandardLocation.CLASS_PATH, classPath.readableFiles());
        orphans = stale.findOrphans(classPath);
        stamps = now;
    }

    private static Problem problem(Diagnostic<? extends JavaFileObject> diagnostic) {
        String message = diagnostic.getMessage(Locale.ROOT);
        JavaFileObject file = diagnostic.getSource();
        return file instanceof Source
                ? ((Source) file).problem(diagnostic.getPosition(), message)
                : Problem.general(message);
    }
}
