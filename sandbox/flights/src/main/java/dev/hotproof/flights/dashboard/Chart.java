package dev.hotproof.flights.dashboard;

import java.util.function.Consumer;

/** Draws the measurements of a feed for as long as it is open. */
public final class Chart {
    private final String title;
    private final Consumer<String> screen;
    private Feed feed;

    public Chart(String title, Consumer<String> screen) {
        this.title = title;
        this.screen = screen;
    }

    public void open(Feed source) {
        feed = source;
        feed.subscribe(this::draw);
    }

    public void close() {
        feed.unsubscribe(this::draw);
        feed = null;
    }

    private void draw(int measurement) {
        screen.accept(title + ": " + measurement);
    }
}
