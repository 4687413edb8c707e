package dev.hotproof.compiler;

import java.io.BufferedInputStream;
import java.io.BufferedOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;

/** The values on the pipe: big-endian ints, and bytes, UTF-8 texts and lists that follow their length. */
final class Wire {
    private final DataInputStream in;
    private final DataOutputStream out;

    Wire(InputStream in, OutputStream out) {
        this.in = new DataInputStream(new BufferedInputStream(in));
        this.out = new DataOutputStream(new BufferedOutputStream(out));
    }

    int readInt() throws IOException {
        return in.readInt();
    }

    byte[] readBytes() throws IOException {
        byte[] bytes = new byte[in.readInt()];
        in.readFully(bytes);
        return bytes;
    }

    String readText() throws IOException {
        return new String(readBytes(), StandardCharsets.UTF_8);
    }

    List<String> readTexts() throws IOException {
        List<String> texts = new ArrayList<>();
        for (int left = readInt(); left > 0; left--) {
            texts.add(readText());
        }
        return texts;
    }

    void writeInt(int value) throws IOException {
        out.writeInt(value);
    }

    void writeBytes(byte[] bytes) throws IOException {
        out.writeInt(bytes.length);
        out.write(bytes);
    }

    void writeText(String text) throws IOException {
        writeBytes(text.getBytes(StandardCharsets.UTF_8));
    }

    void writeTexts(Collection<String> texts) throws IOException {
        out.writeInt(texts.size());
        for (String text : texts) {
            writeText(text);
        }
    }

    void flush() throws IOException {
        out.flush();
    }
}
