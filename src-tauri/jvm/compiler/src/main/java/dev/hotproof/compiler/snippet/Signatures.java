package dev.hotproof.compiler.snippet;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.objectweb.asm.Type;
import org.objectweb.asm.tree.ClassNode;
import org.objectweb.asm.tree.InnerClassNode;

/** Reads a signature from left to right, and gives its parts as source code. */
final class Signatures {
    private final Library library;
    private final String text;
    private int at;

    Signatures(Library library, String text) {
        this.library = library;
        this.text = text == null ? "" : text;
    }

    /** A local or anonymous class goes by its binary name, since {@link Opening} makes it a top-level one. */
    static String className(Library library, String name) {
        ClassNode node = library.get(name);
        InnerClassNode nesting = node == null ? null : Library.nesting(node);
        boolean isMember = nesting != null && nesting.outerName != null;
        return isMember ? className(library, nesting.outerName) + "." + nesting.innerName : name.replace('/', '.');
    }

    /** The declaration of each type variable, by its name. */
    Map<String, String> variables() {
        Map<String, String> variables = new LinkedHashMap<>();
        if (eat('<')) {
            while (!eat('>')) {
                String name = until(":");
                List<String> bounds = new ArrayList<>();
                while (eat(':')) {
                    if (text.charAt(at) != ':') {
                        bounds.add(type());
                    }
                }
                variables.put(name, name + " extends " + String.join(" & ", bounds));
            }
        }
        return variables;
    }

    String type() {
        char tag = text.charAt(at++);
        switch (tag) {
            case '*':
                return "?";
            case '+':
                return "? extends " + type();
            case '-':
                return "? super " + type();
            case '[':
                return type() + "[]";
            case 'T':
                String name = until(";");
                at++;
                return name;
            case 'L':
                return classType();
            default:
                return Type.getType(String.valueOf(tag)).getClassName();
        }
    }

    private String classType() {
        String binary = until("<.;");
        String source = className(library, binary) + arguments();
        while (eat('.')) {
            String inner = until("<.;");
            binary += "$" + inner;
            source = (Character.isDigit(inner.charAt(0)) ? className(library, binary) : source + "." + inner);
            source += arguments();
        }
        at++;
        return source;
    }

    private String arguments() {
        if (!eat('<')) {
            return "";
        }
        List<String> arguments = new ArrayList<>();
        while (!eat('>')) {
            arguments.add(type());
        }
        return "<" + String.join(", ", arguments) + ">";
    }

    private boolean eat(char wanted) {
        boolean found = at < text.length() && text.charAt(at) == wanted;
        at += found ? 1 : 0;
        return found;
    }

    private String until(String ends) {
        int start = at;
        while (ends.indexOf(text.charAt(at)) < 0) {
            at++;
        }
        return text.substring(start, at);
    }
}
