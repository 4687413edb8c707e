package dev.hotproof.flights.thermostat;

/** The temperature that a room is heated to. */
public final class Setpoint {
    private int degrees;

    public Setpoint(int degrees) {
        this.degrees = degrees;
    }

    public int degrees() {
        return degrees;
    }

    public Setpoint plus(int change) {
        degrees += change;
        return this;
    }
}
