package dev.hotproof.compiler.snippet;

import static dev.hotproof.compiler.snippet.Library.has;
import static org.objectweb.asm.Opcodes.ACC_ABSTRACT;
import static org.objectweb.asm.Opcodes.ACC_FINAL;
import static org.objectweb.asm.Opcodes.ACC_INTERFACE;
import static org.objectweb.asm.Opcodes.ACC_PRIVATE;
import static org.objectweb.asm.Opcodes.ACC_PROTECTED;
import static org.objectweb.asm.Opcodes.ACC_PUBLIC;
import static org.objectweb.asm.Opcodes.ACC_STATIC;
import static org.objectweb.asm.Opcodes.ACC_SYNTHETIC;
import static org.objectweb.asm.Opcodes.INVOKESPECIAL;
import static org.objectweb.asm.Opcodes.NEW;
import static org.objectweb.asm.Opcodes.V1_8;

import java.io.IOException;
import java.util.HashSet;
import java.util.Set;
import org.objectweb.asm.commons.GeneratorAdapter;
import org.objectweb.asm.commons.Method;
import org.objectweb.asm.tree.AbstractInsnNode;
import org.objectweb.asm.tree.ClassNode;
import org.objectweb.asm.tree.MethodInsnNode;
import org.objectweb.asm.tree.MethodNode;

/**
 * Only a class of the same loader and package can extend a class that is not public, or override such a method. So a
 * snippet's class extends a public heir instead, which is defined there once and serves every snippet.
 */
final class Heirs {
    private final Library library;
    private final Product product;
    private final Set<String> made = new HashSet<>();

    Heirs(Library library, Product product) {
        this.library = library;
        this.product = product;
    }

    void adopt(ClassNode node) throws IOException {
        node.superName = replace(node, node.superName);
        for (int index = 0; index < node.interfaces.size(); index++) {
            node.interfaces.set(index, replace(node, node.interfaces.get(index)));
        }
    }

    private String replace(ClassNode child, String name) throws IOException {
        ClassNode parent = library.get(name);
        if (library.isJdk(name) && !library.isVisible(name)) {
            throw new Rejection(0, name.replace('/', '.') + " is private to the JDK, so it cannot be extended here.");
        }
        if (parent == null || library.isOwn(name) || library.isJdk(name)
                || library.isVisible(name) && has(parent.access, ACC_INTERFACE)) {
            return name;
        }
        int simple = name.lastIndexOf('/') + 1;
        String heir = name.substring(0, simple) + "HotproofHeirOf" + name.substring(simple).replace('$', '_');
        if (made.add(heir)) {
            product.add(heir(parent, heir), name);
        }
        for (MethodNode method : child.methods) {
            int unfinished = 0;
            for (AbstractInsnNode instruction : method.instructions) {
                unfinished += instruction.getOpcode() == NEW ? 1 : 0;
                MethodInsnNode call = instruction.getOpcode() == INVOKESPECIAL ? (MethodInsnNode) instruction : null;
                if (call != null && call.name.equals("<init>") && unfinished > 0) {
                    unfinished--;
                } else if (call != null && call.owner.equals(name)) {
                    requireCallable(parent, call);
                    call.owner = heir;
                }
            }
        }
        return heir;
    }

    private static void requireCallable(ClassNode parent, MethodInsnNode call) {
        if (parent.methods.stream().anyMatch(
                it -> it.name.equals(call.name) && it.desc.equals(call.desc) && has(it.access, ACC_PRIVATE))) {
            throw new Rejection(0, "A class in an expression cannot extend " + parent.name.replace('/', '.')
                    + " through a private constructor, or call a private method of it through super.");
        }
    }

    private ClassNode heir(ClassNode parent, String name) {
        ClassNode heir = new ClassNode();
        int access = ACC_PUBLIC | ACC_ABSTRACT | ACC_SYNTHETIC;
        if (has(parent.access, ACC_INTERFACE)) {
            heir.visit(V1_8, access | ACC_INTERFACE, name, null, Library.OBJECT, new String[] {parent.name});
            return heir;
        }
        heir.visit(V1_8, access, name, null, parent.name, null);
        Set<String> seen = new HashSet<>();
        for (ClassNode owner : library.supertypes(parent)) {
            boolean isNeighbour = Library.packageOf(owner.name).equals(Library.packageOf(name));
            for (MethodNode method : owner.methods) {
                boolean isWanted = method.name.equals("<init>") ? owner == parent
                        : isNeighbour && !has(method.access, ACC_PUBLIC | ACC_PROTECTED | ACC_STATIC | ACC_FINAL);
                if (seen.add(method.name + method.desc) && isWanted && !has(method.access, ACC_PRIVATE)) {
                    republish(heir, method);
                }
            }
        }
        return heir;
    }

    private static void republish(ClassNode heir, MethodNode method) {
        int access = ACC_PUBLIC | method.access & ACC_ABSTRACT;
        GeneratorAdapter code = Assembly.method(heir, access, new Method(method.name, method.desc));
        if (!has(access, ACC_ABSTRACT)) {
            code.loadThis();
            code.loadArgs();
            code.visitMethodInsn(INVOKESPECIAL, heir.superName, method.name, method.desc, false);
            code.returnValue();
        }
    }
}
