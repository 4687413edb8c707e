package dev.hotproof.compiler.snippet;

import java.util.Set;
import java.util.TreeSet;

/** Why a text cannot be compiled. */
public final class Rejection extends RuntimeException {
    private static final long serialVersionUID = 1;

    /** An index into the text. */
    public final int at;
    /** The name that means nothing, if that is the reason. */
    public String unknown = "";
    /** The names that mean something in its place. */
    public final transient Set<String> known = new TreeSet<>();

    Rejection(int at, String message) {
        super(message);
        this.at = at;
    }
}
