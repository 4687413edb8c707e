package dev.hotproof.compiler;

import java.io.File;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import javax.tools.FileObject;

/** The reply to a {@link Job}. */
final class Outcome {
    final List<Problem> problems = new ArrayList<>();
    final List<MemoryClass> classes = new ArrayList<>();
    /** The annotations at which the processors that ran may write files. */
    final List<String> triggers = new ArrayList<>();
    final List<File> modulePath = new ArrayList<>();
    private final List<String> generated = new ArrayList<>();
    private final int given;

    Outcome(int given) {
        this.given = given;
    }

    /** Generated sources are numbered after those of the job. */
    int indexOf(FileObject source) {
        if (source instanceof Source) {
            return ((Source) source).index;
        }
        if (source == null || !"file".equals(source.toUri().getScheme())) {
            return Problem.NO_SOURCE;
        }
        String path = new File(source.toUri()).getPath();
        if (!generated.contains(path)) {
            generated.add(path);
        }
        return given + generated.indexOf(path);
    }

    void write(Wire wire) throws IOException {
        wire.writeTexts(generated);
        wire.writeTexts(triggers);
        wire.writeTexts(modulePath.stream().map(File::getPath).collect(Collectors.toList()));
        wire.writeInt(problems.size());
        for (Problem problem : problems) {
            wire.writeInt(problem.source);
            wire.writeInt(problem.line);
            wire.writeInt(problem.column);
            wire.writeText(problem.message);
        }
        wire.writeInt(classes.size());
        for (MemoryClass compiled : classes) {
            wire.writeInt(compiled.source);
            wire.writeText(compiled.binaryName);
            wire.writeBytes(compiled.bytes());
        }
    }
}
