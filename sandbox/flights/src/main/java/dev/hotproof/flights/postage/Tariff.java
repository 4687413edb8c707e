package dev.hotproof.flights.postage;

/** The price of a packet in cents: a fee for its zone, and a charge for each 500 g or part of it. */
public final class Tariff {
    public enum Zone { HOME, EUROPE, WORLD }

    private static final int GRAMS_PER_BAND = 500;

    public int price(Zone zone, int grams) {
        return fee(zone) + bands(grams) * perBand(zone);
    }

    private int fee(Zone zone) {
        return 200 + 150 * zone.ordinal();
    }

    private int bands(int grams) {
        return (int) Math.ceil(grams / GRAMS_PER_BAND);
    }

    private int perBand(Zone zone) {
        return zone == Zone.HOME ? 60 : 110;
    }
}
