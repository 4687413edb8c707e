package dev.hotproof.agent.structure;

import dev.hotproof.agent.jvm.LoadedClasses;
import dev.hotproof.boot.Links;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodType;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.Type;
import org.objectweb.asm.tree.AbstractInsnNode;
import org.objectweb.asm.tree.ClassNode;
import org.objectweb.asm.tree.InvokeDynamicInsnNode;
import org.objectweb.asm.tree.MethodInsnNode;
import org.objectweb.asm.tree.MethodNode;

/** Reflection on classes as they are written, so that a call can name an added method and not a removed one. */
public final class Written {
    /** Has one class, which declares another's added methods without code, for reflection to describe. */
    private static final class Facade extends ClassLoader implements LoadedClasses.Scratch {
        final Class<?> host;
        final Class<?> declarations;

        Facade(Class<?> host, byte[] bytes) {
            super(host.getClassLoader());
            this.host = host;
            declarations = defineClass(null, bytes, 0, bytes.length);
        }
    }

    private Written() {}

    public static List<Method> declaredMethods(Class<?> type) {
        List<Method> methods = new ArrayList<>(Arrays.asList(type.getDeclaredMethods()));
        Lowered lowered = Structure.of(type.getName());
        if (lowered == null) {
            return methods;
        }
        ClassNode source = Code.parse(lowered.written);
        Map<String, Member> written = Member.all(source);
        methods.removeIf(method -> written.remove(keyOf(method)) == null);
        ClassNode facade = new ClassNode();
        facade.visit(Opcodes.V1_8, Opcodes.ACC_PUBLIC | Opcodes.ACC_ABSTRACT, source.name + Names.COMPANION + 0, source.signature, Code.OBJECT, null);
        written.values().stream().filter(it -> it.method != null && !it.name.startsWith("<")).forEach(it -> facade.methods.add(declaration(it)));
        methods.addAll(Arrays.asList(new Facade(type, Code.write(facade)).declarations.getDeclaredMethods()));
        return methods;
    }

    private static String keyOf(Method method) {
        return Member.key(method.getName(), Type.getMethodDescriptor(method), Modifier.isStatic(method.getModifiers()));
    }

    private static MethodNode declaration(Member member) {
        int flags = member.access & ~(Opcodes.ACC_ABSTRACT | Opcodes.ACC_STRICT) | Opcodes.ACC_NATIVE;
        MethodNode method = new MethodNode(flags, member.name, member.descriptor, member.method.signature, null);
        method.parameters = member.method.parameters;
        List<String> names = new ArrayList<>();
        int first = member.is(Opcodes.ACC_STATIC) ? 0 : 1;
        int slots = (Type.getArgumentsAndReturnSizes(member.descriptor) >> 2) - 1;
        Code.orEmpty(member.method.localVariables).stream().filter(it -> it.index >= first && it.index < first + slots)
                .sorted(Comparator.comparingInt(it -> it.index)).forEach(it -> names.add(it.name));
        if (method.parameters == null && names.size() == Type.getArgumentCount(member.descriptor)) {
            names.forEach(name -> method.visitParameter(name, 0));
        }
        return method;
    }

    /** The call that a lowering replaced with this instruction, or else the instruction. */
    public static AbstractInsnNode instruction(AbstractInsnNode node) {
        InvokeDynamicInsnNode link = node instanceof InvokeDynamicInsnNode ? (InvokeDynamicInsnNode) node : null;
        String bootstrap = link != null && link.bsm.getOwner().equals(Code.LINKS) ? link.bsm.getName() : "";
        Object kind = bootstrap.equals("member") ? link.bsmArgs[0] : null;
        if (Objects.equals(kind, Opcodes.H_INVOKESTATIC)) {
            return new MethodInsnNode(Opcodes.INVOKESTATIC, Names.path((String) link.bsmArgs[2]), link.name, link.desc);
        }
        boolean isSuper = bootstrap.equals("inherited") || Objects.equals(kind, Opcodes.H_INVOKESPECIAL);
        if (!isSuper && !bootstrap.equals("virtual") && !Objects.equals(kind, Opcodes.H_INVOKEVIRTUAL)) {
            return node;
        }
        Type receiver = Type.getArgumentTypes(link.desc)[0];
        String owner = isSuper ? Names.path((String) link.bsmArgs[link.bsmArgs.length - 1]) : receiver.getInternalName();
        String descriptor = "(" + link.desc.substring(1 + receiver.getDescriptor().length());
        return new MethodInsnNode(isSuper ? Opcodes.INVOKESPECIAL : Opcodes.INVOKEVIRTUAL, owner, link.name, descriptor);
    }

    /** The call of the companion's method that stands for one added to a class, or null. */
    public static MethodInsnNode addedMethod(String owner, String nameAndDescriptor) {
        Lowered lowered = Structure.of(owner);
        for (Member member : lowered == null ? new ArrayList<Member>() : Member.all(Code.outline(lowered.written)).values()) {
            String home = lowered.homes.getOrDefault(member.key, "");
            if (!home.isEmpty() && nameAndDescriptor.equals(member.name + member.descriptor)) {
                return new MethodInsnNode(Opcodes.INVOKESTATIC, home, Bodies.nameInCompanion(member), Bodies.descriptorInCompanion(member));
            }
        }
        return null;
    }

    /** The class that a method was written in. */
    public static Class<?> ownerOf(Method method) {
        ClassLoader loader = method.getDeclaringClass().getClassLoader();
        return loader instanceof Facade ? ((Facade) loader).host : method.getDeclaringClass();
    }

    /** What calls a method that a swap added, or null for any other. */
    public static MethodHandle handle(Method method) throws ReflectiveOperationException {
        Class<?> host = ownerOf(method);
        if (host == method.getDeclaringClass()) {
            return null;
        }
        Lowered lowered = Structure.of(host.getName());
        Member member = Member.all(Code.outline(lowered.written)).get(keyOf(method));
        if (member == null) {
            throw new NoSuchMethodException(method.getName() + " has just been removed");
        }
        MethodType type = MethodType.methodType(method.getReturnType(), method.getParameterTypes()).insertParameterTypes(0, host);
        return member.isVirtual() ? Links.virtual(null, member.name, type).getTarget() : Change.handle(host, lowered.homes.get(member.key), member);
    }
}
