package dev.hotproof.flights.parcels;

import static org.junit.jupiter.api.Assertions.assertEquals;

import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class DepotTest {
    private static final List<String> POSTCODES = List.of(
            "LS1 4AP", "M2 5DB", "EH8 9YL", "CF10 1EP", "BS1 5TR", "G2 1DU", "NE1 7Ru", "B3 3DH", "L3 1BW", "S1 2HH");

    @Test
    void theShelfIsEmptyOnceEveryParcelHasLeft() {
        List<Parcel> parcels = IntStream.range(0, POSTCODES.size())
                .mapToObj(index -> new Parcel(index + 1, POSTCODES.get(index)))
                .toList();
        Depot depot = new Depot();
        parcels.forEach(depot::receive);
        depot.printLabels();
        parcels.forEach(depot::dispatch);
        assertEquals(0, depot.waiting(), "parcels on the shelf");
    }
}
