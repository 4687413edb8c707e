package dev.hotproof.compiler;

import java.io.File;
import java.nio.Buffer;
import java.nio.ByteBuffer;
import java.nio.CharBuffer;
import java.nio.charset.Charset;
import java.nio.charset.CharsetDecoder;
import java.util.Optional;
import javax.tools.SimpleJavaFileObject;

/** A source file as the backend read it. The disk is not read again, so a save during a compile cannot mix in. */
final class Source extends SimpleJavaFileObject {
    final int index;
    private final String encoding;
    private final byte[] bytes;
    private String text = "";

    Source(int index, String path, String encoding, byte[] bytes) {
        // Lombok finds its lombok.config from here.
        super(new File(path).toURI(), Kind.SOURCE);
        this.index = index;
        this.encoding = encoding;
        this.bytes = bytes;
    }

    /** Decodes strictly, where javac may put a replacement character into a string and go on. */
    Optional<Problem> decode() {
        CharsetDecoder decoder;
        try {
            decoder = Charset.forName(encoding).newDecoder();
        } catch (IllegalArgumentException unknown) {
            return Optional.of(problem(0, "Java knows no encoding named " + encoding + "; correct it in the build file"));
        }
        ByteBuffer input = ByteBuffer.wrap(bytes);
        CharBuffer output = CharBuffer.allocate((int) Math.ceil(bytes.length * (double) decoder.maxCharsPerByte()));
        boolean valid = !decoder.decode(input, output, true).isError() && !decoder.flush(output).isError();
        text = ((Buffer) output).flip().toString();
        if (!valid) {
            return Optional.of(problem(text.length(), String.format(
                    "byte 0x%02X is not valid %s; save the file as %2$s, or name its encoding in the pom's"
                            + " project.build.sourceEncoding or Gradle's options.encoding",
                    bytes[Math.min(input.position(), bytes.length - 1)], encoding)));
        }
        int zero = text.indexOf('\0');
        if (zero == 0 || zero == 1) {
            return Optional.of(problem(0, "the file looks like UTF-16 with no byte order mark, or UTF-32; save it as "
                    + "UTF-8"));
        }
        return Optional.empty();
    }

    /** Counts a tab as one column, as editors do, where javac counts up to eight. */
    Problem problem(long offset, String message) {
        int line = 1;
        int column = 1;
        for (int at = 0; at < Math.min(offset, text.length()); at++) {
            char next = text.charAt(at);
            boolean endsLine = next == '\n' || next == '\r' && !text.startsWith("\n", at + 1);
            line += endsLine ? 1 : 0;
            column = endsLine ? 1 : column + 1;
        }
        return new Problem(index, line, column, message);
    }

    @Override
    public CharSequence getCharContent(boolean ignoreEncodingErrors) {
        return text;
    }
}
