package dev.hotproof.agent.capture;

import java.math.BigDecimal;
import java.net.URL;
import java.sql.Time;
import java.sql.Timestamp;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.OffsetDateTime;
import java.time.OffsetTime;
import java.time.ZoneOffset;
import java.time.ZonedDateTime;
import java.time.format.DateTimeFormatter;
import java.time.temporal.TemporalAccessor;
import java.util.ArrayList;
import java.util.Calendar;
import java.util.Date;
import java.util.List;
import java.util.StringJoiner;
import java.util.UUID;

/** Writes bound values as SQL literals. It never reads a stream or a LOB, which would take it from the driver. */
final class Literals {
    private static final int LARGEST_VALUE = 64_000;
    private static final Object UNKNOWN = new Object();

    private Literals() {}

    /** An immutable copy, since the application may change or reuse what it bound. */
    static Object snapshot(Object value, Object calendar) {
        if (value instanceof Date) {
            return local((Date) value, calendar);
        } else if (value instanceof byte[]) {
            return ((byte[]) value).length > LARGEST_VALUE ? UNKNOWN : ((byte[]) value).clone();
        } else if (value instanceof Object[]) {
            List<Object> items = new ArrayList<>();
            for (Object item : (Object[]) value) {
                items.add(item instanceof Object[] ? UNKNOWN : snapshot(item, null));
            }
            return items;
        } else if (value instanceof Enum) {
            return ((Enum<?>) value).name();
        } else if (value instanceof String || value instanceof Character || value instanceof UUID || value instanceof URL) {
            return value.toString().length() > LARGEST_VALUE ? UNKNOWN : value.toString();
        } else if (value == null || value instanceof Boolean || value instanceof Number && value.getClass().getName().startsWith("java.")) {
            return value;
        }
        return value.getClass().getName().startsWith("java.time.") ? value : UNKNOWN;
    }

    static String of(Object value, Dialect dialect) {
        if (value == null) {
            return "NULL";
        } else if (value == UNKNOWN) {
            return "?";
        } else if (value instanceof Boolean) {
            boolean numeric = dialect == Dialect.SQLSERVER || dialect == Dialect.ORACLE;
            return (Boolean) value ? numeric ? "1" : "TRUE" : numeric ? "0" : "FALSE";
        } else if (value instanceof BigDecimal && Math.abs(((BigDecimal) value).scale()) < LARGEST_VALUE) {
            return ((BigDecimal) value).toPlainString();
        } else if (value instanceof Number) {
            String number = value.toString();
            return number.endsWith("NaN") || number.endsWith("Infinity") ? "CAST('" + number + "' AS DOUBLE PRECISION)" : number;
        } else if (value instanceof byte[]) {
            return binary((byte[]) value, dialect);
        } else if (value instanceof List) {
            StringJoiner array = new StringJoiner(", ", "ARRAY[", "]");
            ((List<?>) value).forEach(item -> array.add(of(item, dialect)));
            return array.toString();
        } else if (value instanceof String) {
            String text = (String) value;
            return "'" + (dialect.isMysql() ? text.replace("\\", "\\\\") : text).replace("'", "''") + "'";
        }
        return temporal(value, dialect);
    }

    /** A driver sends the wall-clock time of the calendar that it is given, else that of the JVM. */
    private static Object local(Date date, Object calendar) {
        Timestamp stamp = date instanceof Timestamp ? (Timestamp) date : new Timestamp(date.getTime());
        LocalDateTime local = calendar instanceof Calendar
                ? LocalDateTime.ofInstant(stamp.toInstant(), ((Calendar) calendar).getTimeZone().toZoneId())
                : stamp.toLocalDateTime();
        if (date instanceof java.sql.Date) {
            return local.toLocalDate();
        }
        return date instanceof Time ? local.toLocalTime() : local;
    }

    private static String temporal(Object value, Dialect dialect) {
        if (value instanceof LocalDate) {
            return typed("DATE", value.toString(), dialect);
        } else if (value instanceof LocalTime) {
            return typed("TIME", DateTimeFormatter.ISO_LOCAL_TIME.format((LocalTime) value), dialect);
        } else if (value instanceof LocalDateTime) {
            return typed("TIMESTAMP", stamp((LocalDateTime) value), dialect);
        } else if (value instanceof OffsetTime) {
            OffsetTime time = (OffsetTime) value;
            return zoned("TIME", DateTimeFormatter.ISO_LOCAL_TIME.format(time), time.getOffset(), dialect);
        } else if (value instanceof Instant || value instanceof ZonedDateTime || value instanceof OffsetDateTime) {
            OffsetDateTime moment = value instanceof Instant
                    ? ((Instant) value).atOffset(ZoneOffset.UTC) : OffsetDateTime.from((TemporalAccessor) value);
            return zoned("TIMESTAMP", stamp(moment.toLocalDateTime()), moment.getOffset(), dialect);
        }
        return of(value.toString(), dialect);
    }

    private static String stamp(LocalDateTime time) {
        return DateTimeFormatter.ISO_LOCAL_DATE_TIME.format(time).replace('T', ' ');
    }

    private static String zoned(String type, String local, ZoneOffset offset, Dialect dialect) {
        boolean spelledOut = dialect == Dialect.H2 || dialect == Dialect.POSTGRESQL;
        return typed(spelledOut ? type + " WITH TIME ZONE" : type, local + offset.getId().replace("Z", "+00:00"), dialect);
    }

    private static String typed(String type, String text, Dialect dialect) {
        boolean bare = dialect == Dialect.SQLITE || dialect == Dialect.SQLSERVER || dialect == Dialect.DERBY;
        return (bare ? "'" : type + " '") + text + "'";
    }

    private static String binary(byte[] bytes, Dialect dialect) {
        StringBuilder hex = new StringBuilder();
        for (byte b : bytes) {
            hex.append(Character.forDigit(b >> 4 & 15, 16)).append(Character.forDigit(b & 15, 16));
        }
        switch (dialect) {
            case POSTGRESQL:
                return "'\\x" + hex + "'::bytea";
            case SQLSERVER:
                return "0x" + hex;
            case ORACLE:
                return "HEXTORAW('" + hex + "')";
            default:
                return "X'" + hex + "'";
        }
    }
}
