package dev.hotproof.agent.capture;

import dev.hotproof.agent.jvm.Reflect;
import java.util.Locale;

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

    private final String driverPackage;
    /** Chains of fields that lead from a prepared statement to its text. */
    private final String[] templatePaths;

    Dialect(String driverPackage, String... templatePaths) {
        this.driverPackage = driverPackage;
        this.templatePaths = templatePaths;
    }

    /** Null for a class of no known driver, such as a pool's wrapper. */
    static Dialect of(String className) {
        for (Dialect dialect : values()) {
            if (className.startsWith(dialect.driverPackage)) {
                return dialect;
            }
        }
        return null;
    }

    String dbType() {
        return name().toLowerCase(Locale.ROOT);
    }

    boolean isMysql() {
        return this == MYSQL || this == MARIADB;
    }

    /** The text of a statement that was prepared before capture began, or null. */
    String recoverTemplate(Object statement) {
        for (String path : templatePaths) {
            try {
                Object value = statement;
                for (String field : path.split("\\.")) {
                    value = value == null ? null : Reflect.field(value, field);
                }
                if (value instanceof String) {
                    return (String) value;
                }
            } catch (ReflectiveOperationException otherVersion) {
                // The next path may fit this version of the driver.
            }
        }
        return null;
    }
}
