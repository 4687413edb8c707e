package dev.hotproof.flights.customs;

import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;

/** Works out the duty on a day's consignments. Those inside the union pay none. */
public final class Customs {
    public record Consignment(String country, int cents) {}

    private final Map<String, Integer> percents = new ConcurrentHashMap<>();

    public Customs(Supplier<Map<String, Integer>> tariffOffice) {
        Thread download = new Thread(() -> percents.putAll(tariffOffice.get()), "tariff-download");
        download.setDaemon(true);
        download.start();
    }

    public long totalDuty(List<Consignment> consignments) {
        return consignments.stream().mapToLong(this::duty).sum();
    }

    private long duty(Consignment consignment) {
        return consignment.cents() * percents.getOrDefault(consignment.country(), 0) / 100;
    }
}
