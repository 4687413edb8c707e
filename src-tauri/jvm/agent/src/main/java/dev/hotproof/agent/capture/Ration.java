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

    /** Whether one more is allowed now. */
    boolean take(long nowNanos) {
        long saved = Math.min(nowNanos - spentUntil, burstNanos);
        if (saved < nanosEach) {
            return false;
        }
        spentUntil = nowNanos - saved + nanosEach;
        return true;
    }
}
