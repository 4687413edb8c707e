package dev.hotproof.agent.structure;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.function.Function;
import org.objectweb.asm.ClassReader;
import org.objectweb.asm.ClassWriter;
import org.objectweb.asm.Handle;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.Type;
import org.objectweb.asm.tree.AbstractInsnNode;
import org.objectweb.asm.tree.ClassNode;
import org.objectweb.asm.tree.FieldInsnNode;
import org.objectweb.asm.tree.FrameNode;
import org.objectweb.asm.tree.IincInsnNode;
import org.objectweb.asm.tree.InsnList;
import org.objectweb.asm.tree.InsnNode;
import org.objectweb.asm.tree.IntInsnNode;
import org.objectweb.asm.tree.InvokeDynamicInsnNode;
import org.objectweb.asm.tree.JumpInsnNode;
import org.objectweb.asm.tree.LabelNode;
import org.objectweb.asm.tree.LdcInsnNode;
import org.objectweb.asm.tree.LookupSwitchInsnNode;
import org.objectweb.asm.tree.MethodInsnNode;
import org.objectweb.asm.tree.MethodNode;
import org.objectweb.asm.tree.MultiANewArrayInsnNode;
import org.objectweb.asm.tree.TableSwitchInsnNode;
import org.objectweb.asm.tree.TypeInsnNode;
import org.objectweb.asm.tree.VarInsnNode;

/** Reading, writing and building instructions. Frames are always expanded, and are kept, never computed. */
final class Code {
    static final String OBJECT = "java/lang/Object";
    static final String COUNTERS = "dev/hotproof/boot/Counters";
    static final String LINKS = "dev/hotproof/boot/Links";
    private static final String BOOTSTRAP = "(Ljava/lang/invoke/MethodHandles$Lookup;Ljava/lang/String;Ljava/lang/invoke/MethodType;";

    private Code() {}

    static ClassNode parse(byte[] bytes) {
        ClassNode type = new ClassNode();
        new ClassReader(bytes).accept(type, ClassReader.EXPAND_FRAMES);
        return type;
    }

    /** Without code. ASM refuses releases newer than itself, such as the JDK's own classes may have. */
    static ClassNode outline(byte[] bytes) {
        byte[] known = bytes.clone();
        known[7] = (byte) Math.min(known[7] & 0xff, Opcodes.V21);
        ClassNode type = new ClassNode();
        new ClassReader(known).accept(type, ClassReader.SKIP_CODE);
        return type;
    }

    static byte[] write(ClassNode type) {
        ClassWriter writer = new ClassWriter(ClassWriter.COMPUTE_MAXS);
        type.accept(writer);
        return writer.toByteArray();
    }

    static MethodNode copy(MethodNode method) {
        MethodNode copy = new MethodNode(method.access, method.name, method.desc, method.signature, method.exceptions.toArray(new String[0]));
        method.instructions.resetLabels();
        method.accept(copy);
        method.instructions.resetLabels();
        return copy;
    }

    static <T> List<T> orEmpty(List<T> list) {
        return list == null ? Collections.emptyList() : list;
    }

    static boolean isInterface(ClassNode type) {
        return (type.access & Opcodes.ACC_INTERFACE) != 0;
    }

    /** Calls a bootstrap method of {@code Links}, with arguments that are ints, strings or method types. */
    static InvokeDynamicInsnNode link(String bootstrap, String name, String descriptor, Object... arguments) {
        StringBuilder signature = new StringBuilder(BOOTSTRAP);
        for (Object argument : arguments) {
            signature.append(argument instanceof Integer ? "I" : argument instanceof Type ? "Ljava/lang/invoke/MethodType;" : "Ljava/lang/String;");
        }
        Handle handle = new Handle(Opcodes.H_INVOKESTATIC, LINKS, bootstrap, signature + ")Ljava/lang/invoke/CallSite;", false);
        return new InvokeDynamicInsnNode(name, descriptor, handle, arguments);
    }

    /** The method behind a lambda or method reference, or null for any other instruction. */
    static Handle lambdaBody(AbstractInsnNode instruction) {
        if (!(instruction instanceof InvokeDynamicInsnNode)) {
            return null;
        }
        InvokeDynamicInsnNode call = (InvokeDynamicInsnNode) instruction;
        return call.bsm.getOwner().equals("java/lang/invoke/LambdaMetafactory") ? (Handle) call.bsmArgs[1] : null;
    }

    static String withReceiver(String owner, String descriptor) {
        return "(" + Type.getObjectType(owner).getDescriptor() + descriptor.substring(1);
    }

    /** A constructor as a static method, which ignores its first argument and returns the object. */
    static String factory(String owner, String descriptor) {
        return withReceiver(owner, descriptor.substring(0, descriptor.length() - 1)) + "L" + owner + ";";
    }

    static InsnList of(AbstractInsnNode... instructions) {
        InsnList list = new InsnList();
        Arrays.stream(instructions).forEach(list::add);
        return list;
    }

    /** Pushes every parameter of a static method with this descriptor. */
    static InsnList loadAll(String descriptor) {
        InsnList loads = new InsnList();
        int slot = 0;
        for (Type parameter : Type.getArgumentTypes(descriptor)) {
            loads.add(new VarInsnNode(parameter.getOpcode(Opcodes.ILOAD), slot));
            slot += parameter.getSize();
        }
        return loads;
    }

    static InsnNode returnOf(String descriptor) {
        return new InsnNode(Type.getReturnType(descriptor).getOpcode(Opcodes.IRETURN));
    }

    static boolean isReturn(AbstractInsnNode instruction) {
        return instruction.getOpcode() >= Opcodes.IRETURN && instruction.getOpcode() <= Opcodes.RETURN;
    }

    static List<FrameNode> frames(MethodNode method) {
        List<FrameNode> frames = new ArrayList<>();
        for (AbstractInsnNode node : method.instructions) {
            if (node instanceof FrameNode) {
                frames.add((FrameNode) node);
            }
        }
        return frames;
    }

    static List<LabelNode> targets(AbstractInsnNode instruction) {
        List<LabelNode> targets = new ArrayList<>();
        if (instruction instanceof JumpInsnNode) {
            targets.add(((JumpInsnNode) instruction).label);
        } else if (instruction instanceof TableSwitchInsnNode) {
            targets.addAll(((TableSwitchInsnNode) instruction).labels);
            targets.add(((TableSwitchInsnNode) instruction).dflt);
        } else if (instruction instanceof LookupSwitchInsnNode) {
            targets.addAll(((LookupSwitchInsnNode) instruction).labels);
            targets.add(((LookupSwitchInsnNode) instruction).dflt);
        }
        return targets;
    }

    /** The instructions that the compiler wrote: no labels, lines, frames or counters. */
    static List<AbstractInsnNode> compiled(Iterable<AbstractInsnNode> nodes) {
        List<AbstractInsnNode> kept = new ArrayList<>();
        for (AbstractInsnNode node : nodes) {
            if (node instanceof MethodInsnNode && ((MethodInsnNode) node).owner.equals(COUNTERS)) {
                int operands = ((MethodInsnNode) node).name.equals("hit") ? 1 : 3;
                kept.subList(Math.max(0, kept.size() - operands), kept.size()).clear();
            } else if (node.getOpcode() >= 0) {
                kept.add(node);
            }
        }
        return kept;
    }

    /** An instruction as text, without where it jumps to. {@code constant} renders its operands. */
    static String text(AbstractInsnNode node, Function<Object, String> constant) {
        List<Object> operands = new ArrayList<>();
        if (node instanceof VarInsnNode) {
            operands.add(((VarInsnNode) node).var);
        } else if (node instanceof IincInsnNode) {
            Collections.addAll(operands, ((IincInsnNode) node).var, ((IincInsnNode) node).incr);
        } else if (node instanceof IntInsnNode) {
            operands.add(((IntInsnNode) node).operand);
        } else if (node instanceof LdcInsnNode) {
            operands.add(((LdcInsnNode) node).cst);
        } else if (node instanceof TypeInsnNode) {
            operands.add(((TypeInsnNode) node).desc);
        } else if (node instanceof MultiANewArrayInsnNode) {
            Collections.addAll(operands, ((MultiANewArrayInsnNode) node).desc, ((MultiANewArrayInsnNode) node).dims);
        } else if (node instanceof FieldInsnNode) {
            FieldInsnNode field = (FieldInsnNode) node;
            Collections.addAll(operands, field.owner, field.name, field.desc);
        } else if (node instanceof MethodInsnNode) {
            MethodInsnNode call = (MethodInsnNode) node;
            Collections.addAll(operands, call.owner, call.name, call.desc);
        } else if (node instanceof InvokeDynamicInsnNode) {
            InvokeDynamicInsnNode call = (InvokeDynamicInsnNode) node;
            Collections.addAll(operands, call.name, call.desc);
            Collections.addAll(operands, call.bsmArgs);
        } else if (node instanceof LookupSwitchInsnNode) {
            operands.addAll(((LookupSwitchInsnNode) node).keys);
        } else if (node instanceof TableSwitchInsnNode) {
            Collections.addAll(operands, ((TableSwitchInsnNode) node).min, ((TableSwitchInsnNode) node).max);
        }
        StringBuilder text = new StringBuilder().append(node.getOpcode());
        operands.forEach(operand -> text.append(' ').append(constant.apply(operand)));
        return text.toString();
    }
}
