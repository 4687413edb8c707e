package dev.hotproof.agent.remote;

import dev.hotproof.agent.jvm.Reflect;
import java.io.File;
import java.io.FileDescriptor;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.lang.reflect.Method;
import java.net.InetAddress;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Files;
import java.nio.file.Paths;
import java.util.HashMap;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** This process's own TCP sockets, as Linux lists them. On other systems none is found. */
final class Sockets {
    private static final String ESTABLISHED = "01";
    private static final String LISTENING = "0A";
    private static final int BOTH_DIRECTIONS = 2;
    private static final Pattern DEBUG_PORT =
            Pattern.compile("(?:-agentlib:jdwp=|-Xrunjdwp:)(?:.*,)?address=(?:[^,]*:)?(\\d{1,5})(?:,.*)?");

    private Sockets() {}

    static final class Open {
        final InetAddress address;
        private final String descriptor;
        private final String identity;

        private Open(InetAddress address, String descriptor, String identity) {
            this.address = address;
            this.descriptor = descriptor;
            this.identity = identity;
        }

        boolean isOpen() {
            return identity.equals(identityOf(descriptor));
        }

        /** Its owner then reads the end of the stream, and closes it. */
        void shutDown() throws ReflectiveOperationException {
            Object file = Reflect.accessible(Class.forName("sun.nio.ch.IOUtil").getDeclaredMethod("newFD", int.class))
                    .invoke(null, Integer.valueOf(descriptor));
            Method shutdown = Reflect.accessible(
                    Class.forName("sun.nio.ch.Net").getDeclaredMethod("shutdown", FileDescriptor.class, int.class));
            if (isOpen()) {
                shutdown.invoke(null, file, BOTH_DIRECTIONS);
            }
        }
    }

    static Open listeningOn(int port) {
        return find(port, LISTENING);
    }

    /** Null unless the JVM's options name the port. */
    static Open ofDebugger() {
        for (String option : ManagementFactory.getRuntimeMXBean().getInputArguments()) {
            Matcher named = DEBUG_PORT.matcher(option);
            if (named.matches() && option.contains("server=y")) {
                return find(Integer.parseInt(named.group(1)), ESTABLISHED);
            }
        }
        return null;
    }

    private static Open find(int port, String state) {
        Map<String, InetAddress> candidates = new HashMap<>();
        for (String table : new String[] {"/proc/self/net/tcp", "/proc/self/net/tcp6"}) {
            try {
                for (String line : Files.readAllLines(Paths.get(table))) {
                    String[] cells = line.trim().split("\\s+");
                    if (cells.length > 9 && cells[3].equals(state) && Integer.parseInt(cells[1].split(":")[1], 16) == port) {
                        candidates.put("socket:[" + cells[9] + "]", address(cells[1].split(":")[0]));
                    }
                }
            } catch (IOException absent) {
                // Another system, or one without IPv6.
            }
        }
        // The tables hold the sockets of every process in this network namespace.
        String[] descriptors = candidates.isEmpty() ? null : new File("/proc/self/fd").list();
        for (String descriptor : descriptors == null ? new String[0] : descriptors) {
            String identity = identityOf(descriptor);
            if (candidates.containsKey(identity)) {
                return new Open(candidates.get(identity), descriptor, identity);
            }
        }
        return null;
    }

    private static InetAddress address(String hex) throws IOException {
        ByteBuffer bytes = ByteBuffer.allocate(hex.length() / 2).order(ByteOrder.nativeOrder());
        for (int at = 0; at < hex.length(); at += 8) {
            bytes.putInt(Integer.parseUnsignedInt(hex.substring(at, at + 8), 16));
        }
        return InetAddress.getByAddress(bytes.array());
    }

    private static String identityOf(String descriptor) {
        try {
            return Files.readSymbolicLink(Paths.get("/proc/self/fd", descriptor)).toString();
        } catch (IOException closed) {
            return null;
        }
    }
}
