package dev.hotproof.flights.thermostat;

import java.util.List;
import java.util.function.Function;

/** Controls the heating of one room, and shows a few lines about it on a display. */
public final class Thermostat {
    private static final int CENTS_PER_DEGREE = 14;

    private final List<Function<Setpoint, String>> display =
            List.of(Thermostat::heading, Thermostat::dailyCost, Thermostat::savingTip);
    private final Setpoint target;

    public Thermostat(int degrees) {
        target = new Setpoint(degrees);
    }

    public List<String> show() {
        return display.stream().map(line -> line.apply(target)).toList();
    }

    public int target() {
        return target.degrees();
    }

    private static String heading(Setpoint setpoint) {
        return "Heating to " + setpoint.degrees();
    }

    private static String dailyCost(Setpoint setpoint) {
        return cost(setpoint) + " cents a day";
    }

    private static String savingTip(Setpoint setpoint) {
        return "Turn it down and save " + (cost(setpoint) - cost(setpoint.plus(-2))) + " cents";
    }

    private static int cost(Setpoint setpoint) {
        return setpoint.degrees() * CENTS_PER_DEGREE;
    }
}
