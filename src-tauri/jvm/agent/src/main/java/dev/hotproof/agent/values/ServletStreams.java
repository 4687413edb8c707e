package dev.hotproof.agent.values;

import dev.hotproof.agent.jvm.LoadedClasses;
import java.io.OutputStream;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import org.objectweb.asm.ClassWriter;
import org.objectweb.asm.MethodVisitor;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.Type;

/** The servlet API's streams are abstract classes, which no proxy can stand in for, so subclasses are generated. */
final class ServletStreams {
    private static final String NAME = "dev/hotproof/agent/StandInStream";
    private static final String SINK = Type.getInternalName(OutputStream.class);

    private static final class Loader extends ClassLoader implements LoadedClasses.Scratch {
        Loader(ClassLoader parent) {
            super(parent);
        }

        Class<?> define(byte[] bytes) {
            return defineClass(null, bytes, 0, bytes.length);
        }
    }

    private ServletStreams() {}

    /** An input stream that is at its end. */
    static Object empty(Class<?> type) throws ReflectiveOperationException {
        return subclass(type).getConstructor().newInstance();
    }

    static Object into(OutputStream sink, Class<?> type) throws ReflectiveOperationException {
        Object stream = empty(type);
        stream.getClass().getField("sink").set(stream, sink);
        return stream;
    }

    private static Class<?> subclass(Class<?> type) {
        ClassWriter writer = new ClassWriter(ClassWriter.COMPUTE_MAXS);
        writer.visit(Opcodes.V1_8, Opcodes.ACC_PUBLIC | Opcodes.ACC_SUPER, NAME, null, Type.getInternalName(type), null);
        writer.visitField(Opcodes.ACC_PUBLIC, "sink", "L" + SINK + ";", null, null);
        MethodVisitor code = writer.visitMethod(Opcodes.ACC_PUBLIC, "<init>", "()V", null, null);
        code.visitVarInsn(Opcodes.ALOAD, 0);
        code.visitMethodInsn(Opcodes.INVOKESPECIAL, Type.getInternalName(type), "<init>", "()V", false);
        code.visitInsn(Opcodes.RETURN);
        code.visitMaxs(0, 0);
        for (Method method : type.getMethods()) {
            if (Modifier.isAbstract(method.getModifiers())) {
                implement(writer.visitMethod(Opcodes.ACC_PUBLIC, method.getName(), Type.getMethodDescriptor(method), null, null), method);
            }
        }
        return new Loader(type.getClassLoader()).define(writer.toByteArray());
    }

    /** {@code read} gives -1, {@code isReady} and {@code isFinished} give true, and a listener is ignored. */
    private static void implement(MethodVisitor code, Method method) {
        if (method.getName().equals("write")) {
            code.visitVarInsn(Opcodes.ALOAD, 0);
            code.visitFieldInsn(Opcodes.GETFIELD, NAME, "sink", "L" + SINK + ";");
            code.visitVarInsn(Opcodes.ILOAD, 1);
            code.visitMethodInsn(Opcodes.INVOKEVIRTUAL, SINK, "write", "(I)V", false);
        }
        if (method.getReturnType() != void.class) {
            code.visitInsn(method.getReturnType() == int.class ? Opcodes.ICONST_M1 : Opcodes.ICONST_1);
        }
        code.visitInsn(Type.getReturnType(method).getOpcode(Opcodes.IRETURN));
        code.visitMaxs(0, 0);
    }
}
