package dev.hotproof.agent.structure;

import java.util.ArrayList;
import java.util.List;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.Type;
import org.objectweb.asm.tree.AbstractInsnNode;
import org.objectweb.asm.tree.FrameNode;
import org.objectweb.asm.tree.InsnList;
import org.objectweb.asm.tree.InsnNode;
import org.objectweb.asm.tree.InvokeDynamicInsnNode;
import org.objectweb.asm.tree.JumpInsnNode;
import org.objectweb.asm.tree.LabelNode;
import org.objectweb.asm.tree.LdcInsnNode;
import org.objectweb.asm.tree.LineNumberNode;
import org.objectweb.asm.tree.LocalVariableNode;
import org.objectweb.asm.tree.MethodInsnNode;
import org.objectweb.asm.tree.MethodNode;
import org.objectweb.asm.tree.TryCatchBlockNode;
import org.objectweb.asm.tree.VarInsnNode;

/** Changes to a method as a whole. */
final class Bodies {
    private static final String HANDLE = "java/lang/invoke/MethodHandle";

    private Bodies() {}

    /** Turns a method into the static one that stands for it in a companion. {@code final} marks one that has a receiver. */
    static void makeStatic(String host, Member member) {
        MethodNode method = member.method;
        if (member.is(Opcodes.ACC_SYNCHRONIZED)) {
            lock(host, method);
        }
        boolean hasReceiver = !member.is(Opcodes.ACC_STATIC);
        if (member.isConstructor()) {
            Code.frames(method).forEach(frame -> retype(frame, Opcodes.UNINITIALIZED_THIS, host));
            for (AbstractInsnNode node : method.instructions.toArray()) {
                if (node.getOpcode() == Opcodes.RETURN) {
                    method.instructions.insertBefore(node, new VarInsnNode(Opcodes.ALOAD, 0));
                    method.instructions.set(node, new InsnNode(Opcodes.ARETURN));
                }
            }
        } else if (hasReceiver && !member.is(Opcodes.ACC_SYNTHETIC)) {
            prepend(method, Code.of(new VarInsnNode(Opcodes.ALOAD, 0),
                    new MethodInsnNode(Opcodes.INVOKEVIRTUAL, Code.OBJECT, "getClass", "()Ljava/lang/Class;"), new InsnNode(Opcodes.POP)), true);
        }
        method.name = nameInCompanion(member);
        method.desc = descriptorInCompanion(member);
        method.access = Opcodes.ACC_PUBLIC | Opcodes.ACC_STATIC | (hasReceiver ? Opcodes.ACC_FINAL : 0)
                | member.access & (Opcodes.ACC_SYNTHETIC | Opcodes.ACC_BRIDGE | Opcodes.ACC_VARARGS);
        if (method.signature != null && hasReceiver) {
            int open = method.signature.indexOf('(') + 1;
            method.signature = member.isConstructor() ? null : method.signature.substring(0, open) + "L" + host + ";" + method.signature.substring(open);
        }
        method.parameters = null;
        method.visibleAnnotations = null;
        method.visibleTypeAnnotations = null;
        method.visibleParameterAnnotations = null;
        method.invisibleParameterAnnotations = null;
    }

    static String nameInCompanion(Member method) {
        return method.isConstructor() ? Names.CONSTRUCTOR : method.name;
    }

    static String descriptorInCompanion(Member method) {
        return method.isConstructor() ? Code.factory(method.owner.name, method.descriptor)
                : method.is(Opcodes.ACC_STATIC) ? method.descriptor : Code.withReceiver(method.owner.name, method.descriptor);
    }

    static void retype(FrameNode frame, Object from, Object to) {
        frame.local.replaceAll(type -> from.equals(type) ? to : type);
        frame.stack.replaceAll(type -> from.equals(type) ? to : type);
    }

    /** Does what the flag {@code synchronized} would, as javac writes a synchronized block. */
    static void lock(String host, MethodNode method) {
        int slot = method.maxLocals++;
        Code.frames(method).forEach(frame -> frame.local = withLock(frame.local, slot));
        LabelNode handler = new LabelNode();
        LabelNode start = new LabelNode();
        AbstractInsnNode monitor = (method.access & Opcodes.ACC_STATIC) != 0
                ? new LdcInsnNode(Type.getObjectType(host)) : new VarInsnNode(Opcodes.ALOAD, 0);
        prepend(method, Code.of(monitor, new InsnNode(Opcodes.DUP), new VarInsnNode(Opcodes.ASTORE, slot), new InsnNode(Opcodes.MONITORENTER), start), true);
        boolean covers = false;
        for (AbstractInsnNode node = start; node != null; node = node.getNext()) {
            covers |= node.getOpcode() >= 0;
            if (Code.isReturn(node)) {
                LabelNode end = new LabelNode();
                method.instructions.insertBefore(node, Code.of(new VarInsnNode(Opcodes.ALOAD, slot), new InsnNode(Opcodes.MONITOREXIT), end));
                method.tryCatchBlocks.add(new TryCatchBlockNode(start, end, handler, null));
                start = new LabelNode();
                method.instructions.insert(node, start);
                covers = false;
            }
        }
        if (covers) {
            method.tryCatchBlocks.add(new TryCatchBlockNode(start, handler, handler, null));
        }
        Object[] locals = withLock(new ArrayList<>(), slot).toArray();
        method.instructions.add(Code.of(handler, new FrameNode(Opcodes.F_NEW, locals.length, locals, 1, new Object[] {"java/lang/Throwable"}),
                new VarInsnNode(Opcodes.ALOAD, slot), new InsnNode(Opcodes.MONITOREXIT), new InsnNode(Opcodes.ATHROW)));
    }

    private static List<Object> withLock(List<Object> locals, int slot) {
        List<Object> padded = new ArrayList<>(locals);
        int used = locals.stream().mapToInt(type -> Opcodes.LONG.equals(type) || Opcodes.DOUBLE.equals(type) ? 2 : 1).sum();
        for (; used < slot; used++) {
            padded.add(Opcodes.TOP);
        }
        padded.add(Code.OBJECT);
        return padded;
    }

    /** Has a method first hand over to an override that a swap added. This has no line, so no breakpoint stops in it. */
    static void yieldToOverrides(String host, MethodNode method) {
        for (AbstractInsnNode node : method.instructions) {
            if (node instanceof InvokeDynamicInsnNode && ((InvokeDynamicInsnNode) node).bsm.getName().equals("overrider")) {
                return;
            }
        }
        String call = Code.withReceiver(host, method.desc);
        List<Object> locals = new ArrayList<>();
        for (Type parameter : Type.getArgumentTypes(call)) {
            locals.add(frameType(parameter));
        }
        LabelNode own = new LabelNode();
        InsnList start = Code.of(new VarInsnNode(Opcodes.ALOAD, 0),
                Code.link("overrider", method.name, "(L" + host + ";)L" + HANDLE + ";", Type.getMethodType(call)),
                new InsnNode(Opcodes.DUP), new JumpInsnNode(Opcodes.IFNULL, own));
        start.add(Code.loadAll(call));
        start.add(Code.of(new MethodInsnNode(Opcodes.INVOKEVIRTUAL, HANDLE, "invokeExact", call), Code.returnOf(call), own,
                new FrameNode(Opcodes.F_NEW, locals.size(), locals.toArray(), 1, new Object[] {HANDLE}), new InsnNode(Opcodes.POP)));
        prepend(method, start, false);
    }

    private static Object frameType(Type type) {
        switch (type.getSort()) {
            case Type.LONG:
                return Opcodes.LONG;
            case Type.DOUBLE:
                return Opcodes.DOUBLE;
            case Type.FLOAT:
                return Opcodes.FLOAT;
            case Type.OBJECT:
            case Type.ARRAY:
                return type.getInternalName();
            default:
                return Opcodes.INTEGER;
        }
    }

    /** The parameters stay visible from the first instruction on. */
    private static void prepend(MethodNode method, InsnList code, boolean onFirstLine) {
        LabelNode start = new LabelNode();
        for (AbstractInsnNode node : method.instructions) {
            if (node instanceof LineNumberNode && onFirstLine) {
                code.insert(new LineNumberNode(((LineNumberNode) node).line, start));
                break;
            }
        }
        int parameters = (Type.getArgumentsAndReturnSizes(method.desc) >> 2) - ((method.access & Opcodes.ACC_STATIC) != 0 ? 1 : 0);
        for (LocalVariableNode local : Code.orEmpty(method.localVariables)) {
            local.start = local.index < parameters ? start : local.start;
        }
        code.insert(start);
        method.instructions.insert(code);
    }

    /** A body for a removed method that calls the inherited one, through {@code parent}. */
    static MethodNode forwarder(Member removed, String parent, boolean parentIsInterface, Integer counter) {
        MethodNode method = new MethodNode(removed.access, removed.name, removed.descriptor, removed.method.signature, null);
        if (counter != null) {
            method.instructions.add(Code.of(new LdcInsnNode(counter), new MethodInsnNode(Opcodes.INVOKESTATIC, Code.COUNTERS, "hit", "(I)V")));
        }
        int opcode = removed.is(Opcodes.ACC_STATIC) ? Opcodes.INVOKESTATIC : Opcodes.INVOKESPECIAL;
        method.instructions.add(Code.loadAll(descriptorInCompanion(removed)));
        method.instructions.add(Code.of(new MethodInsnNode(opcode, parent, removed.name, removed.descriptor, parentIsInterface), Code.returnOf(removed.descriptor)));
        return method;
    }
}
