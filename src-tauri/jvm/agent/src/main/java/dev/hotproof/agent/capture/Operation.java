package dev.hotproof.agent.capture;

import java.util.Arrays;
import java.util.List;

/** The JDBC methods that capture follows, by what they do. */
enum Operation {
    PREPARE, SET, SET_NULL, CLEAR_PARAMETERS, ADD_BATCH, CLEAR_BATCH, EXECUTE, EXECUTE_BATCH, RESULT_SET, UPDATE_COUNT, NEXT, CLOSE;

    private static final List<String> SETTERS = Arrays.asList("Boolean", "Byte", "Short", "Int", "Long", "Float", "Double",
            "BigDecimal", "String", "NString", "Bytes", "Date", "Time", "Timestamp", "Object", "URL", "Array", "Ref", "RowId",
            "Blob", "Clob", "NClob", "SQLXML", "AsciiStream", "BinaryStream", "CharacterStream", "NCharacterStream");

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
            default:
                return bare ? bare(name) : setter(name, descriptor);
        }
    }

    private static Operation bare(String name) {
        switch (name) {
            case "executeBatch":
            case "executeLargeBatch":
                return EXECUTE_BATCH;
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
        if (!name.startsWith("set") || !descriptor.startsWith("(I") || descriptor.startsWith("(I)")) {
            return null;
        }
        return name.equals("setNull") ? SET_NULL : SETTERS.contains(name.substring(3)) ? SET : null;
    }
}
