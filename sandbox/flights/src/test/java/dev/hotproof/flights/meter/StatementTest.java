package dev.hotproof.flights.meter;

import static org.junit.jupiter.api.Assertions.assertEquals;

import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

class StatementTest {
    @Test
    void chargesForWhatWasUsed() {
        Meter meter = new Meter(97_450);
        List<Integer> readings = new ArrayList<>(List.of(meter.read()));
        for (int day = 1; day <= 365; day++) {
            meter.consume(12);
            readings.add(meter.read());
        }
        assertEquals(365 * 12, Statement.kilowattHours(readings), "kWh");
    }
}
