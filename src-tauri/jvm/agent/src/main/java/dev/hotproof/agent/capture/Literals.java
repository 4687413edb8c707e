package dev.hotproof.agent.capture;

import dev.hotproof.agent.jvm.Reflect;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.StringReader;
import java.lang.reflect.Array;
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
import java.util.Arrays;
import java.util.Calendar;
import java.util.Date;
import java.util.List;
import java.util.StringJoiner;
import java.util.TimeZone;
import java.util.UUID;

/** Writes bound values as SQL literals. Of streams it reads only those in memory, which it leaves for the driver. */
final class Literals {
    static final Object NULL = new Object();
    static final Object UNKNOWN = new Object();
    /** A parameter that only receives a value. */
    static final Object OUT = new Object();

    private static final int LARGEST_VALUE = 64_000;

    /** A java.sql.Timestamp, which has no zone but is sent in one. */
    private static final class Stamp {
        LocalDateTime local;
        ZoneOffset offset;
    }

    /** A value in PostgreSQL's text form, with the name of its type. */
    private static final class Typed {
        final String text;
        final String type;

        Typed(String text, String type) {
            this.text = text;
            this.type = type;
        }
    }

    private Literals() {}

    /** An immutable copy, since the application may change or reuse what it bound. {@code detail} is a calendar or a length. */
    static Object snapshot(Object value, Object detail) {
        if (value == null) {
            return NULL;
        } else if (value instanceof String || value instanceof Character || value instanceof UUID || value instanceof URL) {
            return value.toString().length() > LARGEST_VALUE ? UNKNOWN : value.toString();
        } else if (value instanceof Boolean || value instanceof Number && value.getClass().getClassLoader() == null) {
            return value;
        } else if (value instanceof Date) {
            return local((Date) value, detail);
        } else if (value instanceof byte[]) {
            return ((byte[]) value).length > LARGEST_VALUE ? UNKNOWN : ((byte[]) value).clone();
        } else if (value instanceof Enum) {
            return ((Enum<?>) value).name();
        } else if (value.getClass().getName().startsWith("java.time.")) {
            return value;
        }
        try {
            return container(value, detail instanceof Number ? ((Number) detail).longValue() : Long.MAX_VALUE);
        } catch (Exception unreadable) {
            return UNKNOWN;
        }
    }

    private static Object container(Object value, long length) throws Exception {
        if (value.getClass().isArray() && Array.getLength(value) <= LARGEST_VALUE) {
            List<Object> items = new ArrayList<>();
            for (int i = 0; i < Array.getLength(value); i++) {
                items.add(Array.get(value, i) == value ? UNKNOWN : snapshot(Array.get(value, i), null));
            }
            return items;
        } else if (value instanceof ByteArrayInputStream) {
            int position = (Integer) Reflect.field(value, "pos");
            long size = Math.min(length, (Integer) Reflect.field(value, "count") - position);
            return size > LARGEST_VALUE ? UNKNOWN : Arrays.copyOfRange((byte[]) Reflect.field(value, "buf"), position, position + (int) size);
        } else if (value.getClass() == StringReader.class) {
            return peek((StringReader) value, length);
        }
        Dialect maker = JdbcType.of(value.getClass()).dialect;
        if (value instanceof java.sql.Array && maker == Dialect.POSTGRESQL) {
            return new Typed(value.toString(), ((java.sql.Array) value).getBaseTypeName() + "[]");
        } else if (value instanceof java.sql.Array && (maker == Dialect.H2 || maker == Dialect.HSQLDB)) {
            return snapshot(((java.sql.Array) value).getArray(), null);
        } else if (Reflect.isA(value.getClass(), "org.postgresql.util.PGobject")) {
            Object text = Reflect.call(value, "getValue");
            return text == null ? NULL : new Typed((String) text, (String) Reflect.call(value, "getType"));
        }
        return UNKNOWN;
    }

    /** It moves the reader's mark, which nothing that is handed to a driver relies on. */
    private static Object peek(StringReader reader, long length) throws IOException {
        StringBuilder text = new StringBuilder();
        reader.mark(0);
        for (int next; text.length() < Math.min(length, LARGEST_VALUE + 1) && (next = reader.read()) >= 0; ) {
            text.append((char) next);
        }
        reader.reset();
        return text.length() > LARGEST_VALUE ? UNKNOWN : text.toString();
    }

    /** Roughly the characters that a snapshot takes. */
    static int weight(Object value) {
        if (value instanceof String) {
            return ((String) value).length();
        } else if (value instanceof byte[]) {
            return ((byte[]) value).length * 2;
        } else if (value instanceof List) {
            return ((List<?>) value).stream().mapToInt(Literals::weight).sum();
        }
        return value instanceof Typed ? ((Typed) value).text.length() : 8;
    }

    static String of(Object value, Dialect dialect) {
        if (value == NULL) {
            return "NULL";
        } else if (value == null || value == UNKNOWN) {
            return "?";
        } else if (value instanceof Boolean) {
            boolean numeric = dialect == Dialect.SQLSERVER || dialect == Dialect.ORACLE;
            return (Boolean) value ? numeric ? "1" : "TRUE" : numeric ? "0" : "FALSE";
        } else if (value instanceof Number) {
            return number((Number) value, dialect);
        } else if (value instanceof byte[]) {
            return binary((byte[]) value, dialect);
        } else if (value instanceof List) {
            StringJoiner array = new StringJoiner(", ", "ARRAY[", "]");
            ((List<?>) value).forEach(item -> array.add(of(item, dialect)));
            return (dialect == Dialect.POSTGRESQL ? array.setEmptyValue("'{}'") : array).toString();
        } else if (value instanceof Typed) {
            return text(((Typed) value).text, dialect) + "::" + ((Typed) value).type;
        } else if (value instanceof Stamp) {
            Stamp stamp = (Stamp) value;
            // With no type, as the driver sends it, it is right for columns with and without a zone.
            return dialect == Dialect.POSTGRESQL ? "'" + stamp(stamp.local) + offset(stamp.offset) + "'" : temporal(stamp.local, dialect);
        }
        return value instanceof String ? text((String) value, dialect) : temporal(value, dialect);
    }

    private static String number(Number value, Dialect dialect) {
        if (value instanceof BigDecimal && Math.abs(((BigDecimal) value).scale()) < LARGEST_VALUE) {
            return ((BigDecimal) value).toPlainString();
        }
        String number = dialect == Dialect.SQLITE && value instanceof Float ? Double.toString(value.doubleValue()) : value.toString();
        if (number.endsWith("NaN") || number.endsWith("Infinity")) {
            return dialect != Dialect.SQLITE ? "CAST('" + number + "' AS DOUBLE PRECISION)"
                    : number.replace("Infinity", "9e999").replace("NaN", "NULL");
        }
        // The decimal 1.1 does not equal the float that is nearest to it.
        return value instanceof Float && (dialect == Dialect.H2 || dialect == Dialect.POSTGRESQL) ? "CAST(" + number + " AS REAL)" : number;
    }

    private static String text(String value, Dialect dialect) {
        String quoted = "'" + (dialect.isMysql() ? value.replace("\\", "\\\\").replace("\0", "\\0") : value).replace("'", "''") + "'";
        if (quoted.indexOf(0) >= 0 && (dialect == Dialect.H2 || dialect == Dialect.SQLITE)) {
            return "(" + quoted.replace("\0", "' || CHAR(0) || '") + ")";
        }
        return dialect == Dialect.SQLSERVER && value.chars().anyMatch(c -> c > 127) ? "N" + quoted : quoted;
    }

    /** A driver sends the wall-clock time of the calendar that it is given, else that of the JVM. */
    private static Object local(Date date, Object calendar) {
        Timestamp given = date instanceof Timestamp ? (Timestamp) date : new Timestamp(date.getTime());
        TimeZone zone = calendar instanceof Calendar ? ((Calendar) calendar).getTimeZone() : TimeZone.getDefault();
        Stamp stamp = new Stamp();
        stamp.offset = ZoneOffset.ofTotalSeconds(zone.getOffset(given.getTime()) / 1000);
        stamp.local = calendar instanceof Calendar ? LocalDateTime.ofInstant(given.toInstant(), stamp.offset) : given.toLocalDateTime();
        if (date instanceof java.sql.Date) {
            return stamp.local.toLocalDate();
        }
        return date instanceof Time ? stamp.local.toLocalTime() : stamp;
    }

    private static String offset(ZoneOffset offset) {
        return offset.getId().replace("Z", "+00:00");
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
        return typed(spelledOut ? type + " WITH TIME ZONE" : type, local + offset(offset), dialect);
    }

    private static String typed(String type, String text, Dialect dialect) {
        return (dialect.typesDates() ? type + " '" : "'") + text + "'";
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
