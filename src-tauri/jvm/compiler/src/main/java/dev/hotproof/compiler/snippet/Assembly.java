package dev.hotproof.compiler.snippet;

import static org.objectweb.asm.Opcodes.ACC_PUBLIC;
import static org.objectweb.asm.Opcodes.ACC_SUPER;
import static org.objectweb.asm.Opcodes.ACC_SYNTHETIC;
import static org.objectweb.asm.Opcodes.V1_8;

import java.io.IOException;
import java.util.List;
import java.util.Map;
import org.objectweb.asm.Type;
import org.objectweb.asm.commons.GeneratorAdapter;
import org.objectweb.asm.commons.Method;
import org.objectweb.asm.tree.ClassNode;
import org.objectweb.asm.tree.MethodNode;

/** Turns what javac wrote against opened classes into classes that the JVM takes as they really are. */
final class Assembly {
    static final Type OBJECT = Type.getObjectType(Library.OBJECT);
    static final Method CONSTRUCTOR = new Method("<init>", "()V");

    private final Library library;
    private final String prefix;
    private final List<ClassNode> classes;

    Assembly(Library library, String prefix, List<ClassNode> classes) {
        this.library = library;
        this.prefix = prefix;
        this.classes = classes;
        classes.forEach(library::addOwn);
    }

    Product finish(Map<String, Boolean> inputs) throws IOException {
        Product product = new Product(prefix + Draft.ENTRY, inputs);
        addEntry();
        ClassNode casts = newClass(prefix + Draft.CLASS + "Casts");
        library.addOwn(casts);
        Access access = new Access(library, casts);
        Heirs heirs = new Heirs(library, product);
        Lambdas lambdas = new Lambdas(library, access, classes);
        // The list grows by the classes of lambdas.
        for (int index = 0; index < classes.size(); index++) {
            ClassNode node = classes.get(index);
            lambdas.replaceIn(node);
            access.rewrite(node);
            heirs.adopt(node);
        }
        classes.add(casts);
        for (ClassNode node : classes) {
            product.add(node, "");
        }
        return product;
    }

    /** In bytecode, a function may throw checked exceptions. */
    private void addEntry() {
        ClassNode snippet = library.get(prefix + Draft.CLASS);
        MethodNode run = snippet.methods.stream().filter(it -> it.name.equals("hotproof$run")).findAny().get();
        ClassNode entry = newClass(prefix + Draft.ENTRY);
        entry.interfaces.add("java/util/function/Function");
        GeneratorAdapter code = method(entry, ACC_PUBLIC, Method.getMethod("Object apply(Object)"));
        code.loadArg(0);
        code.checkCast(Type.getType(Object[].class));
        code.invokeStatic(Type.getObjectType(snippet.name), new Method(run.name, run.desc));
        code.valueOf(Type.getReturnType(run.desc));
        code.returnValue();
        library.addOwn(entry);
        classes.add(entry);
    }

    /** It has a public constructor without parameters. */
    static ClassNode newClass(String name) {
        ClassNode node = new ClassNode();
        node.visit(V1_8, ACC_PUBLIC | ACC_SUPER | ACC_SYNTHETIC, name, null, Library.OBJECT, null);
        GeneratorAdapter code = method(node, ACC_PUBLIC, CONSTRUCTOR);
        code.loadThis();
        code.invokeConstructor(OBJECT, CONSTRUCTOR);
        code.returnValue();
        return node;
    }

    static GeneratorAdapter method(ClassNode owner, int access, Method method) {
        return new GeneratorAdapter(access, method, null, null, owner);
    }
}
