package dev.hotproof.flights.upload;

import java.io.IOException;
import java.util.Arrays;

/** Sends a file in pieces, and carries on where it was when the connection drops. */
public final class Uploader {
    private static final int PIECE = 64;

    private final Storage storage;
    private int read;
    private int written;

    public Uploader(Storage storage) {
        this.storage = storage;
    }

    public void upload(byte[] file) {
        while (read < file.length) {
            try {
                send(nextPiece(file));
            } catch (IOException dropped) {
                written = storage.reconnect();
            }
        }
    }

    private byte[] nextPiece(byte[] file) {
        int from = read;
        read = Math.min(from + PIECE, file.length);
        return Arrays.copyOfRange(file, from, read);
    }

    private void send(byte[] piece) throws IOException {
        storage.write(written, piece);
        written += piece.length;
    }
}
