package dev.hotproof.flights.meter;

import java.util.List;

/** Adds up a year of electricity from a meter's daily readings. */
public final class Statement {
    private Statement() {}

    public static int kilowattHours(List<Integer> readings) {
        int total = 0;
        for (int day = 1; day < readings.size(); day++) {
            int used = readings.get(day) - readings.get(day - 1);
            total += Math.abs(used);
        }
        return total;
    }
}
