package dev.hotproof.agent.remote;

import dev.hotproof.agent.channel.Connection;
import dev.hotproof.agent.channel.Server;
import dev.hotproof.agent.jvm.Daemons;
import dev.hotproof.boot.Tunnel;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;

/** The agent's end of a {@link Tunnel}. Nothing tells it that the debugger has written, so it looks, ever less often. */
public final class Tunnels {
    private static final long SHORTEST_PAUSE = TimeUnit.MICROSECONDS.toNanos(500);
    private static final long LONGEST_PAUSE = TimeUnit.MILLISECONDS.toNanos(20);
    private static final long LAST_WORDS = TimeUnit.MILLISECONDS.toNanos(500);
    private static final long TICK = TimeUnit.MILLISECONDS.toNanos(250);
    /** Counted in ticks and not by the clock, so that a pause of the whole JVM is not taken for silence. */
    private static final int MOST_SILENT_TICKS = 120;

    private Tunnels() {}

    /** Whoever can open a tunnel has the debug port, and with it the whole JVM, so no secret is asked for. */
    public static void serve(Server server) {
        Tunnel.acceptor = tunnel -> {
            start("channel", () -> server.serveTrusted(new Connection(new In(tunnel), new Out(tunnel))));
            start("tunnel", () -> watch(tunnel));
        };
    }

    /** Threads take after the one that makes them, which here is a clean-up thread of the JVM. */
    private static void start(String name, Runnable work) {
        Thread thread = Daemons.create(name, work);
        thread.setPriority(Thread.NORM_PRIORITY);
        thread.setContextClassLoader(ClassLoader.getSystemClassLoader());
        thread.start();
    }

    /**
     * A forwarder can die without closing its end. The JVM would then hold its stopped threads for ever, and take no
     * other debugger, so the agent hangs up for it.
     */
    private static void watch(Tunnel tunnel) {
        Sockets.Open socket = debuggerSocket();
        long pulse = tunnel.pulse;
        int silent = 0;
        while (!tunnel.closed && silent < MOST_SILENT_TICKS && (socket == null || socket.isOpen())) {
            pause(TICK);
            long now = tunnel.pulse;
            silent = now == pulse ? silent + 1 : 0;
            pulse = now;
        }
        tunnel.closed = true;
        if (silent >= MOST_SILENT_TICKS && socket != null) {
            try {
                socket.shutDown();
            } catch (ReflectiveOperationException failure) {
                System.err.println("Hotproof's debugger has gone silent, and its connection could not be closed: " + failure);
            }
        }
    }

    private static Sockets.Open debuggerSocket() {
        try {
            return Sockets.ofDebugger();
        } catch (RuntimeException | LinkageError unknown) {
            return null;
        }
    }

    private static void pause(long nanos) {
        // A called method may have left its thread interrupted, which would make this spin.
        Thread.interrupted();
        LockSupport.parkNanos(nanos);
    }

    private static void pauseSince(long began) {
        pause(Math.max(SHORTEST_PAUSE, Math.min(LONGEST_PAUSE, (System.nanoTime() - began) / 8)));
    }

    private static final class In extends InputStream {
        private final Tunnel tunnel;

        In(Tunnel tunnel) {
            this.tunnel = tunnel;
        }

        @Override
        public int read() {
            byte[] one = new byte[1];
            return read(one, 0, 1) < 0 ? -1 : one[0] & 0xff;
        }

        @Override
        public int read(byte[] bytes, int offset, int length) {
            long consumed = tunnel.consumed;
            for (long began = System.nanoTime(); !tunnel.closed; pauseSince(began)) {
                long waiting = tunnel.delivered - consumed;
                if (waiting > 0) {
                    int start = (int) (consumed % tunnel.inbox.length);
                    int count = (int) Math.min(Math.min(length, waiting), tunnel.inbox.length - start);
                    System.arraycopy(tunnel.inbox, start, bytes, offset, count);
                    tunnel.consumed = consumed + count;
                    return count;
                }
            }
            return -1;
        }
    }

    /** For one writer at a time. */
    private static final class Out extends OutputStream {
        private final Tunnel tunnel;

        Out(Tunnel tunnel) {
            this.tunnel = tunnel;
        }

        @Override
        public void write(int one) throws IOException {
            write(new byte[] {(byte) one}, 0, 1);
        }

        @Override
        public void write(byte[] bytes, int offset, int length) throws IOException {
            long began = System.nanoTime();
            for (int done = 0; done < length; ) {
                if (tunnel.closed) {
                    throw new IOException("The tunnel is closed");
                }
                long produced = tunnel.produced;
                long room = tunnel.outbox.length - (produced - tunnel.collected);
                int start = (int) (produced % tunnel.outbox.length);
                int count = (int) Math.min(Math.min(length - done, room), tunnel.outbox.length - start);
                if (count == 0) {
                    pauseSince(began);
                    continue;
                }
                System.arraycopy(bytes, offset + done, tunnel.outbox, start, count);
                tunnel.produced = produced + count;
                done += count;
                began = System.nanoTime();
            }
        }

        /** What a JVM that is exiting has logged last would be gone before the debugger looks. */
        @Override
        public void close() {
            long began = System.nanoTime();
            while (!tunnel.closed && tunnel.collected < tunnel.produced && System.nanoTime() - began < LAST_WORDS) {
                pauseSince(began);
            }
            tunnel.closed = true;
        }
    }
}
