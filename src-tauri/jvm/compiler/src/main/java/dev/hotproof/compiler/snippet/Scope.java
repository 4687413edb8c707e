package dev.hotproof.compiler.snippet;

import static dev.hotproof.compiler.snippet.Library.has;
import static org.objectweb.asm.Opcodes.ACC_PRIVATE;
import static org.objectweb.asm.Opcodes.ACC_PROTECTED;
import static org.objectweb.asm.Opcodes.ACC_PUBLIC;
import static org.objectweb.asm.Opcodes.ACC_STATIC;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import org.objectweb.asm.Handle;
import org.objectweb.asm.tree.AbstractInsnNode;
import org.objectweb.asm.tree.ClassNode;
import org.objectweb.asm.tree.FieldNode;
import org.objectweb.asm.tree.InnerClassNode;
import org.objectweb.asm.tree.InvokeDynamicInsnNode;
import org.objectweb.asm.tree.LocalVariableNode;
import org.objectweb.asm.tree.MethodNode;

/** The classes and methods around a frame, and how code that stands outside them names their members. */
final class Scope {
    static final String THIS = "_this";

    /** Innermost first. */
    final List<Level> levels = new ArrayList<>();
    /** The package of the snippet. No class can be added to one of the JDK's. */
    final String packageName;
    private final Library library;

    static final class Level {
        ClassNode node;
        /** The method in which the frame stands, after the lambdas between the two. */
        final List<MethodNode> methods = new ArrayList<>();
        /** An expression for its instance. Null when the frame has none. */
        String instance;
    }

    Scope(Library library, Order order) {
        this.library = library;
        ClassNode node = order.isConsole() ? null : library.get(order.className);
        packageName = library.isJdk(order.className) ? "" : Library.packageOf(order.className);
        String method = order.methodName + order.methodDescriptor;
        while (node != null) {
            Level level = new Level();
            level.node = node;
            addMethods(level, method);
            levels.add(level);
            method = node.outerMethod + node.outerMethodDesc;
            InnerClassNode nesting = Library.nesting(node);
            String outer = nesting == null || nesting.outerName == null ? node.outerClass : nesting.outerName;
            node = outer == null ? null : library.get(outer);
        }
        String instance = order.variables.containsKey(THIS) ? THIS : null;
        for (int index = 0; index < levels.size() && instance != null; index++) {
            Level level = levels.get(index);
            level.instance = index == 0 ? instance : "((" + ownType(index) + ") " + instance + ")";
            instance = level.node.fields.stream().filter(field -> field.name.startsWith("this$"))
                    .map(field -> level.instance + "." + field.name).findFirst().orElse(null);
        }
    }

    private static void addMethods(Level level, String nameAndDescriptor) {
        List<MethodNode> all = level.node.methods;
        MethodNode next = all.stream().filter(it -> nameAndDescriptor.equals(it.name + it.desc)).findAny().orElse(null);
        while (next != null && !level.methods.contains(next)) {
            level.methods.add(next);
            String name = next.name;
            next = all.stream().filter(it -> name.startsWith("lambda$") && makes(it, name)).findAny().orElse(null);
        }
    }

    private static boolean makes(MethodNode method, String lambda) {
        for (AbstractInsnNode instruction : method.instructions) {
            if (instruction instanceof InvokeDynamicInsnNode
                    && Arrays.stream(((InvokeDynamicInsnNode) instruction).bsmArgs)
                            .anyMatch(it -> it instanceof Handle && ((Handle) it).getName().equals(lambda))) {
                return true;
            }
        }
        return false;
    }

    /** The top-level class. */
    String nest() {
        return levels.isEmpty() ? "" : levels.get(levels.size() - 1).node.name;
    }

    /** With its angle brackets, or empty. */
    String typeVariables() {
        Map<String, String> all = new LinkedHashMap<>();
        for (Level level : levels) {
            level.methods.forEach(it -> new Signatures(library, it.signature).variables().forEach(all::putIfAbsent));
            new Signatures(library, level.node.signature).variables().forEach(all::putIfAbsent);
        }
        return all.isEmpty() ? "" : "<" + String.join(", ", all.values()) + ">";
    }

    /** The type of {@code this} at a level. */
    String ownType(int index) {
        ClassNode node = levels.get(index).node;
        InnerClassNode nesting = Library.nesting(node);
        boolean isInner = isInner(nesting) && index + 1 < levels.size();
        String name = isInner ? ownType(index + 1) + "." + nesting.innerName : Signatures.className(library, node.name);
        Set<String> variables = new Signatures(library, node.signature).variables().keySet();
        return variables.isEmpty() ? name : name + "<" + String.join(", ", variables) + ">";
    }

    static boolean isInner(InnerClassNode nesting) {
        return nesting != null && nesting.outerName != null && !has(nesting.access, ACC_STATIC);
    }

    String superType() {
        ClassNode node = levels.get(0).node;
        Signatures signature =
                new Signatures(library, node.signature != null ? node.signature : "L" + node.superName + ";");
        signature.variables();
        return signature.type();
    }

    /** Without the snippet's own package, whose name a variable may obscure. */
    String shortName(String className) {
        String name = Signatures.className(library, className);
        boolean isHere = !packageName.isEmpty() && Library.packageOf(className).equals(packageName);
        return isHere ? name.substring(packageName.length() + 1) : name;
    }

    /** javac erases the type of a captured variable, but the method that declares it has the whole. */
    String declaredSignature(String name, String descriptor) {
        for (Level level : levels) {
            for (MethodNode method : level.methods) {
                boolean isOwn = level == levels.get(0) && method == level.methods.get(0);
                for (LocalVariableNode local : isOwn || method.localVariables == null
                        ? new ArrayList<LocalVariableNode>() : method.localVariables) {
                    if (local.name.equals(name) && local.desc.equals(descriptor) && local.signature != null) {
                        return local.signature;
                    }
                }
            }
        }
        return descriptor;
    }

    boolean inherits(String name, boolean isMethod) {
        return levels.stream().anyMatch(level -> !modifiers(level.node, name, isMethod, true).isEmpty()
                || !isMethod && captured(level, name) != null);
    }

    /** An expression for a bare field or method; null when there is none. What javac would find goes first. */
    String member(String name, boolean isMethod, int at) {
        for (boolean inheritedOnly : new boolean[] {true, false}) {
            for (Level level : levels) {
                List<Integer> found = modifiers(level.node, name, isMethod, inheritedOnly);
                if (!found.isEmpty()) {
                    long statics = found.stream().filter(access -> has(access, ACC_STATIC)).count();
                    boolean isStatic = statics == found.size() || statics > 0 && level.instance == null;
                    return (isStatic ? shortName(level.node.name) : instance(level, name, at)) + "." + name;
                }
                FieldNode captured = isMethod ? null : captured(level, name);
                if (captured != null) {
                    String type = new Signatures(library, declaredSignature(name, captured.desc)).type();
                    return "((" + type + ") " + instance(level, name, at) + "." + captured.name + ")";
                }
            }
        }
        return null;
    }

    private static FieldNode captured(Level level, String name) {
        return level.node.fields.stream().filter(field -> field.name.equals("val$" + name)).findAny().orElse(null);
    }

    /** Of the nearest field with that name, or of all such methods. */
    List<Integer> modifiers(ClassNode heir, String name, boolean isMethod, boolean inheritedOnly) {
        List<Integer> found = new ArrayList<>();
        for (ClassNode owner : library.supertypes(heir)) {
            List<Integer> declared = (isMethod
                    ? owner.methods.stream().filter(it -> it.name.equals(name)).map(it -> it.access)
                    : owner.fields.stream().filter(it -> it.name.equals(name)).map(it -> it.access))
                    .filter(access -> !inheritedOnly || isInherited(access, owner, heir))
                    .collect(Collectors.toList());
            if (isMethod || found.isEmpty()) {
                found.addAll(declared);
            }
        }
        return found;
    }

    private static boolean isInherited(int access, ClassNode owner, ClassNode heir) {
        boolean isNeighbour = Library.packageOf(owner.name).equals(Library.packageOf(heir.name));
        return owner == heir || has(access, ACC_PUBLIC | ACC_PROTECTED) || isNeighbour && !has(access, ACC_PRIVATE);
    }

    String instance(Level level, String purpose, int at) {
        if (level.instance == null) {
            throw new Rejection(at, purpose + " needs an instance of " + level.node.name.replace('/', '.')
                    + ", but this frame has none.");
        }
        return level.instance;
    }

    /** A local or member class that a level has by this simple name, or null. */
    InnerClassNode nestedClass(Level level, String name) {
        InnerClassNode elsewhere = null;
        for (InnerClassNode inner : level.node.innerClasses) {
            ClassNode local = inner.outerName == null && name.equals(inner.innerName) ? library.get(inner.name) : null;
            if (local != null && level.node.name.equals(local.outerClass)) {
                if (level.methods.stream().anyMatch(method -> method.name.equals(local.outerMethod))) {
                    return inner;
                }
                elsewhere = local.outerMethod == null || local.outerMethod.startsWith("lambda$") ? inner : elsewhere;
            }
        }
        for (ClassNode owner : library.supertypes(level.node)) {
            for (InnerClassNode inner : owner.innerClasses) {
                if (owner.name.equals(inner.outerName) && name.equals(inner.innerName)
                        && isInherited(inner.access, owner, level.node)) {
                    return inner;
                }
            }
        }
        return elsewhere;
    }
}
