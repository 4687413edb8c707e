package dev.hotproof.agent.channel;

import com.google.gson.JsonObject;
import dev.hotproof.agent.jvm.Daemons;
import dev.hotproof.agent.jvm.Reflect;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.charset.StandardCharsets;
import java.security.MessageDigest;
import java.security.SecureRandom;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;

/** Listens on loopback and serves one backend at a time, once it has shown the secret. */
public final class Server {
    public static final int VERSION = 1;

    private static final int LARGEST_HELLO = 4096;
    private static final int HELLO_TIMEOUT_MILLIS = 10_000;
    private static final int MOST_SOCKETS = 32;
    private static final int MOST_REQUESTS = 256;
    private static final int WORKERS = 4;

    /** What the server serves. */
    public interface Handler {
        JsonObject answer(String op, JsonObject request) throws Exception;

        void connected(Connection backend);

        void disconnected();
    }

    private final Handler handler;
    private final ServerSocket listener;
    private final String secret;
    private final Semaphore sockets = new Semaphore(MOST_SOCKETS);
    /** Sockets that have yet to say hello, oldest first. */
    private final BlockingQueue<Socket> silent = new LinkedBlockingQueue<>();
    private final Semaphore requests = new Semaphore(MOST_REQUESTS);
    private final Semaphore seat = new Semaphore(1);
    private final BlockingQueue<Runnable> chores = new LinkedBlockingQueue<>();
    private volatile String project;
    private volatile Connection backend;

    public Server(Handler handler) throws IOException {
        this.handler = handler;
        byte[] random = new byte[24];
        new SecureRandom().nextBytes(random);
        secret = Json.base64(random);
        listener = new ServerSocket(0, MOST_SOCKETS, InetAddress.getByAddress(new byte[] {127, 0, 0, 1}));
        Daemons.start("listener", this::accept);
        for (int i = 0; i < WORKERS; i++) {
            Daemons.start("worker", this::work);
        }
    }

    /** What a backend needs in order to connect. */
    public JsonObject address() {
        JsonObject address = new JsonObject();
        address.addProperty("version", VERSION);
        address.addProperty("port", listener.getLocalPort());
        address.addProperty("secret", secret);
        return address;
    }

    /** The JVM delays its exit for threads that are blocked on a socket. */
    public void close() throws IOException {
        listener.close();
        Connection current = backend;
        if (current != null) {
            current.close();
        }
    }

    private void accept() {
        while (!listener.isClosed()) {
            try {
                Socket socket = listener.accept();
                // Anyone can connect, so those who say nothing must not be able to keep the backend out.
                Socket oldest = silent.size() < MOST_SOCKETS / 2 ? null : silent.poll();
                if (oldest != null) {
                    oldest.close();
                }
                if (sockets.tryAcquire(1, TimeUnit.SECONDS)) {
                    silent.add(socket);
                    Daemons.start("channel", () -> serve(socket));
                } else {
                    socket.close();
                }
            } catch (IOException | InterruptedException closedOrOutOfDescriptors) {
                LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(100));
            }
        }
    }

    private void serve(Socket accepted) {
        try (Socket socket = accepted) {
            socket.setTcpNoDelay(true);
            socket.setSoTimeout(HELLO_TIMEOUT_MILLIS);
            Connection connection = new Connection(socket.getInputStream(), socket.getOutputStream());
            JsonObject hello = connection.read(LARGEST_HELLO);
            silent.remove(socket);
            socket.setSoTimeout(0);
            if (isGenuine(hello) && admit(connection, hello)) {
                converse(connection, hello);
            }
        } catch (IOException | InterruptedException | Refusal ended) {
            // The peer left or broke the framing; either way its socket is closed.
        } finally {
            silent.remove(accepted);
            sockets.release();
        }
    }

    /** Serves a backend that needs no secret, until it leaves. */
    public void serveTrusted(Connection given) {
        try (Connection connection = given) {
            JsonObject hello = connection.read(LARGEST_HELLO);
            if (admit(connection, hello)) {
                converse(connection, hello);
            }
        } catch (IOException | InterruptedException | Refusal ended) {
            // As for a socket.
        }
    }

    private boolean isGenuine(JsonObject hello) {
        byte[] shown = Json.text(hello, "secret", "").getBytes(StandardCharsets.UTF_8);
        return Json.text(hello, "op", "").equals("hello")
                && MessageDigest.isEqual(shown, secret.getBytes(StandardCharsets.UTF_8));
    }

    private boolean admit(Connection connection, JsonObject hello) throws InterruptedException {
        Refusal refusal;
        if (Json.number(hello, "version") != VERSION) {
            refusal = Refusal.invalid("This JVM holds an agent that speaks version " + VERSION + " of the protocol, not "
                    + hello.get("version") + ". Restart the program.");
        } else if (seat.tryAcquire(1, TimeUnit.SECONDS)) {
            // The wait lets the agent notice a backend that has only just left.
            return true;
        } else {
            refusal = new Refusal(Refusal.Code.AGENT_IN_USE, "This JVM is connected to Hotproof for the project " + project
                    + ". Run `hotproof stop` there first.");
        }
        refuse(connection, hello, refusal);
        return false;
    }

    private void converse(Connection connection, JsonObject hello) throws IOException {
        try {
            project = Json.text(hello, "project", "(unnamed)");
            backend = connection;
            reply(connection, hello);
            handler.connected(connection);
            while (true) {
                dispatch(connection, connection.read(Connection.LARGEST_FRAME));
            }
        } finally {
            connection.close();
            handler.disconnected();
            seat.release();
        }
    }

    /**
     * A call gets a new thread, so that it leaves no thread-local or interrupt to the next. The rest goes to threads that
     * exist already, because one that starts while a debugger holds the JVM is suspended too.
     */
    private void dispatch(Connection connection, JsonObject request) {
        boolean isCall = Json.text(request, "op", "").matches("invoke|evaluate|await_request|relay_read|relay_write");
        if (!requests.tryAcquire()) {
            refuse(connection, request, new Refusal(Refusal.Code.INVOCATION_FAILED,
                    MOST_REQUESTS + " earlier requests are still running. Wait for them, or restart the program."));
            return;
        }
        Runnable answer = () -> {
            try {
                reply(connection, request);
            } finally {
                requests.release();
            }
        };
        if (isCall) {
            Daemons.start("call", answer);
        } else {
            chores.add(answer);
        }
    }

    private void work() {
        while (true) {
            try {
                chores.take().run();
            } catch (InterruptedException | RuntimeException unanswerable) {
                // The backend's deadline reports it, and this worker is still needed.
            }
        }
    }

    private void reply(Connection connection, JsonObject request) {
        try {
            JsonObject reply = Json.object("id", request.get("id"));
            reply.add("ok", handler.answer(Json.text(request, "op"), request));
            connection.send(reply);
        } catch (Refusal refusal) {
            refuse(connection, request, refusal);
        } catch (Throwable failure) {
            Throwable cause = Reflect.cause(failure);
            String place = cause.getStackTrace().length == 0 ? "" : " at " + cause.getStackTrace()[0];
            refuse(connection, request, new Refusal(Refusal.Code.INTERNAL_ERROR, "The agent failed: " + cause + place));
        }
    }

    private static void refuse(Connection connection, JsonObject request, Refusal refusal) {
        JsonObject reply = Json.object("id", request.get("id"));
        reply.add("error", refusal.toJson());
        connection.send(reply);
    }
}
