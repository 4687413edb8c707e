package dev.hotproof.agent.values;

import java.util.Arrays;
import java.util.Collection;
import java.util.Collections;
import java.util.List;

/** Why a JSON value cannot become the type that is wanted, and where inside the argument it sits. */
public final class Mismatch extends RuntimeException {
    private static final long serialVersionUID = 1;

    private final String[] options;
    private String path = "";

    public Mismatch(String reason) {
        this(reason, Collections.emptyList());
    }

    public Mismatch(String reason, Collection<String> options) {
        super(reason, null, false, false);
        this.options = options.toArray(new String[0]);
    }

    /** Such as {@code .lines[0].quantity}; empty for the argument itself. */
    public String path() {
        return path;
    }

    public List<String> options() {
        return Arrays.asList(options);
    }

    Mismatch under(String step) {
        path = step + path;
        return this;
    }
}
