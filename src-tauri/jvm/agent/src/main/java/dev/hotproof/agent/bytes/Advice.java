package dev.hotproof.agent.bytes;

import java.util.function.Supplier;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.Type;
import org.objectweb.asm.tree.AbstractInsnNode;
import org.objectweb.asm.tree.ClassNode;
import org.objectweb.asm.tree.FieldInsnNode;
import org.objectweb.asm.tree.FrameNode;
import org.objectweb.asm.tree.InsnList;
import org.objectweb.asm.tree.InsnNode;
import org.objectweb.asm.tree.LabelNode;
import org.objectweb.asm.tree.LdcInsnNode;
import org.objectweb.asm.tree.MethodInsnNode;
import org.objectweb.asm.tree.MethodNode;
import org.objectweb.asm.tree.TryCatchBlockNode;
import org.objectweb.asm.tree.VarInsnNode;

/**
 * Straight-line code that calls one hook, and the places in an instance method where it can go. It adds no branch and
 * no local, so the method's stack map frames stay valid and no class has to be loaded to compute new ones.
 */
public final class Advice {
    private static final int EXTRA_STACK = 7;
    private static final String OBJECT = "Ljava/lang/Object;";
    private static final String[] BOXES = {
        null, "Boolean", "Character", "Byte", "Short", "Integer", "Float", "Long", "Double"
    };

    private final InsnList code = new InsnList();
    private final StringBuilder parameters = new StringBuilder();

    public Advice constant(int value) {
        code.add(new LdcInsnNode(value));
        parameters.append('I');
        return this;
    }

    public Advice self() {
        return push(new VarInsnNode(Opcodes.ALOAD, 0));
    }

    public Advice field(ClassNode owner, String name, String descriptor) {
        if (owner.fields.stream().noneMatch(field -> field.name.equals(name) && field.desc.equals(descriptor))) {
            throw new IllegalStateException("it has no field " + name);
        }
        code.add(new VarInsnNode(Opcodes.ALOAD, 0));
        return push(new FieldInsnNode(Opcodes.GETFIELD, owner.name, name, descriptor));
    }

    /** The argument, boxed; null when the method has fewer. */
    public Advice argument(MethodNode method, int position) {
        Type[] types = Type.getArgumentTypes(method.desc);
        if (position >= types.length) {
            return push(new InsnNode(Opcodes.ACONST_NULL));
        }
        int slot = 1;
        for (int i = 0; i < position; i++) {
            slot += types[i].getSize();
        }
        return push(new VarInsnNode(types[position].getOpcode(Opcodes.ILOAD), slot)).box(types[position]);
    }

    /** A copy of the value on top of the stack, boxed; null for void. It must be the first argument. */
    public Advice top(Type type) {
        int copy = type.getSize() == 0 ? Opcodes.ACONST_NULL : type.getSize() == 1 ? Opcodes.DUP : Opcodes.DUP2;
        return push(new InsnNode(copy)).box(type);
    }

    public InsnList call(Class<?> hooks, String name) {
        code.add(new MethodInsnNode(Opcodes.INVOKESTATIC, Type.getInternalName(hooks), name, "(" + parameters + ")V", false));
        return code;
    }

    public static boolean fits(MethodNode method) {
        return (method.access & (Opcodes.ACC_STATIC | Opcodes.ACC_BRIDGE)) == 0 && method.instructions.size() > 0;
    }

    public static void before(MethodNode method, AbstractInsnNode place, InsnList advice) {
        method.instructions.insertBefore(place, advice);
        method.maxStack += EXTRA_STACK;
    }

    public static void onEntry(MethodNode method, InsnList advice) {
        before(method, method.instructions.getFirst(), advice);
    }

    public static void onReturn(MethodNode method, Supplier<InsnList> advice) {
        for (AbstractInsnNode node : method.instructions.toArray()) {
            if (node.getOpcode() >= Opcodes.IRETURN && node.getOpcode() <= Opcodes.RETURN) {
                method.instructions.insertBefore(node, advice.get());
            }
        }
        method.maxStack += EXTRA_STACK;
    }

    /** Runs when anything is thrown out of the code that the method has so far. Of the locals, only `this` is usable. */
    public static void onThrow(ClassNode owner, MethodNode method, InsnList advice) {
        boolean usesThis = advice.getFirst().getOpcode() == Opcodes.ALOAD;
        LabelNode start = new LabelNode();
        LabelNode handler = new LabelNode();
        method.instructions.insert(start);
        method.instructions.add(handler);
        if ((owner.version & 0xFFFF) >= Opcodes.V1_6) {
            Object[] locals = usesThis ? new Object[] {owner.name} : new Object[0];
            method.instructions.add(new FrameNode(Opcodes.F_FULL, locals.length, locals, 1, new Object[] {"java/lang/Throwable"}));
        }
        method.instructions.add(advice);
        method.instructions.add(new InsnNode(Opcodes.ATHROW));
        method.tryCatchBlocks.add(new TryCatchBlockNode(start, handler, handler, null));
        method.maxStack += EXTRA_STACK;
    }

    private Advice push(AbstractInsnNode instruction) {
        code.add(instruction);
        parameters.append(OBJECT);
        return this;
    }

    private Advice box(Type type) {
        if (type.getSort() != Type.VOID && type.getSort() < Type.ARRAY) {
            String box = "java/lang/" + BOXES[type.getSort()];
            code.add(new MethodInsnNode(Opcodes.INVOKESTATIC, box, "valueOf", "(" + type.getDescriptor() + ")L" + box + ";", false));
        }
        return this;
    }
}
