package dev.hotproof.flights.upload;

import java.io.IOException;

/** A file on a server, which is written piece by piece. */
public interface Storage {
    void write(int offset, byte[] piece) throws IOException;

    /** Opens a new connection, and tells how much has arrived so far. */
    int reconnect();
}
