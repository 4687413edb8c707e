package dev.hotproof.compiler.snippet;

import static dev.hotproof.compiler.snippet.Assembly.OBJECT;
import static dev.hotproof.compiler.snippet.Library.has;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Deque;
import java.util.List;
import java.util.stream.Collectors;
import org.objectweb.asm.ConstantDynamic;
import org.objectweb.asm.Handle;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.Type;
import org.objectweb.asm.commons.GeneratorAdapter;
import org.objectweb.asm.commons.Method;
import org.objectweb.asm.tree.AbstractInsnNode;
import org.objectweb.asm.tree.ClassNode;
import org.objectweb.asm.tree.FieldInsnNode;
import org.objectweb.asm.tree.FieldNode;
import org.objectweb.asm.tree.FrameNode;
import org.objectweb.asm.tree.InsnList;
import org.objectweb.asm.tree.InsnNode;
import org.objectweb.asm.tree.InvokeDynamicInsnNode;
import org.objectweb.asm.tree.JumpInsnNode;
import org.objectweb.asm.tree.LabelNode;
import org.objectweb.asm.tree.LdcInsnNode;
import org.objectweb.asm.tree.MethodInsnNode;
import org.objectweb.asm.tree.MethodNode;
import org.objectweb.asm.tree.MultiANewArrayInsnNode;
import org.objectweb.asm.tree.TryCatchBlockNode;
import org.objectweb.asm.tree.TypeInsnNode;

/**
 * Replaces each instruction that the JVM would refuse for lack of access by one that {@link SnippetLoader} links.
 * The JVM checks access to a class that an instruction names, but not to one in a descriptor or a stack map, so those
 * stay as they are.
 */
final class Access implements Opcodes {
    private static final Handle LINK = new Handle(H_INVOKESTATIC, Type.getInternalName(SnippetLoader.class), "link",
            "(Ljava/lang/invoke/MethodHandles$Lookup;Ljava/lang/String;Ljava/lang/invoke/MethodType;Ljava/lang/String;"
                    + "Ljava/lang/String;Ljava/lang/String;)Ljava/lang/invoke/CallSite;", false);
    private static final String THROWABLE = "java/lang/Throwable";

    private final Library library;
    private final ClassNode casts;

    Access(Library library, ClassNode casts) {
        this.library = library;
        this.casts = casts;
    }

    /** Where a member is declared, and how. */
    static final class Member {
        final Type owner;
        final int access;

        Member(String owner, int access) {
            this.owner = Type.getObjectType(owner);
            this.access = access;
        }
    }

    /** Null when {@code user} may use the member as it is. */
    Member refused(ClassNode user, String owner, String name, String descriptor) {
        if (owner.startsWith("[")) {
            return library.isVisible(owner) ? null : new Member("[Ljava/lang/Object;", ACC_PUBLIC);
        }
        String real = realName(name);
        for (ClassNode node : library.supertypes(library.get(owner))) {
            List<Integer> found = new ArrayList<>();
            node.fields.stream().filter(it -> it.name.equals(real) && it.desc.equals(descriptor))
                    .forEach(it -> found.add(it.access));
            node.methods.stream().filter(it -> it.name.equals(real) && it.desc.equals(descriptor))
                    .forEach(it -> found.add(it.access));
            for (int access : found) {
                boolean isOpen = library.isOwn(node.name) ? node == user || !has(access, ACC_PRIVATE)
                        : has(access, ACC_PUBLIC) && !library.wasSwapped(node.name);
                return isOpen && library.isVisible(owner) && real.equals(name) ? null : new Member(node.name, access);
            }
        }
        return library.isVisible(owner) ? null : new Member(owner, ACC_PUBLIC);
    }

    private static String realName(String name) {
        return name.endsWith(Opening.SUPER) ? name.substring(0, name.length() - Opening.SUPER.length()) : name;
    }

    void rewrite(ClassNode node) {
        for (MethodNode method : node.methods) {
            Deque<AbstractInsnNode> unfinished = new ArrayDeque<>();
            for (AbstractInsnNode instruction : method.instructions.toArray()) {
                InsnList replacement = null;
                if (instruction.getOpcode() == NEW) {
                    unfinished.push(instruction);
                } else if (instruction.getOpcode() != INVOKESPECIAL) {
                    replacement = replacement(node, instruction);
                } else if (((MethodInsnNode) instruction).name.equals("<init>") && !unfinished.isEmpty()) {
                    replacement = construction(node, method, unfinished.pop(), (MethodInsnNode) instruction);
                }
                if (replacement != null) {
                    method.instructions.insert(instruction, replacement);
                    method.instructions.remove(instruction);
                }
            }
            for (int index = method.tryCatchBlocks.size() - 1; index >= 0; index--) {
                String caught = method.tryCatchBlocks.get(index).type;
                if (caught != null && !library.isVisible(caught)) {
                    filterHandler(method, index);
                }
            }
        }
    }

    private InsnList replacement(ClassNode user, AbstractInsnNode instruction) {
        if (instruction instanceof FieldInsnNode) {
            return field(user, (FieldInsnNode) instruction);
        } else if (instruction instanceof MethodInsnNode) {
            return call(user, (MethodInsnNode) instruction);
        } else if (instruction instanceof InvokeDynamicInsnNode) {
            return patternSwitch((InvokeDynamicInsnNode) instruction);
        } else if (instruction instanceof MultiANewArrayInsnNode) {
            MultiANewArrayInsnNode array = (MultiANewArrayInsnNode) instruction;
            return library.isVisible(array.desc) ? null : array(array.desc, array.dims);
        } else if (instruction instanceof LdcInsnNode) {
            Object constant = ((LdcInsnNode) instruction).cst;
            boolean isRefused = constant instanceof Type && !library.isVisible((Type) constant);
            return isRefused ? linked("class", (Type) constant, "", "", Type.getType(Class.class)) : null;
        } else if (!(instruction instanceof TypeInsnNode) || library.isVisible(((TypeInsnNode) instruction).desc)) {
            return null;
        }
        Type type = Type.getObjectType(((TypeInsnNode) instruction).desc);
        if (instruction.getOpcode() == INSTANCEOF) {
            return linked("is", type, "", "", Type.BOOLEAN_TYPE, OBJECT);
        }
        return instruction.getOpcode() == CHECKCAST ? cast(type) : array("[" + type.getDescriptor(), 1);
    }

    private InsnList array(String descriptor, int lengths) {
        Type[] taken = Collections.nCopies(lengths, Type.INT_TYPE).toArray(new Type[0]);
        return linked("array", Type.getType(descriptor.substring(lengths)), "", "", Type.getType(descriptor), taken);
    }

    private InsnList field(ClassNode user, FieldInsnNode field) {
        Member member = refused(user, field.owner, field.name, field.desc);
        if (member == null) {
            return null;
        }
        Type type = Type.getType(field.desc);
        switch (field.getOpcode()) {
            case GETSTATIC:
                return linked("getStatic", member.owner, field.name, field.desc, type);
            case PUTSTATIC:
                return linked("putStatic", member.owner, field.name, field.desc, Type.VOID_TYPE, type);
            case GETFIELD:
                return linked("get", member.owner, field.name, field.desc, type, OBJECT);
            default:
                return linked("put", member.owner, field.name, field.desc, Type.VOID_TYPE, OBJECT, type);
        }
    }

    private InsnList call(ClassNode user, MethodInsnNode call) {
        Member member = refused(user, call.owner, call.name, call.desc);
        if (member == null) {
            return null;
        } else if (member.owner.getSort() == Type.ARRAY) {
            call.owner = member.owner.getInternalName();
            return null;
        }
        List<Type> taken = new ArrayList<>(Arrays.asList(Type.getArgumentTypes(call.desc)));
        String action = "static";
        if (call.getOpcode() != INVOKESTATIC) {
            taken.add(0, OBJECT);
            action = has(member.access, ACC_PRIVATE) || call.name.endsWith(Opening.SUPER) ? "exact" : "virtual";
        }
        Type result = Type.getReturnType(call.desc);
        return linked(action, member.owner, realName(call.name), call.desc, result, taken.toArray(new Type[0]));
    }

    /** Null takes the place of the unfinished object, and is dropped from under the finished one. */
    private InsnList construction(ClassNode user, MethodNode method, AbstractInsnNode made, MethodInsnNode call) {
        if (refused(user, call.owner, call.name, call.desc) == null) {
            return null;
        }
        List<AbstractInsnNode> labels = new ArrayList<>();
        for (AbstractInsnNode at = made.getPrevious(); at != null && at.getOpcode() < 0; at = at.getPrevious()) {
            labels.add(at);
        }
        for (AbstractInsnNode instruction : method.instructions) {
            if (instruction instanceof FrameNode) {
                ((FrameNode) instruction).stack.replaceAll(type -> labels.contains(type) ? NULL : type);
                ((FrameNode) instruction).local.replaceAll(type -> labels.contains(type) ? NULL : type);
            }
        }
        method.instructions.set(made, new InsnNode(ACONST_NULL));
        Type owner = Type.getObjectType(call.owner);
        InsnList code = linked("new", owner, "", call.desc, owner, Type.getArgumentTypes(call.desc));
        for (int opcode : new int[] {DUP_X2, POP, POP2}) {
            code.add(new InsnNode(opcode));
        }
        return code;
    }

    private InsnList patternSwitch(InvokeDynamicInsnNode site) {
        if (!site.bsm.getOwner().equals("java/lang/runtime/SwitchBootstraps")) {
            return null;
        }
        Type selector = Type.getArgumentTypes(site.desc)[0];
        List<String> labels = Arrays.stream(site.bsmArgs).map(it -> label(it, selector)).collect(Collectors.toList());
        boolean isOpen = library.isVisible(selector)
                && labels.stream().allMatch(label -> library.isVisible(Type.getType(label.split(":")[0])));
        return isOpen ? null
                : linked("choose", OBJECT, "", String.join(" ", labels), Type.INT_TYPE, OBJECT, Type.INT_TYPE);
    }

    private static String label(Object label, Type selector) {
        if (label instanceof ConstantDynamic && ((ConstantDynamic) label).getDescriptor().endsWith("EnumDesc;")) {
            ConstantDynamic constant = (ConstantDynamic) label;
            Object name = ((ConstantDynamic) constant.getBootstrapMethodArgument(1)).getBootstrapMethodArgument(1);
            return "L" + name.toString().replace('.', '/') + ";:" + constant.getBootstrapMethodArgument(2);
        }
        return label instanceof Type ? ((Type) label).getDescriptor() : selector.getDescriptor() + ":" + label;
    }

    /** Catches everything, and throws what is of another class again, from where the later handlers still apply. */
    private void filterHandler(MethodNode method, int index) {
        TryCatchBlockNode block = method.tryCatchBlocks.get(index);
        AbstractInsnNode frame = block.handler;
        while (!(frame instanceof FrameNode)) {
            frame = frame.getNext();
        }
        Object[] locals = ((FrameNode) frame).local.toArray();
        Type caught = Type.getObjectType(block.type);
        LabelNode filter = new LabelNode();
        LabelNode other = new LabelNode();
        LabelNode end = new LabelNode();
        InsnList code = method.instructions;
        List<TryCatchBlockNode> blocks = new ArrayList<>(method.tryCatchBlocks);
        for (TryCatchBlockNode later : blocks.subList(index + 1, blocks.size())) {
            if (code.indexOf(later.start) <= code.indexOf(block.start)
                    && code.indexOf(block.start) < code.indexOf(later.end)) {
                method.tryCatchBlocks.add(new TryCatchBlockNode(other, end, later.handler, later.type));
            }
        }
        code.add(filter);
        code.add(new FrameNode(F_NEW, locals.length, locals, 1, new Object[] {THROWABLE}));
        code.add(new InsnNode(DUP));
        code.add(linked("is", caught, "", "", Type.BOOLEAN_TYPE, OBJECT));
        code.add(new JumpInsnNode(IFEQ, other));
        code.add(cast(caught));
        code.add(new JumpInsnNode(GOTO, block.handler));
        code.add(other);
        code.add(new FrameNode(F_NEW, locals.length, locals, 1, new Object[] {THROWABLE}));
        code.add(new InsnNode(ATHROW));
        code.add(end);
        block.handler = filter;
        block.type = THROWABLE;
    }

    private InsnList linked(String action, Type owner, String name, String descriptor, Type result, Type... taken) {
        String erased =
                Type.getMethodDescriptor(erased(result), Arrays.stream(taken).map(Access::erased).toArray(Type[]::new));
        InsnList code = new InsnList();
        code.add(new InvokeDynamicInsnNode(action, erased, LINK, owner.getDescriptor(), name, descriptor));
        if (!erased(result).equals(result)) {
            code.add(cast(result));
        }
        return code;
    }

    private static Type erased(Type type) {
        return type.getSort() < Type.ARRAY ? type : OBJECT;
    }

    /** The verifier takes what is read from a field for the field's type, so a way through one is a cast. */
    private InsnList cast(Type type) {
        InsnList code = new InsnList();
        if (library.isVisible(type)) {
            code.add(new TypeInsnNode(CHECKCAST, type.getInternalName()));
            return code;
        }
        Method cast = new Method("cast", type, new Type[] {OBJECT});
        if (casts.fields.stream().noneMatch(field -> field.desc.equals(type.getDescriptor()))) {
            String name = "value" + casts.fields.size();
            casts.fields.add(new FieldNode(0, name, type.getDescriptor(), null, null));
            Type holder = Type.getObjectType(casts.name);
            GeneratorAdapter body = Assembly.method(casts, ACC_STATIC, cast);
            body.newInstance(holder);
            body.dup();
            body.invokeConstructor(holder, Assembly.CONSTRUCTOR);
            body.dup();
            body.loadArg(0);
            linked("put", holder, name, type.getDescriptor(), Type.VOID_TYPE, OBJECT, OBJECT).accept(body);
            body.getField(holder, name, type);
            body.returnValue();
        }
        code.add(new MethodInsnNode(INVOKESTATIC, casts.name, cast.getName(), cast.getDescriptor()));
        return code;
    }
}
