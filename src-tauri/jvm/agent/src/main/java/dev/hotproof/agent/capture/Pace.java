package dev.hotproof.agent.capture;

import java.util.List;

/**
 * Takes from a backlog what is sent on unasked: a burst, and then a steady rate.
 *
 * <p>A program that floods the backlog until it overflows loses records in any case, and can least spare the time. While
 * that lasts it gets a tenth of the rate, and only the newest records are kept, since each collection copies them all.
 */
final class Pace {
    private static final int FLOOD_PER_SECOND = 3_000;
    private static final double FLOOD_SHARE = 0.1;
    private static final int KEPT_IN_FLOOD = 2_000;
    private static final double FLOOD_LASTS_SECONDS = 1;
    /** Time in which the whole JVM stood still earns nothing. */
    private static final double LONGEST_STEP_SECONDS = 0.25;

    private final Backlog backlog;
    private final int burst;
    private final int perSecond;
    private double credit;
    private double floodSecondsLeft;
    private long lastAt = System.nanoTime();
    private int lastLeft;

    Pace(Backlog backlog, int burst, int perSecond) {
        this.backlog = backlog;
        this.burst = burst;
        this.perSecond = perSecond;
        credit = burst;
    }

    boolean isFlooded() {
        return floodSecondsLeft > 0;
    }

    /** Call before the count of the dropped is taken. */
    List<Entry> takeDue() {
        long now = System.nanoTime();
        double seconds = Math.min((now - lastAt) / 1e9, LONGEST_STEP_SECONDS);
        long dropped = backlog.dropped();
        boolean isFast = backlog.size() - lastLeft + dropped > seconds * FLOOD_PER_SECOND;
        boolean floods = isFast && (isFlooded() || dropped > 0 && credit < 1);
        floodSecondsLeft = floods ? FLOOD_LASTS_SECONDS : floodSecondsLeft - seconds;
        if (floods) {
            backlog.keepNewest(KEPT_IN_FLOOD);
        }
        credit = Math.min(burst, credit + seconds * perSecond * (isFlooded() ? FLOOD_SHARE : 1));
        List<Entry> due = backlog.take((int) Math.min(backlog.size(), credit));
        credit -= due.size();
        lastLeft = backlog.size();
        lastAt = now;
        return due;
    }
}
