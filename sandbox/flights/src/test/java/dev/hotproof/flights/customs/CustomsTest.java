package dev.hotproof.flights.customs;

import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.hotproof.flights.customs.Customs.Consignment;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;

class CustomsTest {
    /** The tariff office takes three seconds to answer. */
    private static Map<String, Integer> tariff() {
        return new CompletableFuture<Map<String, Integer>>()
                .completeOnTimeout(Map.of("NO", 25), 3, TimeUnit.SECONDS)
                .join();
    }

    @Test
    void aConsignmentToNorwayPaysDuty() {
        List<Consignment> day = new ArrayList<>(Collections.nCopies(300_000, new Consignment("DE", 900)));
        day.add(new Consignment("NO", 4000));
        assertEquals(1000, new Customs(CustomsTest::tariff).totalDuty(day), "cents of duty");
    }
}
