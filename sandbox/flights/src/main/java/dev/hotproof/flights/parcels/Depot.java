package dev.hotproof.flights.parcels;

import java.util.HashSet;
import java.util.Locale;
import java.util.Set;

/** Keeps track of parcels from their arrival until a van takes them. */
public final class Depot {
    private final Set<Parcel> shelf = new HashSet<>();

    public void receive(Parcel parcel) {
        shelf.add(parcel);
    }

    public void printLabels() {
        for (Parcel parcel : shelf) {
            parcel.relabel(parcel.postcode().toUpperCase(Locale.ROOT));
        }
    }

    public void dispatch(Parcel parcel) {
        shelf.remove(parcel);
    }

    public int waiting() {
        return shelf.size();
    }
}
