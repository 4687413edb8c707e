package dev.hotproof.boot;

import java.util.IdentityHashMap;
import java.util.Map;

/**
 * Who submitted the tasks that wait in one thread pool, as one call sees it. A Runnable can be submitted many times by
 * many callers, and its runs cannot be told apart, so a run is the call's only while nobody else has it waiting.
 */
final class PoolLedger {
    private static final int MOST_TASKS = 200_000;

    private static final class Waiting {
        int ours;
        int theirs;
    }

    private final Map<Object, Waiting> tasks = new IdentityHashMap<>();
    private boolean overflowed;

    PoolLedger(Object[] alreadyQueued) {
        for (Object task : alreadyQueued) {
            submitted(task, false);
        }
    }

    synchronized void submitted(Object task, boolean ours) {
        overflowed |= tasks.size() >= MOST_TASKS;
        if (overflowed) {
            tasks.clear();
            return;
        }
        Waiting waiting = tasks.get(task);
        if (waiting == null) {
            waiting = new Waiting();
            tasks.put(task, waiting);
        }
        if (ours) {
            waiting.ours++;
        } else {
            waiting.theirs++;
        }
    }

    /** Notes that the task starts, and says whether this run is surely the call's. */
    synchronized boolean claim(Object task) {
        Waiting waiting = tasks.get(task);
        if (waiting == null) {
            return false;
        }
        boolean ours = waiting.theirs == 0;
        if (ours) {
            waiting.ours--;
        } else {
            waiting.theirs += waiting.ours - 1;
            waiting.ours = 0;
        }
        if (waiting.ours + waiting.theirs == 0) {
            tasks.remove(task);
        }
        return ours;
    }
}
