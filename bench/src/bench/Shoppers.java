package bench;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.net.InetAddress;
import java.net.Socket;
import java.nio.charset.StandardCharsets;
import java.util.Collections;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;

/**
 * Asks a server on loopback for one path, as fast as it answers. Takes the path. Each line of input is a round: its
 * name, the port, its milliseconds and the number of connections.
 */
public final class Shoppers {
    private static final int PATIENCE_MILLIS = 30_000;

    private Shoppers() {}

    public static void main(String[] arguments) throws Exception {
        byte[] request = ("GET " + arguments[0] + " HTTP/1.1\r\nHost: localhost\r\n\r\n").getBytes(StandardCharsets.US_ASCII);
        ExecutorService threads = Executors.newCachedThreadPool();
        System.out.println("ready");
        try (BufferedReader input = new BufferedReader(new InputStreamReader(System.in, StandardCharsets.UTF_8))) {
            for (String line; (line = input.readLine()) != null; ) {
                String[] round = line.split(" ");
                long began = System.nanoTime();
                Callable<Integer> shopper = () -> ask(Integer.parseInt(round[1]), request, began + Long.parseLong(round[2]) * 1_000_000);
                int answers = 0;
                for (Future<Integer> done : threads.invokeAll(Collections.nCopies(Integer.parseInt(round[3]), shopper))) {
                    answers += done.get();
                }
                System.out.println("round " + round[0] + ": " + answers + " answers in " + (System.nanoTime() - began) + " ns");
            }
        } finally {
            threads.shutdownNow();
        }
    }

    private static int ask(int port, byte[] request, long end) throws IOException {
        byte[] buffer = new byte[8192];
        int answers = 0;
        try (Socket socket = new Socket(InetAddress.getLoopbackAddress(), port)) {
            socket.setTcpNoDelay(true);
            socket.setSoTimeout(PATIENCE_MILLIS);
            for (; System.nanoTime() - end < 0; answers++) {
                socket.getOutputStream().write(request);
                String answer = read(socket.getInputStream(), buffer);
                if (!answer.startsWith("HTTP/1.1 200")) {
                    throw new IOException("The server answered " + answer);
                }
            }
        }
        return answers;
    }

    /** An answer is one JSON object, whole or in chunks. */
    private static String read(InputStream in, byte[] buffer) throws IOException {
        for (int length = 0; ; ) {
            int read = in.read(buffer, length, buffer.length - length);
            if (read <= 0) {
                throw new IOException("The answer has no end");
            }
            length += read;
            String answer = new String(buffer, 0, length, StandardCharsets.ISO_8859_1);
            if (answer.endsWith("\r\n0\r\n\r\n") || answer.endsWith("}") && answer.contains("Content-Length")) {
                return answer;
            }
        }
    }
}
