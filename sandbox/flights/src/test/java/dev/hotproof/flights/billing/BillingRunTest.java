package dev.hotproof.flights.billing;

import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.hotproof.flights.billing.BillingRun.Contract;
import java.math.BigDecimal;
import java.util.List;
import org.junit.jupiter.api.Test;

class BillingRunTest {
    @Test
    void everyContractGetsAnInvoice() {
        List<Contract> contracts = List.of(
                new Contract("C-1", new BigDecimal("480.00"), 12),
                new Contract("C-2", new BigDecimal("99.00"), 3),
                new Contract("C-3", new BigDecimal("250.00"), 6),
                new Contract("C-4", new BigDecimal("75.00"), 4));
        assertEquals(4, new BillingRun().bill(contracts).size(), "invoices");
    }
}
