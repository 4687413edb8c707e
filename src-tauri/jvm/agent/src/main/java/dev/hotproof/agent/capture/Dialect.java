package dev.hotproof.agent.capture;

import dev.hotproof.agent.jvm.Reflect;
import java.lang.reflect.Field;
import java.util.HashSet;
import java.util.Locale;
import java.util.Set;
import java.util.regex.Pattern;

/** What differs between databases and their drivers. Any other driver is captured too, with standard literals. */
enum Dialect {
    H2("org.h2.", "command.sql"),
    POSTGRESQL("org.postgresql.", "preparedQuery.key", "preparedQuery.key.sql"),
    MYSQL("com.mysql.", "query.originalSql", "originalSql"),
    MARIADB("org.mariadb.", "sql"),
    SQLITE("org.sqlite.", "sql"),
    HSQLDB("org.hsqldb.", "sql"),
    DERBY("org.apache.derby.", "SQLText"),
    SQLSERVER("com.microsoft.sqlserver.", "userSQL"),
    ORACLE("oracle.jdbc.", "sqlObject.originalSql", "preparedStatement.sqlObject.originalSql"),
    DB2("com.ibm.db2."),
    UNKNOWN(" ");

    private static final int MOST_BOUND_ROWS = 10_000;
    private static final Pattern STATEMENT = Pattern.compile("(?i)\\s*(select|insert|update|delete|merge|with|call)\\s");

    private final String driverPackage;
    /** Chains of fields that lead from a prepared statement to its text. */
    private final String[] templatePaths;

    Dialect(String driverPackage, String... templatePaths) {
        this.driverPackage = driverPackage;
        this.templatePaths = templatePaths;
    }

    /** UNKNOWN for a class of no known driver, such as a pool's wrapper. */
    static Dialect of(String className) {
        for (Dialect dialect : values()) {
            if (className.startsWith(dialect.driverPackage)) {
                return dialect;
            }
        }
        return UNKNOWN;
    }

    String dbType() {
        return name().toLowerCase(Locale.ROOT);
    }

    boolean isMysql() {
        return this == MYSQL || this == MARIADB;
    }

    /** Whether it has literals such as {@code DATE '2024-01-31'}. */
    boolean typesDates() {
        return this != SQLITE && this != SQLSERVER && this != DERBY;
    }

    /** The text of a statement that was prepared before capture began, or null. */
    String recoverTemplate(Object statement) {
        for (String path : templatePaths) {
            Object value = read(statement, path);
            if (value instanceof String) {
                return (String) value;
            }
        }
        Set<String> texts = new HashSet<>();
        for (Field field : Reflect.instanceFields(statement.getClass())) {
            Object value = field.getType() == String.class ? read(statement, field.getName()) : null;
            if (value != null && STATEMENT.matcher((String) value).lookingAt()) {
                texts.add((String) value);
            }
        }
        return texts.size() == 1 ? texts.iterator().next() : null;
    }

    /**
     * The values of each row as the driver will send them, or null. SQLite has no type for dates, so its driver turns
     * them into numbers or text, as its settings say.
     */
    Object[][] boundValues(Object statement, boolean isBatch) {
        Object all = this == SQLITE ? read(statement, "batch") : null;
        Object width = all instanceof Object[] ? read(statement, "paramCount") : null;
        Object count = width == null ? null : isBatch ? read(statement, "batchQueryCount") : Integer.valueOf(1);
        if (!(width instanceof Integer && count instanceof Integer) || (Integer) width * (long) (Integer) count > ((Object[]) all).length) {
            return null;
        }
        Object[][] rows = new Object[Math.min((Integer) count, MOST_BOUND_ROWS)][(Integer) width];
        for (int row = 0; row < rows.length; row++) {
            for (int i = 0; i < rows[row].length; i++) {
                rows[row][i] = Literals.snapshot(((Object[]) all)[row * rows[row].length + i], null);
            }
        }
        return rows;
    }

    boolean callsProcedure(Object statement) {
        Object query = this == POSTGRESQL ? read(statement, "preparedQuery.query") : null;
        try {
            return query != null && String.valueOf(Reflect.call(query, "getNativeSql")).trim().regionMatches(true, 0, "call", 0, 4);
        } catch (ReflectiveOperationException otherVersion) {
            return false;
        }
    }

    /** Null when this version of the driver has no such chain of fields. */
    private static Object read(Object statement, String path) {
        try {
            Object value = statement;
            for (String field : path.split("\\.")) {
                value = value == null ? null : Reflect.field(value, field);
            }
            return value;
        } catch (ReflectiveOperationException | RuntimeException otherVersion) {
            return null;
        }
    }
}
