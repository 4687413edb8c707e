package bench;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.OutputStream;
import java.nio.charset.StandardCharsets;
import java.util.logging.Level;
import java.util.logging.Logger;
import java.util.logging.SimpleFormatter;
import java.util.logging.StreamHandler;

/** Logs as many records a second as the last line of its input said. */
public final class Chatty {
    private static final Logger LOG = Logger.getLogger(Chatty.class.getName());
    private static final long TICK_MILLIS = 5;

    private Chatty() {}

    public static void main(String[] args) throws IOException, InterruptedException {
        LOG.setUseParentHandlers(false);
        LOG.addHandler(new StreamHandler(OutputStream.nullOutputStream(), new SimpleFormatter()));
        BufferedReader input = new BufferedReader(new InputStreamReader(System.in, StandardCharsets.UTF_8));
        System.out.println("ready");
        long number = 0;
        double due = 0;
        int rate = 0;
        for (long last = System.nanoTime(); ; Thread.sleep(TICK_MILLIS)) {
            if (input.ready()) {
                rate = Integer.parseInt(input.readLine());
            }
            long now = System.nanoTime();
            due += (now - last) / 1e9 * rate;
            last = now;
            while (number < due) {
                log(++number);
            }
        }
    }

    private static void log(long number) {
        String message = "Order " + number + " of customer " + number % 977 + " was priced, reserved and queued for dispatch";
        if (number % 500 == 0) {
            LOG.log(Level.WARNING, message, new IllegalStateException("The warehouse is slow"));
        } else {
            LOG.info(message);
        }
    }
}
