package dev.hotproof.agent.values;

import java.io.File;
import java.lang.invoke.MethodType;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.math.MathContext;
import java.net.URI;
import java.net.URL;
import java.nio.file.Path;
import java.nio.file.Paths;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.OffsetDateTime;
import java.time.ZoneId;
import java.util.Arrays;
import java.util.Currency;
import java.util.Date;
import java.util.HashMap;
import java.util.Locale;
import java.util.Map;
import java.util.UUID;

/** Values that are written as one piece of text. A number that would lose anything is refused. */
public final class Scalars {
    private static final int MOST_DIGITS = 10_000;
    private static final Map<Class<?>, Parser> PARSERS = new HashMap<>();

    private interface Parser {
        Object parse(String text) throws Exception;
    }

    static {
        PARSERS.put(String.class, text -> text);
        PARSERS.put(CharSequence.class, text -> text);
        PARSERS.put(Boolean.class, Scalars::truth);
        PARSERS.put(Character.class, Scalars::character);
        PARSERS.put(Byte.class, text -> decimal(text).byteValueExact());
        PARSERS.put(Short.class, text -> decimal(text).shortValueExact());
        PARSERS.put(Integer.class, text -> decimal(text).intValueExact());
        PARSERS.put(Long.class, text -> decimal(text).longValueExact());
        PARSERS.put(Float.class, text -> (float) lossless(text, Float.parseFloat(text)));
        PARSERS.put(Double.class, text -> lossless(text, Double.parseDouble(text)));
        PARSERS.put(BigInteger.class, text -> decimal(text).toBigIntegerExact());
        PARSERS.put(BigDecimal.class, Scalars::decimal);
        PARSERS.put(Number.class, Scalars::number);
        PARSERS.put(UUID.class, UUID::fromString);
        PARSERS.put(URI.class, URI::new);
        PARSERS.put(URL.class, text -> new URI(text).toURL());
        PARSERS.put(File.class, File::new);
        PARSERS.put(Path.class, text -> Paths.get(text));
        PARSERS.put(Locale.class, text -> new Locale.Builder().setLanguageTag(text.replace('_', '-')).build());
        PARSERS.put(Currency.class, Currency::getInstance);
        PARSERS.put(ZoneId.class, ZoneId::of);
        PARSERS.put(Instant.class, Scalars::instant);
        PARSERS.put(Date.class, text -> Date.from(instant(text)));
    }

    private Scalars() {}

    /** Whether values of this type are read from, and shown as, one piece of text. */
    public static boolean covers(Class<?> type) {
        return PARSERS.containsKey(boxed(type)) || Enum.class.isAssignableFrom(type) || Date.class.isAssignableFrom(type)
                || Path.class.isAssignableFrom(type) || type.getName().startsWith("java.time.") && !type.getName().matches(".*\\.(Clock|InstantSource|format\\.).*");
    }

    static Object parse(String text, Class<?> type) throws Exception {
        Parser parser = PARSERS.get(boxed(type));
        if (parser != null) {
            return parser.parse(text);
        }
        if (type.isEnum()) {
            return constant(text, type);
        }
        if (type.getName().equals("java.sql.Timestamp")) {
            return type.getMethod("from", Instant.class).invoke(null, instant(text));
        }
        if (type.getName().startsWith("java.sql.")) {
            return type.getMethod("valueOf", String.class).invoke(null, text);
        }
        if (ZoneId.class.isAssignableFrom(type)) {
            return type.getMethod("of", String.class).invoke(null, text);
        }
        return type.getMethod("parse", CharSequence.class).invoke(null, text.replace(' ', 'T'));
    }

    /** The narrowest of Integer, Long, BigInteger, Double and BigDecimal that holds the number. */
    static Number number(String text) {
        BigDecimal exact = decimal(text);
        if (text.matches("-?\\d+")) {
            BigInteger whole = exact.toBigInteger();
            if (whole.bitLength() < Integer.SIZE) {
                return whole.intValue();
            }
            return whole.bitLength() < Long.SIZE ? (Number) whole.longValue() : whole;
        }
        return holds(exact.doubleValue(), exact) ? (Number) exact.doubleValue() : exact;
    }

    public static Class<?> boxed(Class<?> type) {
        return type.isPrimitive() ? MethodType.methodType(type).wrap().returnType() : type;
    }

    private static Object constant(String name, Class<?> type) {
        Object[] constants = type.getEnumConstants();
        String[] names = Arrays.stream(constants).map(constant -> ((Enum<?>) constant).name()).toArray(String[]::new);
        int position = Arrays.asList(names).indexOf(name);
        if (position < 0) {
            throw new Mismatch("\"" + name + "\" is none of " + String.join(", ", names), Arrays.asList(names));
        }
        return constants[position];
    }

    private static Boolean truth(String text) {
        if (!text.equalsIgnoreCase("true") && !text.equalsIgnoreCase("false")) {
            throw new IllegalArgumentException("it must be true or false");
        }
        return Boolean.valueOf(text);
    }

    private static Character character(String text) {
        if (text.length() != 1) {
            throw new IllegalArgumentException("it must be one character");
        }
        return text.charAt(0);
    }

    private static BigDecimal decimal(String text) {
        BigDecimal number = text.length() > MOST_DIGITS ? null : new BigDecimal(text.trim());
        if (number == null || Math.abs((long) number.scale()) > MOST_DIGITS) {
            throw new IllegalArgumentException("it has more than " + MOST_DIGITS + " digits");
        }
        return number;
    }

    private static double lossless(String text, double nearest) {
        if (!text.matches("NaN|[-+]?Infinity") && !holds(nearest, decimal(text))) {
            throw new ArithmeticException();
        }
        return nearest;
    }

    /** Whether every digit that was written survives, as those of 0.1 do. */
    private static boolean holds(double nearest, BigDecimal written) {
        MathContext digits = new MathContext(written.stripTrailingZeros().precision());
        return !Double.isInfinite(nearest) && (new BigDecimal(nearest).round(digits).compareTo(written) == 0
                || BigDecimal.valueOf(nearest).compareTo(written) == 0);
    }

    /** Epoch milliseconds, or an ISO date or time, which is local unless it has an offset. */
    private static Instant instant(String text) {
        String iso = text.replace(' ', 'T');
        if (iso.matches("-?\\d+")) {
            return Instant.ofEpochMilli(Long.parseLong(iso));
        }
        if (iso.matches(".*T.*[-+Z].*")) {
            return OffsetDateTime.parse(iso).toInstant();
        }
        LocalDateTime local = iso.contains("T") ? LocalDateTime.parse(iso) : LocalDate.parse(iso).atStartOfDay();
        return local.atZone(ZoneId.systemDefault()).toInstant();
    }
}
