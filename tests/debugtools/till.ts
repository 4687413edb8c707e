// The program in which the DebugTools agent was recorded. It finishes starting when it is sent a line.

export const TILL_FILE = "src/till/Till.java";

export const TILL = `package till;

import java.util.List;
import org.springframework.boot.SpringApplication;
import org.springframework.boot.autoconfigure.SpringBootApplication;
import org.springframework.web.context.request.RequestContextHolder;
import org.springframework.web.context.request.ServletRequestAttributes;
import reactor.core.publisher.Flux;

@SpringBootApplication
public class Till {
    public enum Size { SMALL, LARGE }

    public static class Receipt {
        public String item;
        public int cents;
        public List<String> notes = List.of("paid");

        public String toString() { return item + " for " + cents; }
    }

    public Till() throws java.io.IOException {
        System.out.println("opening");
        System.in.read();
    }

    public static void main(String[] args) throws InterruptedException {
        SpringApplication.run(Till.class, args);
        System.out.println("open");
        Thread.currentThread().join();
    }

    public int change(int paid, int price) { return paid - price; }
    public String read(Receipt receipt, Size size) { return size + " " + receipt; }
    public void close() {}
    public String nothing() { return null; }
    public int refund() { throw new IllegalStateException("no refunds"); }
    public Flux<String> queue() { return Flux.just("ann", "bo"); }

    public Receipt receipt(String item, int cents) {
        Receipt receipt = new Receipt();
        receipt.item = item;
        receipt.cents = cents;
        return receipt;
    }

    public String cashier() {
        return ((ServletRequestAttributes) RequestContextHolder.currentRequestAttributes()).getRequest().getHeader("X-User");
    }
}
`;
