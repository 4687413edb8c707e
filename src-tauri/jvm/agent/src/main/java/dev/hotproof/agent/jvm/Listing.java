package dev.hotproof.agent.jvm;

import java.lang.ref.WeakReference;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Predicate;

/**
 * The loaded classes at one moment. Listing those of a large program takes milliseconds, and one proof asks a dozen times,
 * so a listing is used again while no class has begun to load.
 */
public final class Listing {
    /** A class is in no listing while it loads. One that began this long before is taken to be done. */
    private static final long LOADING_NANOS = 1_000_000_000;
    /** Bounds the harm of a class that a debugger held for longer than that. */
    private static final long LIFETIME_NANOS = 2_000_000_000;

    private static final AtomicLong LAST_LOAD = new AtomicLong(System.nanoTime());
    private static volatile boolean seesLoads;
    private static volatile WeakReference<Listing> last = new WeakReference<>(null);

    private final long takenAt = System.nanoTime();
    private final List<Class<?>> classes = new ArrayList<>();
    private final List<Class<?>> restarters = new ArrayList<>();
    private Map<String, List<Class<?>>> byName;

    private Listing() {
        for (Class<?> type : Internals.loadedClasses()) {
            if (!(type.getClassLoader() instanceof LoadedClasses.Scratch)) {
                classes.add(type);
                if (Restarts.isRestarter(type)) {
                    restarters.add(type);
                }
            }
        }
    }

    /** A transformer calls this for every class that begins to load. The JVM shows it no lambda's class. */
    public static void noteLoad() {
        long now = System.nanoTime();
        long before;
        do {
            before = LAST_LOAD.get();
        } while (now - before > 0 && !LAST_LOAD.compareAndSet(before, now));
        seesLoads = true;
    }

    /** Makes the next listing a new one. */
    public static void forget() {
        last = new WeakReference<>(null);
    }

    static Listing fresh() {
        Listing listing = new Listing();
        last = new WeakReference<>(listing);
        return listing.followRestarts();
    }

    /** It may lack the newest classes of lambdas. */
    public static Listing recent() {
        Listing listing = last.get();
        boolean holds = listing != null && seesLoads && listing.takenAt - LAST_LOAD.get() > LOADING_NANOS
                && System.nanoTime() - listing.takenAt < LIFETIME_NANOS;
        return holds ? listing.followRestarts() : fresh();
    }

    private Listing followRestarts() {
        Restarts.follow(restarters);
        return this;
    }

    /** Leaves out those of a loader that a restart has replaced. */
    List<Class<?>> where(Predicate<Class<?>> wanted) {
        return live(classes, wanted);
    }

    /** For a caller that asks for many names in turn. */
    public synchronized List<Class<?>> copies(String name) {
        if (byName == null) {
            byName = new HashMap<>(2 * classes.size());
            classes.forEach(type -> byName.computeIfAbsent(type.getName(), absent -> new ArrayList<>(1)).add(type));
        }
        return live(byName.getOrDefault(name, Collections.emptyList()), type -> true);
    }

    private static List<Class<?>> live(List<Class<?>> candidates, Predicate<Class<?>> wanted) {
        List<Class<?>> found = new ArrayList<>();
        for (Class<?> type : candidates) {
            if (wanted.test(type) && !Restarts.isReplaced(type.getClassLoader())) {
                found.add(type);
            }
        }
        return found;
    }
}
