package dev.hotproof.compiler.snippet;

import java.io.ByteArrayOutputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.util.Map;
import org.objectweb.asm.ClassReader;
import org.objectweb.asm.ClassWriter;
import org.objectweb.asm.Type;
import org.objectweb.asm.tree.ClassNode;

/** A compiled text, in the form that {@link SnippetLoader} takes. */
public final class Product {
    /** The variables that it takes, in order, each with whether it may be assigned to. */
    public final Map<String, Boolean> inputs;
    private final ByteArrayOutputStream payload = new ByteArrayOutputStream();
    private final DataOutputStream out = new DataOutputStream(payload);

    Product(String entry, Map<String, Boolean> inputs) throws IOException {
        this.inputs = inputs;
        out.writeUTF(entry.replace('/', '.'));
    }

    /** {@code host} is the class beside which it must be defined, or empty. */
    void add(ClassNode node, String host) throws IOException {
        ClassWriter writer = new ClassWriter(ClassWriter.COMPUTE_MAXS);
        node.accept(writer);
        byte[] bytes = writer.toByteArray();
        out.writeUTF(node.name.replace('/', '.'));
        out.writeUTF(host.replace('/', '.'));
        out.writeInt(bytes.length);
        out.write(bytes);
    }

    public byte[] payload() {
        return payload.toByteArray();
    }

    /** The class file of {@link SnippetLoader}. */
    public static byte[] loader() throws IOException {
        ClassWriter writer = new ClassWriter(0);
        new ClassReader(Type.getInternalName(SnippetLoader.class)).accept(writer, ClassReader.SKIP_DEBUG);
        return writer.toByteArray();
    }
}
