package dev.hotproof.flights.parcels;

import java.util.Objects;

/** A parcel, as its label describes it. */
public final class Parcel {
    private final int number;
    private String postcode;

    public Parcel(int number, String postcode) {
        this.number = number;
        this.postcode = postcode;
    }

    public String postcode() {
        return postcode;
    }

    public void relabel(String printed) {
        postcode = printed;
    }

    @Override
    public boolean equals(Object other) {
        return other instanceof Parcel parcel && number == parcel.number && postcode.equals(parcel.postcode);
    }

    @Override
    public int hashCode() {
        return Objects.hash(number, postcode);
    }
}
