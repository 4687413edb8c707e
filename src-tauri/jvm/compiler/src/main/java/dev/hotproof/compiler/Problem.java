package dev.hotproof.compiler;

/** An error, at a line and column that count from 1. */
final class Problem {
    static final int NO_SOURCE = -1;

    final int source;
    final int line;
    final int column;
    final String message;

    Problem(int source, int line, int column, String message) {
        this.source = source;
        this.line = line;
        this.column = column;
        this.message = message;
    }

    static Problem general(String message) {
        return new Problem(NO_SOURCE, 0, 0, message);
    }
}
