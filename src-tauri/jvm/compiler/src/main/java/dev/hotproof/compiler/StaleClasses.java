package dev.hotproof.compiler;

import java.io.File;
import java.io.IOException;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** Tells which classes on the target's class path an earlier build of the project left there. */
final class StaleClasses {
    /** The end of a source file's name, followed by the tag or the flags that come next in a class file. */
    private static final Pattern OTHER_LANGUAGE = Pattern.compile("\\.(kt|groovy|scala|clj|aj)[\\x00-\\x14]");

    private final Set<String> declared;
    private final Set<String> generated;
    private final List<String> outputFolders;

    /**
     * @param declared the top-level classes that the sources declare or once declared
     * @param generated the simple names of the sources that the project's build has generated
     * @param outputFolders where the project's build puts its classes
     */
    StaleClasses(Set<String> declared, List<String> generated, List<String> outputFolders) {
        this.declared = declared;
        this.generated = new HashSet<>(generated);
        this.outputFolders = outputFolders;
    }

    static String packageOf(String className) {
        return className.substring(0, Math.max(0, className.lastIndexOf('.')));
    }

    /** Whether the class is, or is nested in, a declared class or an orphan. */
    boolean hides(String className, Set<String> orphans) {
        for (int end = className.length(); end > 0; end = className.lastIndexOf('$', end - 1)) {
            String outer = className.substring(0, end);
            if (declared.contains(outer) || orphans.contains(outer)) {
                return true;
            }
        }
        return false;
    }

    /** Finds the project's classes whose sources were deleted before they were first read. */
    Set<String> findOrphans(ClassPath classPath) throws IOException {
        Set<String> packages = declared.stream().map(StaleClasses::packageOf).collect(Collectors.toSet());
        Set<String> orphans = new HashSet<>();
        for (Entry entry : classPath.entries) {
            for (String name : projectClasses(entry, packages)) {
                if (!declared.contains(name)
                        && !generated.contains(name.substring(name.lastIndexOf('.') + 1))
                        && !OTHER_LANGUAGE.matcher(entry.classText(name)).find()) {
                    orphans.add(name);
                }
            }
        }
        return orphans;
    }

    private List<String> projectClasses(Entry entry, Set<String> packages) throws IOException {
        List<String> classes = entry.topLevelClasses();
        for (String folder : outputFolders) {
            if (new File(folder).getCanonicalFile().equals(entry.file.getCanonicalFile())) {
                return classes;
            }
        }
        List<String> near =
                classes.stream().filter(name -> packages.contains(packageOf(name))).collect(Collectors.toList());
        long withSource = near.stream().filter(declared::contains).count();
        // A library of which the project overrides a class or two is not the project's own.
        if (withSource == 0 || withSource * 2 < near.size()) {
            near.clear();
            return near;
        }
        boolean bootClasses = entry.extracted && entry.file.isDirectory() && !outputFolders.isEmpty();
        return bootClasses ? classes : near;
    }
}
