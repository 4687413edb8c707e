package dev.hotproof.flights.upload;

import static org.junit.jupiter.api.Assertions.assertEquals;

import java.io.IOException;
import java.util.Random;
import org.junit.jupiter.api.Test;

class UploaderTest {
    private static final class FlakyStorage implements Storage {
        private int writes;
        private int size;

        @Override
        public void write(int offset, byte[] piece) throws IOException {
            if (++writes == 138) {
                throw new IOException("Connection reset");
            }
            size = Math.max(size, offset + piece.length);
        }

        @Override
        public int reconnect() {
            return size;
        }
    }

    @Test
    void theWholeFileArrivesOverAFlakyConnection() {
        byte[] file = new byte[16_000];
        new Random(1).nextBytes(file);
        FlakyStorage storage = new FlakyStorage();
        new Uploader(storage).upload(file);
        assertEquals(file.length, storage.size, "bytes stored");
    }
}
