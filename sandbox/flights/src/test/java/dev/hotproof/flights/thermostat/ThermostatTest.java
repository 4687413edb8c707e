package dev.hotproof.flights.thermostat;

import static org.junit.jupiter.api.Assertions.assertEquals;

import org.junit.jupiter.api.Test;

class ThermostatTest {
    @Test
    void keepsTheTemperatureThatWasSet() {
        Thermostat thermostat = new Thermostat(21);
        assertEquals("Heating to 21", thermostat.show().get(0));
        assertEquals(21, thermostat.target(), "degrees");
    }
}
