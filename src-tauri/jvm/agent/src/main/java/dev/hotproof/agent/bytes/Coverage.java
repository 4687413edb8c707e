package dev.hotproof.agent.bytes;

import dev.hotproof.agent.jvm.ClassText;
import java.util.HashSet;
import java.util.Set;
import org.objectweb.asm.ClassReader;
import org.objectweb.asm.ClassVisitor;
import org.objectweb.asm.ClassWriter;
import org.objectweb.asm.FieldVisitor;
import org.objectweb.asm.MethodVisitor;
import org.objectweb.asm.Opcodes;

/**
 * JaCoCo adds members to a class as it loads, and leaves a redefinition alone. So new code must be given those members,
 * and what the JVM shows must be seen without them.
 */
final class Coverage {
    static final boolean IS_ON = ClassLoader.getSystemResource("org/jacoco/agent/rt/RT.class") != null;

    private static final String PREFIX = "$jacoco";
    private static final long CRC64_ISO = 0xd800000000000000L;

    private Coverage() {}

    static boolean marks(byte[] held) {
        return IS_ON && held != null && ClassText.contains(held, PREFIX);
    }

    /** JaCoCo records the checksum of the file that it instrumented. */
    static boolean wasMadeFrom(byte[] held, byte[] file) {
        Set<Object> constants = new HashSet<>();
        new ClassReader(held).accept(new Members(true, new ClassVisitor(Opcodes.ASM9) {
            @Override
            public MethodVisitor visitMethod(int access, String name, String descriptor, String signature, String[] thrown) {
                return new MethodVisitor(Opcodes.ASM9) {
                    @Override
                    public void visitLdcInsn(Object value) {
                        constants.add(value);
                    }
                };
            }
        }), 0);
        return file != null && constants.contains(checksum(file));
    }

    static byte[] withoutMembers(byte[] held) {
        ClassReader reader = new ClassReader(held);
        ClassWriter writer = new ClassWriter(reader, 0);
        reader.accept(new Members(false, writer), 0);
        return writer.toByteArray();
    }

    static byte[] withMembersOf(byte[] held, byte[] next) {
        ClassReader reader = new ClassReader(next);
        ClassWriter writer = new ClassWriter(reader, 0);
        reader.accept(writer, 0);
        new ClassReader(held).accept(new Members(true, new ClassVisitor(Opcodes.ASM9) {
            @Override
            public FieldVisitor visitField(int access, String name, String descriptor, String signature, Object value) {
                return writer.visitField(access, name, descriptor, signature, value);
            }

            @Override
            public MethodVisitor visitMethod(int access, String name, String descriptor, String signature, String[] thrown) {
                return writer.visitMethod(access, name, descriptor, signature, thrown);
            }
        }), 0);
        return writer.toByteArray();
    }

    private static long checksum(byte[] bytes) {
        long sum = 0;
        for (byte next : bytes) {
            sum ^= next & 0xff;
            for (int bit = 0; bit < 8; bit++) {
                sum = sum >>> 1 ^ ((sum & 1) == 0 ? 0 : CRC64_ISO);
            }
        }
        return sum;
    }

    /** Passes on either JaCoCo's members alone, or all the others. */
    private static final class Members extends ClassVisitor {
        private final boolean added;

        Members(boolean added, ClassVisitor next) {
            super(Opcodes.ASM9, next);
            this.added = added;
        }

        @Override
        public FieldVisitor visitField(int access, String name, String descriptor, String signature, Object value) {
            return name.startsWith(PREFIX) == added ? super.visitField(access, name, descriptor, signature, value) : null;
        }

        @Override
        public MethodVisitor visitMethod(int access, String name, String descriptor, String signature, String[] thrown) {
            return name.startsWith(PREFIX) == added ? super.visitMethod(access, name, descriptor, signature, thrown) : null;
        }
    }
}
