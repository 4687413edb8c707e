package dev.hotproof.agent.channel;

import com.google.gson.JsonObject;
import com.google.gson.JsonParser;
import java.io.BufferedInputStream;
import java.io.Closeable;
import java.io.DataInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;

/** A pair of streams that carries frames: a length, then that much JSON. */
public final class Connection implements Closeable {
    static final int LARGEST_FRAME = 64 << 20;
    private static final int FIRST_READ = 256 << 10;

    private final DataInputStream in;
    private final OutputStream out;

    /** Closing {@code out} must end {@code in} too, as it does for a socket. */
    public Connection(InputStream in, OutputStream out) {
        this.in = new DataInputStream(new BufferedInputStream(in));
        this.out = out;
    }

    JsonObject read(int largest) throws IOException {
        int length = in.readInt();
        if (length < 0 || length > largest) {
            throw new IOException("A frame of " + length + " bytes is past the limit of " + largest);
        }
        try {
            // The heap is the program's, so room is made only for bytes that come.
            byte[] frame = new byte[0];
            while (frame.length < length) {
                int known = frame.length;
                frame = Arrays.copyOf(frame, Math.min(length, Math.max(FIRST_READ, 2 * known)));
                in.readFully(frame, known, frame.length - known);
            }
            return JsonParser.parseString(new String(frame, StandardCharsets.UTF_8)).getAsJsonObject();
        } catch (RuntimeException malformed) {
            throw new IOException("A frame is not a JSON object", malformed);
        } catch (OutOfMemoryError full) {
            throw new IOException("The heap has no room for a frame of " + length + " bytes");
        }
    }

    /** A failure closes the connection, which its reader then notices. */
    public void send(JsonObject message) {
        byte[] body = escapeLoneSurrogates(message.toString()).getBytes(StandardCharsets.UTF_8);
        if (body.length > LARGEST_FRAME) {
            throw Refusal.invalid("The reply is larger than 64 MiB. Ask for less at a time.");
        }
        byte[] frame = ByteBuffer.allocate(4 + body.length).putInt(body.length).put(body).array();
        try {
            synchronized (this) {
                out.write(frame);
            }
        } catch (IOException gone) {
            close();
        }
    }

    @Override
    public void close() {
        try {
            out.close();
        } catch (IOException alreadyGone) {
            // Nothing is left to release.
        }
    }

    private static String escapeLoneSurrogates(String json) {
        int first = 0;
        while (first < json.length() && !Character.isSurrogate(json.charAt(first))) {
            first++;
        }
        if (first == json.length()) {
            return json;
        }
        StringBuilder escaped = new StringBuilder(json.length()).append(json, 0, first);
        for (int i = first; i < json.length(); ) {
            int point = json.codePointAt(i);
            if (point >= Character.MIN_SURROGATE && point <= Character.MAX_SURROGATE) {
                escaped.append("\\\\u").append(Integer.toHexString(point));
            } else {
                escaped.appendCodePoint(point);
            }
            i += Character.charCount(point);
        }
        return escaped.toString();
    }
}
