package dev.hotproof.flights.tickets;

import java.util.function.Consumer;

/** Sells the numbered seats of one show, at any number of counters. */
public final class BoxOffice {
    public record Ticket(String customer, int seat) {}

    private final Consumer<String> payments;
    private int nextSeat = 1;

    public BoxOffice(Consumer<String> payments) {
        this.payments = payments;
    }

    public Ticket sell(String customer) {
        int seat = freeSeat();
        payments.accept(customer);
        take(seat);
        return new Ticket(customer, seat);
    }

    private synchronized int freeSeat() {
        return nextSeat;
    }

    private synchronized void take(int seat) {
        nextSeat = seat + 1;
    }
}
