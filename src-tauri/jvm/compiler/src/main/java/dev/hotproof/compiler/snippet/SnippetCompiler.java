package dev.hotproof.compiler.snippet;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.StringWriter;
import java.net.URI;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import javax.tools.Diagnostic;
import javax.tools.DiagnosticCollector;
import javax.tools.FileObject;
import javax.tools.ForwardingJavaFileManager;
import javax.tools.JavaCompiler;
import javax.tools.JavaFileManager;
import javax.tools.JavaFileObject;
import javax.tools.JavaFileObject.Kind;
import javax.tools.SimpleJavaFileObject;
import org.objectweb.asm.ClassReader;
import org.objectweb.asm.tree.ClassNode;

/** Compiles one text: runs javac on its draft, and mends the draft by the errors until there are none. */
public final class SnippetCompiler {
    private static final List<String> OPTIONS = Arrays.asList("-proc:none", "-implicit:none", "-Xlint:none", "-nowarn",
            "-g:none", "-Xmaxerrs", "10000", "-Xdiags:verbose", "-XDstringConcat=inline", "-XDignore.symbol.file");
    private static final Pattern LOCATION = Pattern.compile("location: (?:.* of type|class|interface) ([\\w.$]+)");
    private static final Pattern MAY_BE_ACCESS =
            Pattern.compile("access|not\\.def\\.public|cant\\.apply|cant\\.resolve|mref|prob\\.found");
    private static final Pattern HIDDEN = Pattern.compile("[\\w$]+(?= is (defined in an inaccessible|not public))");
    private static final int MAX_MESSAGE_LINES = 8;

    private final JavaCompiler javac;
    private final Order order;
    private final Library library;
    private final Scope scope;
    private final Draft draft;
    private final Tokens tokens;
    private final Opening opening;
    private final Names names;
    private final List<ByteArrayOutputStream> written = new ArrayList<>();

    public SnippetCompiler(JavaCompiler javac, JavaFileManager files, Set<String> swapped, Order order) {
        this.javac = javac;
        this.order = order;
        library = new Library(files, swapped);
        scope = new Scope(library, order);
        draft = new Draft(order, library, scope);
        tokens = draft.tokens;
        opening = new Opening(files, scope.nest());
        names = new Names(order, library, scope, draft, opening);
    }

    public Product compile() throws IOException {
        try {
            return mendAndAssemble();
        } catch (Rejection rejection) {
            throw rejection;
        } catch (RuntimeException | StackOverflowError failure) {
            throw new Rejection(0, "The compiler failed on this text, with " + failure + ". Write it another way.");
        }
    }

    /** Every mend is made at most once, so this ends. */
    private Product mendAndAssemble() throws IOException {
        names.prepare();
        Rejection asExpression = null;
        for (List<Diagnostic<?>> errors = attempt(); !errors.isEmpty(); errors = attempt()) {
            if (mend(errors)) {
                continue;
            }
            Diagnostic<?> first = errors.get(0);
            boolean isVoid = errors.stream().anyMatch(error -> message(error).matches("(?s).*\\bvoid\\b.*"));
            boolean mayBeStatement = isVoid || tokens.is(tokens.lastStatement(), "switch") || is(first, "expected");
            if (draft.hasValue && mayBeStatement && order.wanted.isEmpty()) {
                draft.hasValue = false;
                asExpression = rejection(first);
            } else if (!open(errors)) {
                throw asExpression != null && is(first, "not.stmt") ? asExpression : rejection(first);
            }
        }
        List<ClassNode> classes = new ArrayList<>();
        for (ByteArrayOutputStream bytes : written) {
            ClassNode node = new ClassNode();
            new ClassReader(bytes.toByteArray()).accept(node, ClassReader.EXPAND_FRAMES);
            classes.add(node);
        }
        String prefix = scope.packageName.isEmpty() ? "" : scope.packageName + "/";
        return new Assembly(library, prefix, classes).finish(draft.inputs);
    }

    private List<Diagnostic<?>> attempt() {
        String source = draft.render();
        JavaFileObject file = new SimpleJavaFileObject(URI.create("memory:/" + Draft.CLASS + ".java"), Kind.SOURCE) {
            @Override
            public CharSequence getCharContent(boolean ignoreEncodingErrors) {
                return source;
            }
        };
        List<String> options = new ArrayList<>(order.options);
        options.addAll(OPTIONS);
        DiagnosticCollector<JavaFileObject> found = new DiagnosticCollector<>();
        StringWriter printed = new StringWriter();
        written.clear();
        boolean succeeded =
                javac.getTask(printed, new Output(), found, options, null, Collections.singleton(file)).call();
        List<Diagnostic<?>> errors = found.getDiagnostics().stream()
                .filter(diagnostic -> diagnostic.getKind() == Diagnostic.Kind.ERROR).collect(Collectors.toList());
        if (!succeeded && errors.isEmpty()) {
            throw new Rejection(0, "javac gave up on this text. Make it simpler.\n" + shortened(printed.toString()));
        }
        return errors;
    }

    private final class Output extends ForwardingJavaFileManager<JavaFileManager> {
        Output() {
            super(opening);
        }

        @Override
        public JavaFileObject getJavaFileForOutput(Location location, String name, Kind kind, FileObject sibling) {
            return new SimpleJavaFileObject(URI.create("memory:/" + written.size() + ".class"), kind) {
                @Override
                public OutputStream openOutputStream() {
                    written.add(new ByteArrayOutputStream());
                    return written.get(written.size() - 1);
                }
            };
        }
    }

    private boolean mend(List<Diagnostic<?>> errors) {
        boolean mended = false;
        for (Diagnostic<?> error : errors) {
            mended |= draft.token(error.getPosition()) < 0 && draft.retreat(error.getPosition());
        }
        if (mended) {
            return true;
        }
        for (Diagnostic<?> error : errors) {
            int index = draft.token(error.getPosition());
            if (is(error, "doesnt.exist") || message(error).contains("location: package")) {
                mended |= names.resolve(draft.token(error.getStartPosition()));
            } else if (is(error, "cant.resolve") || is(error, "non-static.cant.be.ref")
                    || is(error, "cant.apply") && isOfObject(tokens.get(index))) {
                mended |= names.resolve(index);
            } else if (is(error, "cant.assign.val.to") || is(error, "already.defined")) {
                mended |= draft.moveToField(tokens.get(index));
            } else if (tokens.is(index, "return") && tokens.is(index + 1, ";") && order.wanted.isEmpty()) {
                mended |= names.spell(index, "return " + Draft.INPUTS);
            }
        }
        return mended;
    }

    private boolean isOfObject(String method) {
        return library.memberNames(library.get(Library.OBJECT)).contains(method);
    }

    /** Opens the members that an error may be about. A private overload shows as one that does not fit. */
    private boolean open(List<Diagnostic<?>> errors) {
        boolean opened = false;
        for (Diagnostic<?> error : errors) {
            int index = draft.token(error.getPosition());
            if (MAY_BE_ACCESS.matcher(error.getCode()).find()) {
                for (int at : new int[] {index, index + 1, draft.token(error.getEndPosition() - 1)}) {
                    String name = tokens.is(at, "new") ? "<init>" : tokens.get(at);
                    opened |= tokens.isWord(at) && opening.names.add(name);
                }
            }
            Matcher hidden = HIDDEN.matcher(message(error));
            opened |= hidden.find() && opening.names.add(hidden.group());
        }
        return opened;
    }

    private Rejection rejection(Diagnostic<?> error) {
        int index = draft.token(error.getPosition());
        index += tokens.is(index, ".") && tokens.isWord(index + 1) ? 1 : 0;
        if (is(error, "doesnt.exist") && !tokens.get(draft.token(error.getStartPosition())).matches("javax?|com|org")) {
            index = draft.token(error.getStartPosition());
        } else if (!is(error, "cant.resolve") || !tokens.isWord(index)) {
            return new Rejection(tokens.start(index), "javac: " + shortened(message(error)));
        }
        String name = tokens.get(index);
        Matcher location = LOCATION.matcher(message(error));
        ClassNode owner = !tokens.isBare(index) && location.find() ? library.canonical(location.group(1)) : null;
        String message = "javac: " + shortened(message(error));
        if (tokens.isBare(index)) {
            boolean isMethod = tokens.is(index + 1, "(") && !tokens.is(index - 1, "new");
            message = "There is no " + (isMethod ? "method " : "variable, field or class ") + name + " here.";
        } else if (owner != null) {
            message = location.group(1) + " has no " + (tokens.is(index + 1, "(") ? "method " : "field ") + name + ".";
        }
        if (!order.isConsole() && scope.levels.isEmpty()) {
            message += " The compiler cannot read " + order.className.replace('/', '.')
                    + ": it is not on the JVM's class path, or that path is not on this machine.";
        }
        Rejection rejection = new Rejection(tokens.start(index), message);
        rejection.unknown = name;
        if (owner != null) {
            rejection.known.addAll(library.memberNames(owner));
        } else if (tokens.isBare(index)) {
            rejection.known.addAll(order.variables.keySet());
            order.otherClasses.forEach(it -> rejection.known.add(it.substring(it.lastIndexOf('.') + 1)));
            scope.levels.forEach(level -> rejection.known.addAll(library.memberNames(level.node)));
        }
        return rejection;
    }

    private static boolean is(Diagnostic<?> error, String code) {
        return error.getCode().startsWith("compiler.err." + code);
    }

    private static String message(Diagnostic<?> error) {
        return error.getMessage(Locale.ROOT);
    }

    private static String shortened(String message) {
        return Arrays.stream(message.trim().split("\\R"))
                .filter(line -> !line.contains("location: class " + Draft.CLASS))
                .limit(MAX_MESSAGE_LINES).collect(Collectors.joining("\n"));
    }
}
