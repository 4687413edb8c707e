package dev.hotproof.agent.remote;

import com.google.gson.JsonObject;
import com.google.gson.JsonPrimitive;
import dev.hotproof.agent.channel.Json;
import dev.hotproof.agent.channel.Refusal;
import dev.hotproof.agent.http.WebPorts;
import dev.hotproof.agent.jvm.Spring;
import java.io.File;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.Proxy;
import java.net.Socket;
import java.nio.file.Files;
import java.util.Arrays;
import java.util.Base64;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/** Does here what a backend on another machine cannot: talks to this JVM's web server, and puts files on its disk. */
public final class Courier {
    private static final int CONNECT_TIMEOUT_MILLIS = 10_000;
    private static final int LARGEST_READ = 128 << 10;

    private final int agentPort;
    private final Map<String, Socket> sockets = new ConcurrentHashMap<>();

    public Courier(int agentPort) {
        this.agentPort = agentPort;
    }

    public JsonObject answer(String op, JsonObject request) {
        try {
            switch (op) {
                case "put_file":
                    return Json.object("path", new JsonPrimitive(put(Json.text(request, "name"), bytes(request))));
                case "relay_open":
                    open(Json.text(request, "invocationId"), Json.number(request, "port"));
                    return new JsonObject();
                case "relay_write":
                    socket(request).getOutputStream().write(bytes(request));
                    return new JsonObject();
                case "relay_read":
                    byte[] buffer = new byte[LARGEST_READ];
                    int count = Math.max(0, socket(request).getInputStream().read(buffer));
                    return Json.object("bytes", new JsonPrimitive(Json.base64(Arrays.copyOf(buffer, count))));
                default:
                    close(Json.text(request, "invocationId"));
                    return new JsonObject();
            }
        } catch (IOException failure) {
            throw new Refusal(Refusal.Code.INVOCATION_FAILED, "In the JVM, " + op + " failed: " + failure + ".");
        }
    }

    public void disconnected() {
        sockets.keySet().forEach(this::close);
    }

    private void open(String id, int port) throws IOException {
        InetSocketAddress address = ownServer(port);
        Socket socket = new Socket(Proxy.NO_PROXY);
        sockets.put(id, socket);
        try {
            socket.setTcpNoDelay(true);
            socket.connect(address, CONNECT_TIMEOUT_MILLIS);
        } catch (IOException failure) {
            close(id);
            throw new Refusal(Refusal.Code.INVOCATION_FAILED, "Nothing was sent: " + address + " did not answer (" + failure + ").");
        }
    }

    /** The address comes from this JVM's own sockets or its own server, so no request can go anywhere else. */
    private InetSocketAddress ownServer(int port) {
        Sockets.Open listener = Sockets.listeningOn(port);
        boolean isOwn = listener != null || Integer.valueOf(port).equals(WebPorts.main(Spring.find()));
        if (!isOwn || port == agentPort) {
            throw Refusal.invalid("The JVM has no web server on port " + port + ", and only its own can be addressed.");
        }
        boolean isBound = listener != null && !listener.address.isAnyLocalAddress();
        return new InetSocketAddress(isBound ? listener.address : InetAddress.getLoopbackAddress(), port);
    }

    private Socket socket(JsonObject request) throws IOException {
        Socket socket = sockets.get(Json.text(request, "invocationId"));
        if (socket == null) {
            throw new IOException("the relay is closed");
        }
        return socket;
    }

    private void close(String id) {
        Socket socket = sockets.remove(id);
        try {
            if (socket != null) {
                socket.close();
            }
        } catch (IOException alreadyGone) {
            // Nothing is left to release.
        }
    }

    /** The file keeps its name, which the program may look at. */
    private static String put(String name, byte[] bytes) throws IOException {
        File folder = Files.createTempDirectory("hotproof-file").toFile();
        File file = new File(folder, new File(name).getName());
        folder.deleteOnExit();
        file.deleteOnExit();
        return Files.write(file.toPath(), bytes).toAbsolutePath().toString();
    }

    private static byte[] bytes(JsonObject request) {
        return Base64.getDecoder().decode(Json.text(request, "bytes"));
    }
}
