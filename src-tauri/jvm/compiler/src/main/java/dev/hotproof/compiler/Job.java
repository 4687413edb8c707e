package dev.hotproof.compiler;

import java.io.File;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;

/** A request to compile sources of one module. {@link Main} gives its form. */
final class Job {
    final List<String> options;
    final StaleClasses stale;
    /** The module's own class path, which comes after the target's. */
    final List<File> libraries;
    final List<File> processorPath;
    /** Empty to run every processor that the path offers. */
    final List<String> processorNames;
    /** Changes when a folder on the processor path has. */
    final String processorRevision;
    /** Takes the sources and resources that processors write. */
    final File generated;
    /** The project's other modules, for sources that have a module-info.java. */
    final List<File> modules;
    final List<Source> sources = new ArrayList<>();

    /** Also brings {@code declared} and {@code projectClasses} up to date. */
    Job(Wire wire, Set<String> declared, ProjectClasses projectClasses) throws IOException {
        options = wire.readTexts();
        wire.readTexts().forEach(declared::remove);
        declared.addAll(wire.readTexts());
        stale = new StaleClasses(declared, wire.readTexts(), wire.readTexts());
        libraries = files(wire);
        processorPath = files(wire);
        processorNames = wire.readTexts();
        processorRevision = wire.readText();
        generated = new File(wire.readText());
        modules = files(wire);
        wire.readTexts().forEach(projectClasses::remove);
        for (int left = wire.readInt(); left > 0; left--) {
            projectClasses.put(wire.readText(), wire.readBytes());
        }
        for (int left = wire.readInt(); left > 0; left--) {
            sources.add(new Source(sources.size(), wire.readText(), wire.readText(), wire.readBytes()));
        }
    }

    /** Null outside a named module. */
    Source descriptor() {
        return sources.stream().filter(it -> it.getName().endsWith("/module-info.java")).findFirst().orElse(null);
    }

    private static List<File> files(Wire wire) throws IOException {
        return wire.readTexts().stream().map(File::new).collect(Collectors.toList());
    }
}
