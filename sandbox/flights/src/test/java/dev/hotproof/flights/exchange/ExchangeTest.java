package dev.hotproof.flights.exchange;

import static org.junit.jupiter.api.Assertions.assertEquals;

import java.util.Map;
import org.junit.jupiter.api.Test;

class ExchangeTest {
    @Test
    void changingBackGivesTheSameAmount() {
        Exchange exchange = new Exchange(Map.of("EUR", 1.0, "GBP", 1.25, "PLN", 0.25));
        long zloty = exchange.change(10_000, "EUR", "PLN");
        assertEquals(10_000, exchange.change(zloty, "PLN", "EUR"), "cents");
    }
}
