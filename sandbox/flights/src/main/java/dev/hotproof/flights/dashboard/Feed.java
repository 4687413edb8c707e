package dev.hotproof.flights.dashboard;

import java.util.ArrayList;
import java.util.List;
import java.util.function.IntConsumer;

/** Passes each measurement on to its subscribers. */
public final class Feed {
    private final List<IntConsumer> subscribers = new ArrayList<>();

    public void subscribe(IntConsumer subscriber) {
        subscribers.add(subscriber);
    }

    public void unsubscribe(IntConsumer subscriber) {
        subscribers.remove(subscriber);
    }

    public void publish(int measurement) {
        subscribers.forEach(subscriber -> subscriber.accept(measurement));
    }
}
