package dev.hotproof.boot;

import java.util.Random;
import java.util.UUID;

/** Lets the debugger check that it and the agent channel lead to the same JVM. */
public final class Identity {
    public static final String INSTANCE_ID = new UUID(new Random().nextLong(), new Random().nextLong()).toString();

    private Identity() {}
}
