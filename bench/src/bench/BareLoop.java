package bench;

import com.sun.jdi.Bootstrap;
import com.sun.jdi.ObjectReference;
import com.sun.jdi.ReferenceType;
import com.sun.jdi.ThreadReference;
import com.sun.jdi.Value;
import com.sun.jdi.VirtualMachine;
import com.sun.jdi.connect.AttachingConnector;
import com.sun.jdi.connect.Connector;
import com.sun.jdi.event.BreakpointEvent;
import com.sun.jdi.event.Event;
import com.sun.jdi.request.BreakpointRequest;
import com.sun.jdi.request.EventRequest;
import java.io.BufferedReader;
import java.io.File;
import java.io.InputStreamReader;
import java.net.Socket;
import java.net.URI;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import javax.tools.JavaCompiler;
import javax.tools.StandardJavaFileManager;
import javax.tools.StandardLocation;
import javax.tools.ToolProvider;

/**
 * The least that gets an edit of the shop's pricing to run: for each line of input it compiles the one file in a warm
 * javac, redefines its class and calls it. It checks nothing. Takes the debug port, a quote's URL, the file and the
 * class path.
 */
public final class BareLoop {
    private static final String PRICING = "dev.hotproof.shop.pricing.PricingService";
    private static final List<String> OPTIONS = List.of("-g", "-parameters", "-proc:none", "-implicit:none");

    private BareLoop() {}

    public static void main(String[] arguments) throws Exception {
        VirtualMachine target = attach(arguments[0]);
        URI quote = URI.create(arguments[1]);
        JavaCompiler javac = ToolProvider.getSystemJavaCompiler();
        StandardJavaFileManager files = javac.getStandardFileManager(null, null, StandardCharsets.UTF_8);
        Path output = Files.createDirectories(Path.of("compiled"));
        files.setLocationFromPaths(StandardLocation.CLASS_OUTPUT, List.of(output));
        files.setLocation(StandardLocation.CLASS_PATH, Arrays.stream(arguments[3].split(File.pathSeparator)).map(File::new).toList());
        ReferenceType pricing = target.classesByName(PRICING).get(0);

        try (Socket request = new Socket(quote.getHost(), quote.getPort())) {
            ThreadReference thread = holdInController(target, request, quote);
            ObjectReference controller = thread.frame(0).thisObject();
            ObjectReference bean = (ObjectReference) controller.getValue(controller.referenceType().fieldByName("pricing"));
            System.out.println("ready");
            BufferedReader input = new BufferedReader(new InputStreamReader(System.in, StandardCharsets.UTF_8));
            for (String round; (round = input.readLine()) != null; ) {
                long began = System.nanoTime();
                if (!javac.getTask(null, files, null, OPTIONS, null, files.getJavaFileObjects(arguments[2])).call()) {
                    throw new IllegalStateException("The file does not compile");
                }
                target.redefineClasses(Map.of(pricing, Files.readAllBytes(output.resolve(PRICING.replace('.', '/') + ".class"))));
                Value result = call(thread, bean, "quote", target.mirrorOf("KETTLE"), target.mirrorOf(10));
                Value text = call(thread, (ObjectReference) result, "toString");
                System.out.println("round " + round + ": " + (System.nanoTime() - began) + " ns, " + text);
            }
        }
    }

    private static VirtualMachine attach(String port) throws Exception {
        AttachingConnector socket = Bootstrap.virtualMachineManager().attachingConnectors().stream()
                .filter(connector -> connector.name().equals("com.sun.jdi.SocketAttach"))
                .findFirst()
                .orElseThrow();
        Map<String, Connector.Argument> address = socket.defaultArguments();
        address.get("hostname").setValue("127.0.0.1");
        address.get("port").setValue(port);
        return socket.attach(address);
    }

    /** JDI calls methods only on a thread that an event has stopped. */
    private static ThreadReference holdInController(VirtualMachine target, Socket request, URI quote) throws Exception {
        ReferenceType controller = target.classesByName("dev.hotproof.shop.pricing.PricingController").get(0);
        BreakpointRequest stop = target.eventRequestManager().createBreakpointRequest(controller.methodsByName("quote").get(0).location());
        stop.setSuspendPolicy(EventRequest.SUSPEND_EVENT_THREAD);
        stop.enable();
        String head = "GET " + quote.getRawPath() + "?" + quote.getRawQuery() + " HTTP/1.0\r\n\r\n";
        request.getOutputStream().write(head.getBytes(StandardCharsets.US_ASCII));
        while (true) {
            for (Event event : target.eventQueue().remove()) {
                if (event instanceof BreakpointEvent hit) {
                    stop.disable();
                    return hit.thread();
                }
            }
        }
    }

    private static Value call(ThreadReference thread, ObjectReference receiver, String method, Value... values) throws Exception {
        return receiver.invokeMethod(thread, receiver.referenceType().methodsByName(method).get(0), List.of(values),
                ObjectReference.INVOKE_SINGLE_THREADED);
    }
}
