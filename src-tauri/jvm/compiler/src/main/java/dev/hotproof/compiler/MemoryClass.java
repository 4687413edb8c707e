package dev.hotproof.compiler;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.URI;
import java.net.URISyntaxException;
import javax.tools.SimpleJavaFileObject;

/** A class file that javac reads from, or writes to, memory. */
final class MemoryClass extends SimpleJavaFileObject {
    final String binaryName;
    final int source;
    private byte[] bytes;

    MemoryClass(String binaryName, int source, byte[] bytes) {
        super(uri("/" + binaryName.replace('.', '/') + ".class"), Kind.CLASS);
        this.binaryName = binaryName;
        this.source = source;
        this.bytes = bytes;
    }

    private static URI uri(String path) {
        try {
            return new URI("memory", null, path, null);
        } catch (URISyntaxException impossible) {
            throw new IllegalStateException(impossible);
        }
    }

    byte[] bytes() {
        return bytes;
    }

    @Override
    public InputStream openInputStream() {
        return new ByteArrayInputStream(bytes);
    }

    @Override
    public OutputStream openOutputStream() {
        return new ByteArrayOutputStream() {
            @Override
            public void close() {
                bytes = toByteArray();
            }
        };
    }
}
