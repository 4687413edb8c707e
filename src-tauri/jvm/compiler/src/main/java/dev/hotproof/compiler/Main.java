package dev.hotproof.compiler;

import java.io.EOFException;
import java.io.IOException;
import java.nio.file.Paths;
import java.util.HashSet;
import java.util.Set;

/**
 * Answers requests from standard input until it closes. The input starts with a scratch folder and the class path. A
 * reply starts with its request's code. On a fault of its own it prints the cause to standard error and exits.
 *
 * <pre>
 * FIND     [class]
 *       -&gt; [class on the class path]
 * COMPILE  [option] [class no longer declared] [class newly declared] [generated name] [output folder] [library]
 *          [processor path] [processor] revision, folder for generated files [module]
 *          [class to forget] [class, bytes] [file, encoding, bytes]
 *       -&gt; [generated source] [annotation] [module path]
 *          [source index or -1, line, column, message] [source index or -1, class, bytes]
 * </pre>
 *
 * The other requests have classes of their own, such as {@link SnippetRequest}.
 */
public final class Main {
    private static final int FIND = 0x48500001;
    private static final int COMPILE = 0x48500002;

    private final Wire wire;
    private final ClassPath classPath;
    private final WarmCompiler compiler;
    /** The project's classes whose sources are not being compiled. */
    private final ProjectClasses projectClasses = new ProjectClasses();
    private final Set<String> declared = new HashSet<>();

    private Main(Wire wire) throws IOException {
        this.wire = wire;
        this.classPath = new ClassPath(Paths.get(wire.readText()), wire.readTexts());
        this.compiler = new WarmCompiler(classPath);
    }

    public static void main(String[] arguments) throws IOException {
        Wire wire = new Wire(System.in, System.out);
        System.setOut(System.err);
        Main main = new Main(wire);
        while (main.answer()) {
            wire.flush();
        }
    }

    private boolean answer() throws IOException {
        int request;
        try {
            request = wire.readInt();
        } catch (EOFException closed) {
            return false;
        }
        if (request == FIND) {
            find();
        } else if (request == COMPILE) {
            compile();
        } else if (request == SnippetRequest.CODE) {
            SnippetRequest.answer(wire, compiler);
        } else if (request == ProbeWeaver.CODE) {
            ProbeWeaver.answer(wire);
        } else {
            throw new IOException("Unknown request " + request);
        }
        return true;
    }

    private void find() throws IOException {
        Set<String> found = classPath.find(wire.readTexts());
        wire.writeInt(FIND);
        wire.writeTexts(found);
    }

    private void compile() throws IOException {
        Outcome outcome = compiler.compile(new Job(wire, declared, projectClasses), projectClasses);
        wire.writeInt(COMPILE);
        outcome.write(wire);
    }
}
