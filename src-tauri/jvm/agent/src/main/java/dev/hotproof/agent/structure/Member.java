package dev.hotproof.agent.structure;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.Type;
import org.objectweb.asm.tree.ClassNode;
import org.objectweb.asm.tree.FieldNode;
import org.objectweb.asm.tree.MethodNode;

/** A field or method of one version of a class. */
final class Member {
    static final String INITIALISER = key("<clinit>", "()V", true);

    final ClassNode owner;
    final String name;
    final String descriptor;
    final int access;
    /** Equal for two members of which one can stand for the other. */
    final String key;
    /** One of these two is null. */
    final FieldNode field;
    final MethodNode method;

    private Member(ClassNode owner, String name, String descriptor, int access, FieldNode field, MethodNode method) {
        this.owner = owner;
        this.name = name;
        this.descriptor = descriptor;
        // ASM adds flags of its own, for attributes that the JVM does not keep.
        this.access = access & 0xffff;
        this.field = field;
        this.method = method;
        key = key(name, descriptor, is(Opcodes.ACC_STATIC));
    }

    static String key(String name, String descriptor, boolean isStatic) {
        return (isStatic ? "static " : "") + name + (descriptor.startsWith("(") ? "" : ":") + descriptor;
    }

    static Member of(ClassNode owner, MethodNode method) {
        return new Member(owner, method.name, method.desc, method.access, null, method);
    }

    static Map<String, Member> all(ClassNode type) {
        List<Member> members = new ArrayList<>();
        type.fields.forEach(field -> members.add(new Member(type, field.name, field.desc, field.access, field, null)));
        type.methods.forEach(method -> members.add(of(type, method)));
        Map<String, Member> byKey = new LinkedHashMap<>();
        members.forEach(member -> byKey.put(member.key, member));
        return byKey;
    }

    /** Whether it has any of these flags. */
    boolean is(int flags) {
        return (access & flags) != 0;
    }

    boolean isConstructor() {
        return name.equals("<init>");
    }

    boolean isVirtual() {
        return method != null && !is(Opcodes.ACC_STATIC | Opcodes.ACC_PRIVATE) && !isConstructor();
    }

    /** Whether {@code heir}, a subtype of its class, has it too. */
    boolean reaches(String heir) {
        return is(Opcodes.ACC_PUBLIC | Opcodes.ACC_PROTECTED) || !is(Opcodes.ACC_PRIVATE) && Names.samePackage(owner.name, heir);
    }

    /** As in {@code method quote(String, int)}. */
    @Override
    public String toString() {
        if (field != null) {
            return "field " + simple(Type.getType(descriptor)) + " " + name;
        }
        String parameters = Arrays.stream(Type.getArgumentTypes(descriptor)).map(Member::simple).collect(Collectors.joining(", ", "(", ")"));
        return isConstructor() ? "constructor " + simple(Type.getObjectType(owner.name)) + parameters : "method " + name + parameters;
    }

    private static String simple(Type type) {
        return type.getClassName().substring(type.getClassName().lastIndexOf('.') + 1);
    }
}
