package dev.hotproof.agent.capture;

/** The records of one call, for its reply. */
public final class CallRecords {
    private static final int MOST_ENTRIES = 1000;
    private static final int MOST_WEIGHT = 2 << 20;

    final String invocationId;
    final Backlog logs = new Backlog(MOST_ENTRIES, MOST_WEIGHT);
    final Backlog sql = new Backlog(MOST_ENTRIES, MOST_WEIGHT);

    public CallRecords(String invocationId) {
        this.invocationId = invocationId;
    }
}
