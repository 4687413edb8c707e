package dev.hotproof.flights.billing;

import java.math.BigDecimal;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;

/** Writes this month's invoice for each contract, in the background. */
public final class BillingRun {
    public record Contract(String id, BigDecimal price, int instalments) {}

    public record Invoice(String contractId, BigDecimal amount) {}

    private final List<Invoice> invoices = new CopyOnWriteArrayList<>();

    public List<Invoice> bill(List<Contract> contracts) {
        ExecutorService worker = Executors.newSingleThreadExecutor(task -> new Thread(task, "billing"));
        for (Contract contract : contracts) {
            worker.submit(() -> invoices.add(invoice(contract)));
        }
        CompletableFuture.runAsync(worker::shutdown, worker).join();
        return List.copyOf(invoices);
    }

    private static Invoice invoice(Contract contract) {
        BigDecimal amount = contract.price().divide(BigDecimal.valueOf(contract.instalments()));
        return new Invoice(contract.id(), amount);
    }
}
