package dev.hotproof.boot;

import java.util.function.Consumer;

/**
 * Two rings of bytes that carry the agent channel over the debug port. The debugger only reads and writes these fields,
 * which needs no thread and suspends none. Each count is of all bytes so far, and only one side writes it.
 */
public final class Tunnel {
    private static final int CAPACITY = 256 << 10;

    /** Null until the agent has started. */
    public static volatile Consumer<Tunnel> acceptor;

    private static Tunnel current;

    public final byte[] inbox = new byte[CAPACITY];
    public final byte[] outbox = new byte[CAPACITY];
    /** Put into the inbox by the debugger. */
    public volatile long delivered;
    /** Taken from the inbox by the agent. */
    public volatile long consumed;
    /** Put into the outbox by the agent. */
    public volatile long produced;
    /** Taken from the outbox by the debugger. */
    public volatile long collected;
    /** The debugger changes it every second. */
    public volatile long pulse;
    /** Either side sets it. */
    public volatile boolean closed;

    private Tunnel() {}

    /** A JVM has one debugger, so an earlier tunnel's has gone. Null when the agent failed to start. */
    public static synchronized Tunnel open() {
        if (acceptor == null) {
            return null;
        }
        if (current != null) {
            current.closed = true;
        }
        current = new Tunnel();
        acceptor.accept(current);
        return current;
    }
}
