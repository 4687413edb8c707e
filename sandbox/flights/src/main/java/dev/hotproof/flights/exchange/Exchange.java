package dev.hotproof.flights.exchange;

import java.util.HashMap;
import java.util.Map;

/** Changes money between currencies, at rates that it works out once. */
public final class Exchange {
    private final Map<String, Double> worthInEuros;
    private final Map<Integer, Double> rates = new HashMap<>();

    public Exchange(Map<String, Double> worthInEuros) {
        this.worthInEuros = Map.copyOf(worthInEuros);
    }

    public long change(long cents, String from, String to) {
        return Math.round(cents * rate(from, to));
    }

    private double rate(String from, String to) {
        int pair = pair(from, to);
        if (!rates.containsKey(pair)) {
            rates.put(pair, worthInEuros.get(from) / worthInEuros.get(to));
        }
        return rates.get(pair);
    }

    private static int pair(String from, String to) {
        return 31 * (from.hashCode() + to.hashCode());
    }
}
