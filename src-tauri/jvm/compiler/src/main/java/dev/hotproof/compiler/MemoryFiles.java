package dev.hotproof.compiler;

import java.io.IOException;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;
import javax.tools.FileObject;
import javax.tools.ForwardingJavaFileManager;
import javax.tools.JavaFileManager;
import javax.tools.JavaFileObject;
import javax.tools.JavaFileObject.Kind;
import javax.tools.StandardLocation;

/** What one compile sees: the project's current classes, then the class path less its stale classes and its sources. */
final class MemoryFiles extends ForwardingJavaFileManager<JavaFileManager> {
    /** Where javac looks for the project's classes: in a named module, that is its output. */
    private final Location own;
    private final Outcome outcome;
    private final ProjectClasses projectClasses;
    private final Predicate<String> hidden;

    MemoryFiles(JavaFileManager disk, Location own, ProjectClasses projectClasses, Predicate<String> hidden,
            Outcome outcome) {
        super(disk);
        this.own = own;
        this.outcome = outcome;
        this.projectClasses = projectClasses;
        this.hidden = hidden;
    }

    @Override
    public Iterable<JavaFileObject> list(Location location, String packageName, Set<Kind> kinds, boolean recurse)
            throws IOException {
        if (location != StandardLocation.CLASS_PATH && location != own) {
            return super.list(location, packageName, kinds, recurse);
        }
        List<JavaFileObject> files = new ArrayList<>();
        if (!kinds.contains(Kind.CLASS)) {
            return files;
        }
        if (location == own) {
            projectClasses.in(packageName).forEach((name, bytes) -> files.add(new MemoryClass(name, Problem.NO_SOURCE, bytes)));
        }
        for (JavaFileObject file : super.list(location, packageName, EnumSet.of(Kind.CLASS), recurse)) {
            if (!hidden.test(super.inferBinaryName(location, file))) {
                files.add(file);
            }
        }
        return files;
    }

    @Override
    public JavaFileObject getJavaFileForInput(Location location, String className, Kind kind) throws IOException {
        boolean isClass = location == own && kind == Kind.CLASS;
        byte[] bytes = isClass ? projectClasses.get(className) : null;
        return bytes == null
                ? super.getJavaFileForInput(location, className, kind)
                : new MemoryClass(className, Problem.NO_SOURCE, bytes);
    }

    @Override
    public String inferBinaryName(Location location, JavaFileObject file) {
        return file instanceof MemoryClass ? ((MemoryClass) file).binaryName : super.inferBinaryName(location, file);
    }

    @Override
    public boolean isSameFile(FileObject one, FileObject other) {
        return one.toUri().equals(other.toUri());
    }

    @Override
    public JavaFileObject getJavaFileForOutput(Location location, String className, Kind kind, FileObject sibling)
            throws IOException {
        if (kind != Kind.CLASS) {
            return super.getJavaFileForOutput(location, className, kind, null);
        }
        MemoryClass output = new MemoryClass(className, outcome.indexOf(sibling), new byte[0]);
        outcome.classes.add(output);
        return output;
    }
}
