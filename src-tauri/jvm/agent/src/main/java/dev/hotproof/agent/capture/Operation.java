package dev.hotproof.agent.capture;

import java.util.Arrays;
import java.util.List;

/** The JDBC methods that capture follows, by what they do. */
enum Operation {
    PREPARE, EXECUTE, EXECUTE_BATCH, COMMIT, ROLLBACK, SAVEPOINT, RELEASE,
    SET, SET_NULL, SET_OPAQUE, REGISTER_OUT,
    CLEAR_PARAMETERS, ADD_BATCH, CLEAR_BATCH, RESULT_SET, UPDATE_COUNT, NEXT, CLOSE,
    /** A method that some drivers answer with statements of their own. */
    QUIET;

    private static final List<String> SETTERS = Arrays.asList("Boolean", "Byte", "Short", "Int", "Long", "Float", "Double",
            "BigDecimal", "String", "NString", "Bytes", "Date", "Time", "Timestamp", "Object", "URL", "Array", "Ref", "RowId",
            "Blob", "Clob", "NClob", "SQLXML", "BinaryStream", "CharacterStream", "NCharacterStream");

    /** Whether it may become a record. */
    boolean isTimed() {
        return compareTo(RELEASE) <= 0;
    }

    boolean binds() {
        return compareTo(SET) >= 0 && compareTo(REGISTER_OUT) <= 0;
    }

    /** Null for any other method. */
    static Operation of(String name, String descriptor) {
        boolean bare = descriptor.startsWith("()");
        boolean takesSql = descriptor.startsWith("(Ljava/lang/String;");
        switch (name) {
            case "prepareStatement":
            case "prepareCall":
                return takesSql ? PREPARE : null;
            case "execute":
            case "executeQuery":
            case "executeUpdate":
            case "executeLargeUpdate":
                return bare || takesSql ? EXECUTE : null;
            case "addBatch":
                return bare || takesSql ? ADD_BATCH : null;
            case "rollback":
                return bare || descriptor.startsWith("(Ljava/sql/Savepoint;)") ? ROLLBACK : null;
            case "setSavepoint":
                return SAVEPOINT;
            case "releaseSavepoint":
                return RELEASE;
            case "registerOutParameter":
                return REGISTER_OUT;
            case "connect":
                return takesSql ? QUIET : null;
            case "isValid":
            case "setAutoCommit":
            case "setTransactionIsolation":
            case "getTransactionIsolation":
            case "getSchema":
            case "getCatalog":
            case "createArrayOf":
            case "getGeneratedKeys":
                return QUIET;
            default:
                return bare ? bare(name) : setter(name, descriptor);
        }
    }

    private static Operation bare(String name) {
        switch (name) {
            case "executeBatch":
            case "executeLargeBatch":
                return EXECUTE_BATCH;
            case "commit":
                return COMMIT;
            case "clearBatch":
                return CLEAR_BATCH;
            case "clearParameters":
                return CLEAR_PARAMETERS;
            case "getResultSet":
                return RESULT_SET;
            case "getUpdateCount":
            case "getLargeUpdateCount":
                return UPDATE_COUNT;
            case "next":
                return NEXT;
            case "close":
                return CLOSE;
            default:
                return null;
        }
    }

    private static Operation setter(String name, String descriptor) {
        String parameter = descriptor.startsWith("(I") ? "(I" : "(Ljava/lang/String;";
        if (!name.startsWith("set") || !descriptor.startsWith(parameter) || descriptor.startsWith(parameter + ")")) {
            return null;
        } else if (name.equals("setAsciiStream") || name.equals("setUnicodeStream")) {
            return SET_OPAQUE;
        }
        return name.equals("setNull") ? SET_NULL : SETTERS.contains(name.substring(3)) ? SET : null;
    }
}
