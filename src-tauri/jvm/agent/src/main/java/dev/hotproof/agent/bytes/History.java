package dev.hotproof.agent.bytes;

import dev.hotproof.agent.jvm.Internals;

/**
 * What one swapped copy of a class was last given, by us or by a third party. A transformer sees a redefinition begin
 * but not whether it succeeds, so that is settled when the class next passes through: the JVM lets one redefinition or
 * retransformation of a class run at a time.
 */
final class History {
    /** What the class would have loaded with, when a swap gave it other bytes. */
    final byte[] displaced;

    private Version current;
    private Version proposed;
    private int redefinitionsBefore;

    History(Version loadedWith, byte[] displaced) {
        this.current = loadedWith;
        this.displaced = displaced;
    }

    synchronized void propose(Class<?> type, Version version) {
        settle(type);
        proposed = version;
        redefinitionsBefore = Internals.redefinitions(type);
    }

    synchronized void withdraw(Version version) {
        if (proposed == version) {
            proposed = null;
        }
    }

    /** Call from a transformer only. Null while the class has its original code. */
    synchronized Version settle(Class<?> type) {
        if (proposed != null && (redefinitionsBefore < 0 || Internals.redefinitions(type) > redefinitionsBefore)) {
            current = proposed;
        }
        proposed = null;
        return current;
    }

    synchronized Version current() {
        return current;
    }

    synchronized boolean has(Version version) {
        return version == (proposed == null ? current : proposed);
    }
}
