package dev.hotproof.flights.postage;

import static org.junit.jupiter.api.Assertions.assertEquals;

import org.junit.jupiter.api.Test;

class TariffTest {
    @Test
    void pricesAPacketToEurope() {
        assertEquals(680, new Tariff().price(Tariff.Zone.EUROPE, 1200), "cents");
    }
}
