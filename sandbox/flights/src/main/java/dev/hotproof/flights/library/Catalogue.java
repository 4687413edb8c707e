package dev.hotproof.flights.library;

import java.util.HashSet;
import java.util.Set;
import java.util.function.Consumer;

/** The titles that a library owns. */
public final class Catalogue {
    private final Set<String> titles = new HashSet<>();
    private final Consumer<String> journal;

    public Catalogue(Set<String> titles, Consumer<String> journal) {
        this.titles.addAll(titles);
        this.journal = journal;
    }

    public synchronized boolean has(String title) {
        return titles.contains(title);
    }

    public synchronized void withdraw(String title, Loans loans) {
        journal.accept("withdraw " + title);
        if (!loans.isOut(title)) {
            titles.remove(title);
        }
    }
}
