package dev.hotproof.flights.dashboard;

import java.util.function.Consumer;

/** Shows one chart at a time. */
public final class Dashboard {
    private final Feed feed;
    private final Consumer<String> screen;
    private Chart shown;

    public Dashboard(Feed feed, Consumer<String> screen) {
        this.feed = feed;
        this.screen = screen;
    }

    public void switchTo(String title) {
        if (shown != null) {
            shown.close();
        }
        shown = new Chart(title, screen);
        shown.open(feed);
    }
}
