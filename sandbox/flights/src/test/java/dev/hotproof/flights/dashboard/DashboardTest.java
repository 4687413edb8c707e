package dev.hotproof.flights.dashboard;

import static org.junit.jupiter.api.Assertions.assertEquals;

import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

class DashboardTest {
    @Test
    void drawsEachMeasurementOnce() {
        Feed feed = new Feed();
        List<String> drawn = new ArrayList<>();
        Dashboard dashboard = new Dashboard(feed, drawn::add);
        List.of("hour", "day", "week").forEach(dashboard::switchTo);
        feed.publish(42);
        assertEquals(1, drawn.size(), "redraws");
    }
}
