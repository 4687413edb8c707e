package dev.hotproof.compiler.snippet;

import static dev.hotproof.compiler.snippet.Library.has;
import static org.objectweb.asm.Opcodes.ACC_PUBLIC;
import static org.objectweb.asm.Opcodes.ACC_STATIC;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import org.objectweb.asm.tree.ClassNode;

/**
 * The source file around a text. The text stands in a static method, so javac reports each {@code this} and each bare
 * member that is not of a class in the text itself, and those are then spelt out.
 */
final class Draft {
    static final String CLASS = "HotproofSnippet";
    static final String ENTRY = CLASS + "Entry";
    static final String INPUTS = "hotproof$in";
    private static final String VARIABLES = "hotproof$variables";
    private static final String FUNCTION = "java.util.function.Function";
    /** Supertypes that say nothing of what an object is for. */
    private static final String UNTELLING = "java/lang/(Object|reflect/Proxy)|org/springframework/(aop|core|cglib)/.*";
    private static final Map<String, String> BOXES = new HashMap<>();

    static {
        for (String box : "Boolean Byte Short Character Integer Long Float Double".split(" ")) {
            String primitive = box.replace("Character", "char").replace("Integer", "int");
            BOXES.put(Character.toLowerCase(primitive.charAt(0)) + primitive.substring(1), "java.lang." + box);
        }
    }

    final Tokens tokens;
    /** What stands for each token. */
    final String[] spelt;
    final List<String> imports = new ArrayList<>();
    /** Whether the last statement is taken for an expression, whose value is the result. */
    boolean hasValue;
    /** The variables that the text takes, each with whether it is kept in a field, where it can be assigned to. */
    final Map<String, Boolean> inputs = new LinkedHashMap<>();

    private final Order order;
    private final Library library;
    private final Scope scope;
    private final Set<String> inFields = new HashSet<>();
    /** For each variable, the types that javac has not refused. */
    private final Map<String, List<String>> types = new HashMap<>();
    private final StringBuilder source = new StringBuilder();
    /** By offset in the source: the token that starts there. */
    private final TreeMap<Integer, Integer> tokenAt = new TreeMap<>();
    /** By offset in the source: how to do without the line that starts there, or null. */
    private final TreeMap<Integer, Runnable> retreats = new TreeMap<>();

    Draft(Order order, Library library, Scope scope) {
        this.order = order;
        this.library = library;
        this.scope = scope;
        tokens = new Tokens(order.text);
        spelt = new String[tokens.size()];
        Arrays.setAll(spelt, tokens::get);
        hasValue = tokens.mayBeExpression(tokens.lastStatement());
    }

    /** An expression for a variable of the frame, which thereby becomes an input. */
    String variable(String name) {
        inputs.put(name, inFields.contains(name));
        return inFields.contains(name) ? VARIABLES + "." + name : name;
    }

    /** A field can be assigned to, also in a lambda, and the text may declare a namesake. */
    boolean moveToField(String name) {
        return !name.startsWith("$") && !name.equals(Scope.THIS) && inputs.remove(name) != null && inFields.add(name);
    }

    boolean isInField(String name) {
        return inFields.contains(name);
    }

    /** The most exact type that source code can name. */
    List<String> typesOf(String name) {
        return types.computeIfAbsent(name, unseen -> {
            List<String> signatures = order.variables.get(name);
            List<String> all = new ArrayList<>();
            if (name.equals(Scope.THIS) && !scope.levels.isEmpty()) {
                all.add(scope.ownType(0));
            } else if (name.startsWith("$") || name.startsWith("\"")) {
                signatures = Arrays.asList(nameable(signatures));
            } else if (signatures.size() == 1) {
                all.add(new Signatures(library, scope.declaredSignature(name, signatures.get(0))).type());
            }
            signatures.forEach(signature -> all.add(new Signatures(library, signature).type()));
            all.add("java.lang.Object");
            return all.stream().distinct().collect(Collectors.toList());
        });
    }

    /** Chooses among the supertypes of an object, whose own class may be generated, or hidden in the JDK. */
    private String nameable(List<String> descriptors) {
        if (!descriptors.get(0).startsWith("L")) {
            return descriptors.get(0);
        }
        List<ClassNode> usable = descriptors.stream().map(it -> library.get(it.substring(1, it.length() - 1)))
                .filter(node -> node != null && (has(node.access, ACC_PUBLIC) || !library.isJdk(node.name)))
                .filter(node -> !node.name.matches(UNTELLING))
                .collect(Collectors.toList());
        Comparator<ClassNode> exactness = Comparator
                .comparing((ClassNode node) -> descriptors.get(0).equals("L" + node.name + ";"))
                .thenComparing(node -> !library.isJdk(node.name))
                .thenComparing(node -> library.isJdk(node.name) ? publicMethods(node) : 0);
        return "L" + usable.stream().max(exactness).map(node -> node.name).orElse(Library.OBJECT) + ";";
    }

    private static long publicMethods(ClassNode node) {
        return node.methods.stream().filter(it -> has(it.access, ACC_PUBLIC) && !has(it.access, ACC_STATIC)).count();
    }

    String render() {
        source.setLength(0);
        tokenAt.clear();
        retreats.clear();
        if (order.variables.containsKey(Scope.THIS) && String.join(" ", spelt).contains(Scope.THIS)) {
            variable(Scope.THIS);
        }
        if (!scope.packageName.isEmpty()) {
            line("package " + scope.packageName.replace('/', '.') + ";", null);
        }
        for (String imported : imports) {
            line("import " + imported + ";", () -> imports.remove(imported));
        }
        line("final class " + CLASS + " {", null);
        String result = order.wanted.isEmpty() ? "java.lang.Object" : new Signatures(library, order.wanted).type();
        line("static " + scope.typeVariables() + " " + result + " hotproof$run(final java.lang.Object[] " + INPUTS
                + ") throws java.lang.Throwable {", null);
        String stores = declareInputs();
        line(order.wanted.isEmpty() ? "try { if (true) {" : "try { {", null);
        renderText();
        line("} } finally {" + stores + "}" + (order.wanted.isEmpty() ? " return " + INPUTS + "; }" : "}"), null);
        if (order.isConsole()) {
            line("static " + FUNCTION + "<Object, Object> hotproof$beans;", null);
            line("static <T> T bean(Class<T> type) { return type.cast(hotproof$beans.apply(type)); }", null);
            line("static <T> T bean(String name) { return (T) hotproof$beans.apply(name); }", null);
        }
        line("}", null);
        return source.toString();
    }

    /** Gives the statements that store the assignable ones back. */
    private String declareInputs() {
        if (order.isConsole()) {
            line("hotproof$beans = (" + FUNCTION + "<Object, Object>) " + INPUTS + "[0];", null);
        }
        List<String> names = new ArrayList<>(inputs.keySet());
        names.stream().filter(name -> !inputs.get(name)).forEach(name -> declare("final ", name, names.indexOf(name)));
        if (!inputs.containsValue(true)) {
            return "";
        }
        StringBuilder stores = new StringBuilder();
        line("class Hotproof$Variables {", null);
        names.stream().filter(inputs::get).forEach(name -> {
            declare("", name, names.indexOf(name));
            stores.append(INPUTS + "[" + names.indexOf(name) + "] = " + VARIABLES + "." + name + ";");
        });
        line("} final Hotproof$Variables " + VARIABLES + " = new Hotproof$Variables();", null);
        return stores.toString();
    }

    private void declare(String modifier, String name, int index) {
        List<String> left = typesOf(name);
        String type = left.get(0);
        String value = "(" + BOXES.getOrDefault(type, type) + ") " + INPUTS + "[" + index + "]";
        line(modifier + type + " " + name + " = " + value + ";", left.size() > 1 ? () -> left.remove(type) : null);
    }

    private void renderText() {
        int last = tokens.lastStatement();
        for (int index = 0; index < spelt.length; index++) {
            source.append(tokens.gap(index));
            tokenAt.put(source.length(), index);
            source.append(hasValue && index == last ? "return " : "").append(spelt[index]);
        }
        tokenAt.put(source.length(), spelt.length);
        source.append(tokens.lacksSemicolon() || hasValue && !tokens.is(spelt.length - 1, ";") ? ";\n" : "\n");
    }

    private void line(String text, Runnable retreat) {
        retreats.put(source.length(), retreat);
        source.append(text).append('\n');
    }

    /** The token at an offset of the source: -1 before the text, and the count of tokens after it. */
    int token(long offset) {
        Map.Entry<Integer, Integer> entry = tokenAt.floorEntry((int) offset);
        return entry == null ? -1 : entry.getValue();
    }

    /** Gives up the import or the type on the line at this offset, which is before the text. */
    boolean retreat(long offset) {
        Map.Entry<Integer, Runnable> entry = retreats.floorEntry((int) offset);
        if (entry == null || entry.getValue() == null) {
            return false;
        }
        entry.getValue().run();
        return true;
    }
}
