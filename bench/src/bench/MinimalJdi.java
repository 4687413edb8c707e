package bench;

import com.sun.jdi.Bootstrap;
import com.sun.jdi.IntegerValue;
import com.sun.jdi.LocalVariable;
import com.sun.jdi.Location;
import com.sun.jdi.VirtualMachine;
import com.sun.jdi.connect.AttachingConnector;
import com.sun.jdi.connect.Connector;
import com.sun.jdi.event.BreakpointEvent;
import com.sun.jdi.event.Event;
import com.sun.jdi.event.EventSet;
import com.sun.jdi.request.BreakpointRequest;
import com.sun.jdi.request.EventRequest;
import java.util.Map;

/** The least that a JDI debugger can do for a false condition: read the local, and resume. Takes a port and a line. */
public final class MinimalJdi {
    private MinimalJdi() {}

    public static void main(String[] arguments) throws Exception {
        AttachingConnector socket = Bootstrap.virtualMachineManager().attachingConnectors().stream()
                .filter(connector -> connector.name().equals("com.sun.jdi.SocketAttach"))
                .findFirst()
                .orElseThrow();
        Map<String, Connector.Argument> address = socket.defaultArguments();
        address.get("hostname").setValue("127.0.0.1");
        address.get("port").setValue(arguments[0]);
        VirtualMachine target = socket.attach(address);

        Location line = target.classesByName("bench.Hot").get(0).locationsOfLine(Integer.parseInt(arguments[1])).get(0);
        LocalVariable value = line.method().variablesByName("value").get(0);
        BreakpointRequest request = target.eventRequestManager().createBreakpointRequest(line);
        request.setSuspendPolicy(EventRequest.SUSPEND_EVENT_THREAD);
        request.enable();
        System.out.println("ready");
        while (true) {
            EventSet events = target.eventQueue().remove();
            for (Event event : events) {
                if (event instanceof BreakpointEvent hit
                        && ((IntegerValue) hit.thread().frame(0).getValue(value)).value() == -1) {
                    return;
                }
            }
            events.resume();
        }
    }
}
