package dev.hotproof.flights.library;

import java.util.HashSet;
import java.util.Set;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Consumer;

/** The titles that are lent out. */
public final class Loans {
    private final Lock lock = new ReentrantLock();
    private final Set<String> out = new HashSet<>();
    private final Consumer<String> journal;

    public Loans(Consumer<String> journal) {
        this.journal = journal;
    }

    public boolean isOut(String title) {
        lock.lock();
        try {
            return out.contains(title);
        } finally {
            lock.unlock();
        }
    }

    public boolean lend(String title, Catalogue catalogue) {
        lock.lock();
        try {
            journal.accept("lend " + title);
            return catalogue.has(title) && out.add(title);
        } finally {
            lock.unlock();
        }
    }
}
