package dev.hotproof.compiler.snippet;

import static dev.hotproof.compiler.snippet.Library.has;
import static org.objectweb.asm.Opcodes.ACC_ENUM;
import static org.objectweb.asm.Opcodes.ACC_STATIC;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import org.objectweb.asm.tree.ClassNode;
import org.objectweb.asm.tree.FieldNode;
import org.objectweb.asm.tree.InnerClassNode;

/** Spells out the names in a text, so that they mean in the draft what they would mean in the frame's source. */
final class Names {
    private static final List<String> DECLARING = Arrays.asList("class", "interface", "enum", "record");
    private static final List<String> USUAL_PACKAGES =
            Arrays.asList("java.util", "java.util.stream", "java.util.function", "java.math", "java.time");

    private final Order order;
    private final Library library;
    private final Scope scope;
    private final Draft draft;
    private final Opening opening;
    private final Tokens tokens;
    private final Set<Integer> settled = new HashSet<>();
    private final Set<String> guessed = new HashSet<>();

    Names(Order order, Library library, Scope scope, Draft draft, Opening opening) {
        this.order = order;
        this.library = library;
        this.scope = scope;
        this.draft = draft;
        this.opening = opening;
        this.tokens = draft.tokens;
    }

    /** Deals with what javac would misread without an error: nested classes, for one, hide imported ones. */
    void prepare() {
        Set<String> words = new HashSet<>();
        Set<String> declared = new HashSet<>();
        for (int index = 0; index < tokens.size(); index++) {
            if (tokens.isBare(index)) {
                (DECLARING.contains(tokens.get(index - 1)) && tokens.isBare(index - 1) ? declared : words)
                        .add(tokens.get(index));
            }
        }
        for (int index = 0; index < tokens.size(); index++) {
            String word = tokens.get(index);
            if (!tokens.isBare(index) || declared.contains(word)) {
                continue;
            }
            if (order.variables.containsKey(word) && !tokens.is(index + 1, "(")) {
                draft.variable(word);
            } else if (word.equals("bean") && order.variables.containsKey(tokens.get(index + 2))
                    && tokens.is(index + 1, "(") && tokens.is(index + 3, ")") && order.isConsole()) {
                draft.spelt[index] = Draft.CLASS + ".<" + draft.typesOf(tokens.get(index + 2)).get(0) + ">bean";
            } else if (!qualifiedThis(index)) {
                nestedClass(index);
            }
        }
        words.removeAll(declared);
        order.imports.forEach(imported -> addImport(imported, words));
        if (!Library.packageOf(order.className).equals(scope.packageName)) {
            draft.imports.add(Library.packageOf(order.className).replace('/', '.') + ".*");
        }
    }

    /** A static import must not answer for a name that is a member, so those on demand are made single ones. */
    private void addImport(String imported, Set<String> words) {
        String name = imported.substring(imported.lastIndexOf('.') + 1);
        if (!imported.startsWith("static ")) {
            if (name.equals("*") || words.contains(name)) {
                draft.imports.add(imported);
            }
            return;
        }
        String from = imported.substring("static ".length(), imported.lastIndexOf('.'));
        ClassNode owner = library.canonical(from);
        for (String word : owner == null ? new HashSet<String>() : words) {
            boolean isMember = scope.inherits(word, true) || scope.inherits(word, false);
            if ((name.equals("*") || name.equals(word)) && !isMember && !order.variables.containsKey(word)
                    && (hasStatic(owner, word) || library.get(owner.name + "$" + word) != null)) {
                draft.imports.add("static " + from + "." + word);
            }
        }
    }

    private boolean hasStatic(ClassNode owner, String name) {
        List<Integer> found = scope.modifiers(owner, name, true, true);
        found.addAll(scope.modifiers(owner, name, false, true));
        return found.stream().anyMatch(access -> has(access, ACC_STATIC));
    }

    /** {@code Outer.this} and {@code Interface.super}. */
    private boolean qualifiedThis(int index) {
        String word = tokens.get(index);
        if (!tokens.is(index + 1, ".")) {
            return false;
        }
        for (Scope.Level level : scope.levels) {
            String instance = null;
            if (tokens.is(index + 2, "this") && level.node.name.matches("(.*[/$]\\d*)?\\Q" + word + "\\E")) {
                instance = scope.instance(level, "this", tokens.start(index));
            } else if (tokens.is(index + 2, "super") && level == scope.levels.get(0)) {
                instance = level.node.interfaces.stream().filter(it -> it.matches("(.*[/$])?\\Q" + word + "\\E"))
                        .map(it -> throughSuper(index + 2, Signatures.className(library, it))).findAny().orElse(null);
            }
            if (instance != null) {
                spell(index, instance);
                spell(index + 1, "");
                spell(index + 2, "");
                return true;
            }
        }
        return false;
    }

    private String throughSuper(int index, String type) {
        boolean isReference = tokens.is(index + 1, ":");
        int member = index + (isReference ? 3 : 2);
        if (isReference || tokens.is(member + 1, "(")) {
            opening.calledThroughSuper.add(tokens.get(member));
            spell(member, tokens.get(member) + Opening.SUPER);
        }
        return "((" + type + ") " + scope.instance(scope.levels.get(0), "super", tokens.start(index)) + ")";
    }

    private void nestedClass(int index) {
        String word = tokens.get(index);
        boolean isMade = tokens.is(index - 1, "new");
        if (isMade && tokens.is(index - 2, ".") || !isMade && tokens.is(index + 1, "(")) {
            return;
        }
        for (int depth = 0; depth < scope.levels.size(); depth++) {
            Scope.Level level = scope.levels.get(depth);
            InnerClassNode inner = scope.nestedClass(level, word);
            if (inner == null) {
                continue;
            }
            int open = index + 1;
            while (tokens.is(index + 1, "<") && open < tokens.size() && !"([".contains(tokens.get(open))) {
                open++;
            }
            boolean isConstructed = isMade && tokens.is(open, "(");
            boolean isOwnInner = Scope.isInner(inner) && inner.outerName.equals(level.node.name);
            if (isConstructed && Scope.isInner(inner)) {
                spell(index - 1, scope.instance(level, "new " + word, tokens.start(index)) + ".new");
            } else if (isOwnInner && !isMade && !".:[".contains(tokens.get(index + 1))
                    && !tokens.is(index - 1, "instanceof")) {
                spell(index, scope.ownType(depth) + "." + word);
            } else {
                spell(index, scope.shortName(inner.name));
            }
            if (isConstructed && inner.outerName == null) {
                passHiddenArguments(level, inner, open);
            }
            return;
        }
    }

    /** The constructor of a local class takes its outer instance first, and the variables that it captures last. */
    private void passHiddenArguments(Scope.Level level, InnerClassNode inner, int open) {
        ClassNode local = library.get(inner.name);
        int close = tokens.closing(open);
        boolean isStatic = has(inner.access, ACC_STATIC | ACC_ENUM) || level.node.methods.stream().anyMatch(
                it -> it.name.equals(local.outerMethod) && it.desc.equals(local.outerMethodDesc)
                        && has(it.access, ACC_STATIC));
        boolean takesOuter = !isStatic && local.methods.stream()
                .allMatch(it -> !it.name.equals("<init>") || it.desc.startsWith("(L" + level.node.name + ";"));
        List<String> captured = new ArrayList<>();
        for (FieldNode field : local.fields) {
            if (field.name.startsWith("val$")) {
                captured.add(captured(field.name.substring("val$".length()), inner, tokens.start(open)));
            }
        }
        boolean hasOwn = close > open + 1;
        if (takesOuter) {
            String outer = scope.instance(level, "new " + inner.innerName, tokens.start(open));
            spell(open, "(" + outer + (hasOwn ? ", " : ""));
        }
        if (!captured.isEmpty()) {
            spell(close, (hasOwn || takesOuter ? ", " : "") + String.join(", ", captured) + ")");
        }
    }

    private String captured(String name, InnerClassNode inner, int at) {
        String found = order.variables.containsKey(name) ? draft.variable(name) : scope.member(name, false, at);
        if (found == null) {
            throw new Rejection(at, inner.innerName + " captures " + name + ", which this frame does not have.");
        }
        return found;
    }

    /** Spells out a name that javac could not resolve. False when it means nothing in the frame either. */
    boolean resolve(int index) {
        String word = tokens.get(index);
        if (!tokens.isBare(index) || settled.contains(index)) {
            return false;
        }
        boolean isMethod = tokens.is(index + 1, "(") && !tokens.is(index - 1, "new");
        String found;
        if ((word.equals("this") || word.equals("super")) && !scope.levels.isEmpty()) {
            found = word.equals("super") ? throughSuper(index, scope.superType())
                    : scope.instance(scope.levels.get(0), word, tokens.start(index));
        } else if (!isMethod && draft.isInField(word)) {
            found = draft.variable(word);
        } else {
            found = scope.member(word, isMethod, tokens.start(index));
        }
        if (found != null) {
            spell(index, found);
        }
        return found != null || !isMethod && guessImport(word, tokens.start(index));
    }

    private boolean guessImport(String word, int at) {
        if (!guessed.add(word)) {
            return false;
        }
        List<String> found = order.otherClasses.stream().filter(it -> it.endsWith("." + word)).distinct()
                .collect(Collectors.toList());
        if (found.size() > 1) {
            throw new Rejection(at, word + " needs its package: the project has " + String.join(" and ", found) + ".");
        }
        USUAL_PACKAGES.stream().map(it -> it + "." + word).filter(it -> library.get(it.replace('.', '/')) != null)
                .forEach(found::add);
        return !found.isEmpty() && draft.imports.add(found.get(0));
    }

    boolean spell(int index, String text) {
        boolean isNew = settled.add(index);
        draft.spelt[index] = isNew ? text : draft.spelt[index];
        return isNew;
    }
}
