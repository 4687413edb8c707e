package dev.hotproof.boot;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertNull;

import dev.hotproof.agent.capture.CallRecords;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class RequestsTest implements Requests.Listener {
    private final Object place = new Object();
    private final Object key = new Object();
    private final List<String> closed = new ArrayList<>();

    @BeforeEach
    void receive() {
        Requests.listener = this;
        Requests.receive(0, place, key);
    }

    @AfterEach
    void stopListening() {
        Requests.listener = null;
    }

    @Test
    void aRequestEndsThoughAFrameInsideItWasPoppedAndHadNoExit() {
        Requests.serve(new Object(), key);
        Requests.close(key);
        assertEquals(List.of(), closed);

        Requests.leave(place);
        assertEquals(List.of("the request"), closed);
        assertNull(Calls.local().scope);
        assertFalse(Calls.anyRunning());
    }

    @Test
    void anExitWithNoEntryEndsNothing() {
        Requests.close(key);
        Requests.leave(new Object());
        assertEquals("the request", Calls.currentId());

        Requests.leave(place);
        assertEquals(List.of("the request"), closed);
    }

    @Override
    public Call open(int server, Object head) {
        return Calls.begin(new CallRecords("the request"));
    }

    @Override
    public void keep(Call call) {}

    @Override
    public boolean keepsAny() {
        return true;
    }

    @Override
    public void close(Call call) {
        closed.add(call.attachment.invocationId());
        Calls.end(call);
    }
}
