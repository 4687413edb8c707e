package dev.hotproof.agent.capture;

/** One execution: its text, with the values that were bound at the time. */
final class Command {
    enum Kind { PLAIN, PREPARED, CALLABLE, COMMIT, ROLLBACK }

    final Kind kind;
    /** Null for a statement that was prepared before capture began. */
    String template;
    /** From parameter 1, as {@link Literals#snapshot} gives them. Null stands for one that was not seen. */
    Object[] values;
    /** PostgreSQL's driver runs a JDBC call as a procedure or as a function, depending on a setting. */
    boolean isProcedure;

    Command(Kind kind, String template, Object[] values) {
        this.kind = kind;
        this.template = template;
        this.values = values;
    }

    Object value(int parameter) {
        return parameter >= 1 && parameter <= values.length ? values[parameter - 1] : null;
    }
}
