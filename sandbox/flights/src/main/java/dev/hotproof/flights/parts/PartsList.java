package dev.hotproof.flights.parts;

import java.util.Arrays;
import java.util.List;

/** A supplier's list of parts, with a line of name, stock and material for each. */
public final class PartsList {
    private record Part(String name, int stock, String material) {
        static Part parse(String line) {
            String[] cells = line.split(",");
            return new Part(cells[0], Integer.parseInt(cells[1]), cells[2]);
        }
    }

    private final List<Part> parts;

    public PartsList(String csv) {
        parts = Arrays.stream(csv.split("\n")).map(Part::parse).toList();
    }

    public List<String> inStock(String wanted) {
        return parts.stream().filter(p -> p.stock > 0).filter(p -> p.material.equals(wanted)).map(p -> p.name).toList();
    }
}
