package dev.hotproof.agent.bytes;

import dev.hotproof.agent.channel.Refusal;
import dev.hotproof.agent.jvm.LoadedClasses;
import dev.hotproof.agent.jvm.Resources;
import java.util.Collection;
import java.util.HashMap;
import java.util.Map;
import org.objectweb.asm.ClassReader;
import org.objectweb.asm.ClassWriter;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.tree.ClassNode;
import org.objectweb.asm.tree.InsnNode;
import org.objectweb.asm.tree.MethodNode;

/** Verifies edited classes in a loader of their own, so that the application's loader loads nothing for it. */
final class Rehearsal extends ClassLoader implements LoadedClasses.Scratch {
    private final Map<String, Edit> edits;
    private final ClassLoader application;

    private Rehearsal(Map<String, Edit> edits, ClassLoader application) {
        super(Rehearsal.class.getClassLoader().getParent());
        this.edits = edits;
        this.application = application;
    }

    static void verify(Collection<Edit> swap, Map<String, Edit> earlier, ClassLoader application) {
        Map<String, Edit> edits = new HashMap<>(earlier);
        swap.forEach(edit -> edits.put(edit.name, edit));
        Rehearsal loader = new Rehearsal(edits, application);
        for (Edit edit : swap) {
            try {
                // Listing members links a class, which verifies it, and does not initialise it.
                loader.loadClass(edit.name).getDeclaredConstructors();
            } catch (VerifyError | ClassFormatError | ClassCircularityError invalid) {
                throw new Refusal(Refusal.Code.HOTSWAP_FAILED, "The JVM rejects " + edit.name + ": " + invalid);
            } catch (ClassNotFoundException | LinkageError | SecurityException undecided) {
                // This loader sees only class files, so it may lack something that the real one has.
            }
        }
    }

    /** The same members with bodies that only throw, which the JVM can verify without loading any class. */
    static byte[] outline(byte[] bytes) {
        ClassNode type = new ClassNode();
        new ClassReader(bytes).accept(type, ClassReader.SKIP_CODE);
        for (MethodNode method : type.methods) {
            if ((method.access & (Opcodes.ACC_ABSTRACT | Opcodes.ACC_NATIVE)) == 0) {
                method.instructions.add(new InsnNode(Opcodes.ACONST_NULL));
                method.instructions.add(new InsnNode(Opcodes.ATHROW));
            }
        }
        ClassWriter writer = new ClassWriter(ClassWriter.COMPUTE_MAXS);
        type.accept(writer);
        return writer.toByteArray();
    }

    @Override
    protected Class<?> findClass(String name) throws ClassNotFoundException {
        Edit edit = edits.get(name);
        byte[] bytes = edit == null ? Resources.classFile(application, name) : edit.versionFor(application).bytes;
        if (bytes == null) {
            throw new ClassNotFoundException(name);
        }
        return defineClass(name, bytes, 0, bytes.length);
    }
}
