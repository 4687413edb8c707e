package dev.hotproof.agent.resources;

import dev.hotproof.boot.Counters;
import java.io.ByteArrayInputStream;
import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.lang.ref.WeakReference;
import java.net.URISyntaxException;
import java.net.URL;
import java.net.URLConnection;
import java.net.URLStreamHandler;
import java.nio.file.Files;
import java.util.Arrays;

/**
 * The new content of one resource, which class loaders give out in place of the original. It is a real file, for code
 * that wants one, but its URL reads from memory and counts.
 */
final class Copy extends URLStreamHandler {
    final String name;
    final Kind kind;
    final byte[] bytes;
    final int counter;
    final URL url;
    /** Null for a resource that the program was built without. */
    final URL original;
    /** Set for a mapper, whose statements are counted in place of its reads. */
    MapperFile mapper;

    private final WeakReference<ClassLoader> loader;
    private final long modifiedAt;
    private volatile long originalModifiedAt;

    Copy(String name, Kind kind, byte[] bytes, int counter, File file, URL original, ClassLoader loader) throws IOException {
        this.name = name;
        this.kind = kind;
        this.bytes = bytes;
        this.counter = counter;
        this.original = original;
        this.loader = new WeakReference<>(loader);
        modifiedAt = file.lastModified();
        File built = fileOf(original);
        originalModifiedAt = built == null ? 0 : built.lastModified();
        url = new URL(null, file.toURI().toString(), this);
    }

    /** Whether it takes the place of what {@code finder} found under its name. */
    boolean replaces(URL found, ClassLoader finder) {
        return original == null ? finder == loader.get() : found != null && found.toString().equals(original.toString());
    }

    /** Whether the user's own build has since written something else there, which is then the newer. */
    boolean isOvertakenAt(URL found) throws IOException {
        File built = found == url ? null : fileOf(found);
        long now = built == null ? 0 : built.lastModified();
        if (now == 0 || now == originalModifiedAt) {
            return false;
        } else if (built.length() != bytes.length || !Arrays.equals(Files.readAllBytes(built.toPath()), bytes)) {
            return true;
        }
        originalModifiedAt = now;
        return false;
    }

    private static File fileOf(URL url) {
        try {
            return url != null && url.getProtocol().equals("file") ? new File(url.toURI()) : null;
        } catch (URISyntaxException | IllegalArgumentException neverEncoded) {
            return new File(url.getPath());
        }
    }

    @Override
    protected URLConnection openConnection(URL asked) throws IOException {
        // A URL that was made relative to this one has inherited its handler.
        if (!asked.getPath().equals(url.getPath())) {
            return new URL(asked.toString()).openConnection();
        }
        return new URLConnection(asked) {
            @Override
            public void connect() {
                connected = true;
            }

            @Override
            public InputStream getInputStream() {
                return new Reading();
            }

            @Override
            public long getContentLengthLong() {
                return bytes.length;
            }

            @Override
            public long getLastModified() {
                return modifiedAt;
            }
        };
    }

    /** Counts once the last byte has been read. Libraries open a resource just to see that it exists. */
    private final class Reading extends InputStream {
        private final ByteArrayInputStream in = new ByteArrayInputStream(bytes);
        private boolean counted = kind == Kind.MAPPER;

        @Override
        public int read() {
            return after(in.read());
        }

        @Override
        public int read(byte[] into, int offset, int length) {
            return after(in.read(into, offset, length));
        }

        @Override
        public int available() {
            return in.available();
        }

        private int after(int result) {
            if (!counted && in.available() == 0) {
                counted = true;
                Counters.hit(counter);
            }
            return result;
        }
    }
}
