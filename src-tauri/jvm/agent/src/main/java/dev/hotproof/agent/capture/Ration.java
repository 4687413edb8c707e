package dev.hotproof.agent.capture;

/** Allows a burst, and then a steady rate. Threads may race on it, which only makes it a little generous. */
final class Ration {
    private final long nanosEach;
    private final long burstNanos;
    /** Up to when the time has been spent. */
    private volatile long spentUntil;

    Ration(int burst, int perSecond) {
        nanosEach = 1_000_000_000L / perSecond;
        burstNanos = burst * nanosEach;
        spentUntil = System.nanoTime() - burstNanos;
    }

    /** How many of those wanted are allowed now. */
    int take(int wanted) {
        long now = System.nanoTime();
        long saved = Math.min(now - spentUntil, burstNanos);
        int allowed = (int) Math.min(wanted, saved / nanosEach);
        if (allowed <= 0) {
            return 0;
        }
        spentUntil = now - saved + allowed * nanosEach;
        return allowed;
    }
}
