package dev.hotproof.compiler.snippet;

import static org.objectweb.asm.Opcodes.ACC_PUBLIC;
import static org.objectweb.asm.Opcodes.ACC_STATIC;
import static org.objectweb.asm.Opcodes.H_INVOKESTATIC;
import static org.objectweb.asm.Opcodes.H_NEWINVOKESPECIAL;
import static org.objectweb.asm.Opcodes.INVOKEINTERFACE;
import static org.objectweb.asm.Opcodes.INVOKESPECIAL;
import static org.objectweb.asm.Opcodes.INVOKESTATIC;
import static org.objectweb.asm.Opcodes.INVOKEVIRTUAL;

import java.lang.invoke.LambdaMetafactory;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import org.objectweb.asm.Handle;
import org.objectweb.asm.Type;
import org.objectweb.asm.commons.GeneratorAdapter;
import org.objectweb.asm.commons.Method;
import org.objectweb.asm.tree.AbstractInsnNode;
import org.objectweb.asm.tree.ClassNode;
import org.objectweb.asm.tree.InvokeDynamicInsnNode;
import org.objectweb.asm.tree.MethodInsnNode;
import org.objectweb.asm.tree.MethodNode;

/** Makes a plain class of each lambda or method reference that the JVM would not link, for {@link Access} to mend. */
final class Lambdas {
    private final Library library;
    private final Access access;
    private final List<ClassNode> classes;

    Lambdas(Library library, Access access, List<ClassNode> classes) {
        this.library = library;
        this.access = access;
        this.classes = classes;
    }

    void replaceIn(ClassNode node) {
        for (MethodNode method : node.methods) {
            for (AbstractInsnNode instruction : method.instructions.toArray()) {
                if (instruction instanceof InvokeDynamicInsnNode
                        && isRefused(node, (InvokeDynamicInsnNode) instruction)) {
                    InvokeDynamicInsnNode site = (InvokeDynamicInsnNode) instruction;
                    ClassNode lambda = toClass(node.name + "$Function" + classes.size(), site);
                    library.addOwn(lambda);
                    classes.add(lambda);
                    method.instructions.set(site, new MethodInsnNode(INVOKESTATIC, lambda.name, "of$", site.desc));
                }
            }
        }
    }

    private boolean isRefused(ClassNode user, InvokeDynamicInsnNode site) {
        if (!site.bsm.getOwner().equals(Type.getInternalName(LambdaMetafactory.class))) {
            return false;
        }
        Handle body = (Handle) site.bsmArgs[1];
        return !library.isVisible(Type.getType(site.desc)) || !library.isVisible(Type.getType(body.getDesc()))
                || Arrays.stream(site.bsmArgs).anyMatch(it -> it instanceof Type && !library.isVisible((Type) it))
                || access.refused(user, body.getOwner(), body.getName(), body.getDesc()) != null;
    }

    private static ClassNode toClass(String name, InvokeDynamicInsnNode site) {
        ClassNode lambda = Assembly.newClass(name);
        Set<String> interfaces = new LinkedHashSet<>();
        Set<Type> descriptors = new LinkedHashSet<>();
        interfaces.add(Type.getReturnType(site.desc).getInternalName());
        descriptors.add((Type) site.bsmArgs[0]);
        // After its flags, altMetafactory takes marker interfaces and the descriptors of bridges.
        if (site.bsmArgs.length > 3 && Library.has((Integer) site.bsmArgs[3], LambdaMetafactory.FLAG_SERIALIZABLE)) {
            interfaces.add("java/io/Serializable");
        }
        Arrays.stream(site.bsmArgs).skip(3).filter(Type.class::isInstance).map(Type.class::cast).forEach(type -> {
            if (type.getSort() == Type.METHOD) {
                descriptors.add(type);
            } else {
                interfaces.add(type.getInternalName());
            }
        });
        lambda.interfaces.addAll(interfaces);

        Type self = Type.getObjectType(name);
        Type[] captured = Type.getArgumentTypes(site.desc);
        GeneratorAdapter code = Assembly.method(lambda, ACC_STATIC, new Method("of$", site.desc));
        code.newInstance(self);
        code.dup();
        code.invokeConstructor(self, Assembly.CONSTRUCTOR);
        for (int index = 0; index < captured.length; index++) {
            lambda.visitField(0, "captured" + index, captured[index].getDescriptor(), null, null);
            code.dup();
            code.loadArg(index);
            code.putField(self, "captured" + index, captured[index]);
        }
        code.returnValue();
        descriptors.forEach(descriptor -> implement(lambda, site, descriptor));
        return lambda;
    }

    private static void implement(ClassNode lambda, InvokeDynamicInsnNode site, Type descriptor) {
        GeneratorAdapter code = Assembly.method(lambda, ACC_PUBLIC, new Method(site.name, descriptor.getDescriptor()));
        Handle body = (Handle) site.bsmArgs[1];
        Type owner = Type.getObjectType(body.getOwner());
        List<Type> taken = new ArrayList<>(Arrays.asList(Type.getArgumentTypes(body.getDesc())));
        Type result = Type.getReturnType(body.getDesc());
        int opcode = INVOKESTATIC;
        if (body.getTag() == H_NEWINVOKESPECIAL) {
            code.newInstance(owner);
            code.dup();
            result = owner;
            opcode = INVOKESPECIAL;
        } else if (body.getTag() != H_INVOKESTATIC) {
            taken.add(0, owner);
            opcode = body.isInterface() ? INVOKEINTERFACE : INVOKEVIRTUAL;
        }
        Type[] captured = Type.getArgumentTypes(site.desc);
        for (int index = 0; index < captured.length; index++) {
            code.loadThis();
            code.getField(Type.getObjectType(lambda.name), "captured" + index, captured[index]);
        }
        Type[] exact = ((Type) site.bsmArgs[2]).getArgumentTypes();
        for (int index = 0; index < exact.length; index++) {
            code.loadArg(index);
            convert(code, descriptor.getArgumentTypes()[index], exact[index]);
            convert(code, exact[index], taken.get(captured.length + index));
        }
        code.visitMethodInsn(opcode, body.getOwner(), body.getName(), body.getDesc(), body.isInterface());
        convert(code, result, descriptor.getReturnType());
        code.returnValue();
    }

    /** A result that is not wanted may stay on the stack. */
    private static void convert(GeneratorAdapter code, Type from, Type to) {
        if (from.equals(to) || to.getSort() == Type.VOID) {
            return;
        }
        boolean fromPrimitive = from.getSort() < Type.ARRAY;
        if (to.getSort() >= Type.ARRAY) {
            code.valueOf(from);
            code.checkCast(to);
        } else if (fromPrimitive) {
            code.cast(from, to);
        } else if (from.equals(Type.getType(Character.class))) {
            code.unbox(Type.CHAR_TYPE);
            code.cast(Type.CHAR_TYPE, to);
        } else {
            code.unbox(to);
        }
    }
}
