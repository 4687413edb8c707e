package dev.hotproof.agent.bytes;

import dev.hotproof.agent.jvm.Internals;
import dev.hotproof.agent.jvm.LoadedClasses;
import java.util.Arrays;
import org.objectweb.asm.ClassReader;
import org.objectweb.asm.ClassWriter;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.tree.AbstractInsnNode;
import org.objectweb.asm.tree.ClassNode;
import org.objectweb.asm.tree.MethodNode;

/**
 * When merging constant pools moves a constant past index 255, the JVM widens each {@code ldc} of it. If that shifts the
 * padding of a switch, a JVM before 17 spoils the method's line table. Constants that start out past 255 need no widening.
 */
final class WideConstants {
    private static final int NARROW_INDICES = 256;
    /** Wider instructions cannot push a jump in a class of this size out of its range. */
    private static final int LARGEST_CLASS = Short.MAX_VALUE;

    private WideConstants() {}

    static byte[] whereNeeded(byte[] bytes, ClassBytes classes) {
        if (Internals.JAVA_VERSION >= 17 || bytes.length > LARGEST_CLASS) {
            return bytes;
        }
        ClassNode type = new ClassNode();
        new ClassReader(bytes).accept(type, 0);
        if (type.methods.stream().noneMatch(it -> has(it, Opcodes.LDC) && (has(it, Opcodes.LOOKUPSWITCH) || has(it, Opcodes.TABLESWITCH)))) {
            return bytes;
        }
        // Widening makes the frames of unchanged methods obsolete, so it waits until the merged pool may get that large.
        int own = new ClassReader(bytes).getItemCount();
        if (LoadedClasses.named(type.name.replace('/', '.')).stream().map(classes::bytesOf)
                .noneMatch(held -> held != null && new ClassReader(held).getItemCount() + own > NARROW_INDICES)) {
            return bytes;
        }
        ClassWriter writer = new ClassWriter(0);
        for (int filler = 0; filler < NARROW_INDICES; filler++) {
            writer.newUTF8("hotproof-" + filler);
        }
        type.accept(writer);
        return writer.toByteArray();
    }

    private static boolean has(MethodNode method, int opcode) {
        return Arrays.stream(method.instructions.toArray()).mapToInt(AbstractInsnNode::getOpcode).anyMatch(it -> it == opcode);
    }
}
