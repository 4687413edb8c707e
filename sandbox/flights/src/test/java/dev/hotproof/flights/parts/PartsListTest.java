package dev.hotproof.flights.parts;

import static org.junit.jupiter.api.Assertions.assertEquals;

import java.io.ByteArrayOutputStream;
import java.nio.charset.StandardCharsets;
import java.util.List;
import org.junit.jupiter.api.Test;

class PartsListTest {
    @Test
    void findsThePartsOfOneMaterialThatAreInStock() {
        PartsList list = new PartsList(download("rivet,0,steel", "bolt,40,steel", "washer,75,brass", "nut,12,steel"));
        assertEquals(List.of("bolt", "nut"), list.inStock("steel"), "steel parts");
    }

    /** The rows as the supplier's server sends them. */
    private static String download(String... rows) {
        ByteArrayOutputStream body = new ByteArrayOutputStream();
        for (String row : rows) {
            body.writeBytes(row.getBytes(StandardCharsets.US_ASCII));
            body.writeBytes(new byte[] {13, 10});
        }
        return body.toString(StandardCharsets.US_ASCII).strip();
    }
}
