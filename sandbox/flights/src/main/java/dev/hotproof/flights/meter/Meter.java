package dev.hotproof.flights.meter;

/** An electricity meter with a row of dials. */
public final class Meter {
    private final int[] dials = new int[5];

    public Meter(int reading) {
        consume(reading);
    }

    public void consume(int kilowattHours) {
        int carry = kilowattHours;
        for (int dial = dials.length - 1; dial >= 0; dial--) {
            carry += dials[dial];
            dials[dial] = carry % 10;
            carry /= 10;
        }
    }

    public int read() {
        int reading = 0;
        for (int digit : dials) {
            reading = reading * 10 + digit;
        }
        return reading;
    }
}
