package dev.hotproof.agent.bytes;

import dev.hotproof.agent.jvm.WeakIdentityMap;
import dev.hotproof.boot.Counters;

/** Some loaders, such as OSGi's, ask the bootstrap loader for the JDK's packages only. */
public final class Visibility {
    private static final WeakIdentityMap<Boolean> KNOWN = new WeakIdentityMap<>();

    private Visibility() {}

    public static boolean seesHooks(ClassLoader loader) {
        if (loader == null) {
            return true;
        }
        Boolean known = KNOWN.get(loader);
        return known != null ? known : KNOWN.putIfAbsent(loader, tryLoading(loader));
    }

    private static boolean tryLoading(ClassLoader loader) {
        try {
            return Class.forName(Counters.class.getName(), false, loader) == Counters.class;
        } catch (ClassNotFoundException | LinkageError | RuntimeException hidden) {
            return false;
        }
    }
}
