package bench;

/** An object of primitives. */
public final class Parcel {
    public final int grams;
    public final boolean fragile;

    Parcel(int grams) {
        this.grams = grams;
        this.fragile = grams % 2 == 0;
    }

    public int postage() {
        return 100 + grams / 10;
    }
}
