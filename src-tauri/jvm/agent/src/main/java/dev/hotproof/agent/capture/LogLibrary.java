package dev.hotproof.agent.capture;

import dev.hotproof.agent.jvm.Reflect;
import java.lang.reflect.Method;
import java.util.Map;
import java.util.logging.Formatter;
import java.util.logging.Handler;
import java.util.logging.Level;
import java.util.logging.LogRecord;
import java.util.logging.Logger;

/** Reads the events of each logging library, on the thread that logs. */
enum LogLibrary {
    LOGBACK {
        @Override
        String level(Object event, Object level) throws ReflectiveOperationException {
            return Logback.OF_EVENT.get(event.getClass()).level.invoke(event).toString();
        }

        @Override
        void read(LogEntry entry, Object logger, Object event, Object level, Object thrown) throws ReflectiveOperationException {
            Logback getters = Logback.OF_EVENT.get(event.getClass());
            Object proxy = getters.throwableProxy.invoke(event);
            entry.fill(level(event, level), (String) getters.loggerName.invoke(event),
                    (String) getters.formattedMessage.invoke(event),
                    proxy == null ? null : (Throwable) Reflect.call(proxy, "getThrowable"));
            try {
                entry.setMdc((Map<?, ?>) getters.mdc.invoke(event));
            } catch (ReflectiveOperationException noAdapter) {
                // A logger context that the application built by hand may have no MDC.
            }
        }
    },

    LOG4J {
        @Override
        String level(Object message, Object level) throws ReflectiveOperationException {
            int rank = (Integer) Reflect.call(level, "intLevel");
            return rank <= 200 ? "ERROR" : rank <= 300 ? "WARN" : rank <= 400 ? "INFO" : rank <= 500 ? "DEBUG" : "TRACE";
        }

        @Override
        void read(LogEntry entry, Object logger, Object message, Object level, Object thrown) throws ReflectiveOperationException {
            entry.fill(level(message, level), (String) Reflect.call(logger, "getName"), format(message),
                    (Throwable) (thrown != null || message == null ? thrown : Reflect.call(message, "getThrowable")));
            entry.setMdc((Map<?, ?>) Log4j.CONTEXT.get(level.getClass()).invoke(null));
        }

        /** {@code getFormattedMessage} may keep its text, and the appenders would then never format it within the call. */
        private String format(Object message) throws ReflectiveOperationException {
            if (message == null) {
                return "";
            }
            Method[] formatTo = Log4j.FORMAT_TO.get(message.getClass());
            if (formatTo.length == 0) {
                return (String) Reflect.call(message, "getFormattedMessage");
            }
            StringBuilder text = new StringBuilder();
            formatTo[0].invoke(message, text);
            return text.toString();
        }
    },

    JUL {
        @Override
        String level(Object record, Object level) {
            return Jul.levelOf(record);
        }

        @Override
        boolean passesOn(Object logger) {
            return Jul.isBridged(logger);
        }

        @Override
        void read(LogEntry entry, Object logger, Object record, Object level, Object thrown) {
            Jul.read(entry, record);
        }
    };

    abstract String level(Object event, Object level) throws ReflectiveOperationException;

    /** Whether it is known to be less than a warning. */
    boolean isRoutine(Object event, Object level) {
        try {
            String name = level(event, level);
            return name.equals("INFO") || name.equals("DEBUG") || name.equals("TRACE");
        } catch (ReflectiveOperationException | RuntimeException unreadable) {
            return false;
        }
    }

    abstract void read(LogEntry entry, Object logger, Object event, Object level, Object thrown) throws ReflectiveOperationException;

    /** Whether the record goes on to another library, whose level decides if it is logged. */
    boolean passesOn(Object logger) {
        return false;
    }

    private static final class Logback {
        static final ClassValue<Logback> OF_EVENT = new ClassValue<Logback>() {
            @Override
            protected Logback computeValue(Class<?> event) {
                try {
                    return new Logback(event);
                } catch (ReflectiveOperationException otherVersion) {
                    throw new IllegalStateException(otherVersion);
                }
            }
        };

        final Method throwableProxy;
        final Method level;
        final Method loggerName;
        final Method formattedMessage;
        final Method mdc;

        Logback(Class<?> event) throws ReflectiveOperationException {
            throwableProxy = Reflect.accessible(event.getMethod("getThrowableProxy"));
            level = Reflect.accessible(event.getMethod("getLevel"));
            loggerName = Reflect.accessible(event.getMethod("getLoggerName"));
            formattedMessage = Reflect.accessible(event.getMethod("getFormattedMessage"));
            mdc = Reflect.accessible(event.getMethod("getMDCPropertyMap"));
        }
    }

    private static final class Log4j {
        /** By a class of the same copy of Log4j. */
        static final ClassValue<Method> CONTEXT = new ClassValue<Method>() {
            @Override
            protected Method computeValue(Class<?> level) {
                try {
                    return Class.forName("org.apache.logging.log4j.ThreadContext", false, level.getClassLoader())
                            .getMethod("getImmutableContext");
                } catch (ReflectiveOperationException otherVersion) {
                    throw new IllegalStateException(otherVersion);
                }
            }
        };

        static final ClassValue<Method[]> FORMAT_TO = new ClassValue<Method[]>() {
            @Override
            protected Method[] computeValue(Class<?> message) {
                try {
                    return new Method[] {Reflect.accessible(message.getMethod("formatTo", StringBuilder.class))};
                } catch (ReflectiveOperationException plainMessage) {
                    return new Method[0];
                }
            }
        };
    }

    /** Apart, because a runtime may lack the java.logging module. */
    private static final class Jul extends Formatter {
        private static final ClassValue<Boolean> BRIDGES = new ClassValue<Boolean>() {
            @Override
            protected Boolean computeValue(Class<?> handler) {
                return Reflect.isA(handler, "org.slf4j.bridge.SLF4JBridgeHandler")
                        || Reflect.isA(handler, "org.apache.logging.log4j.jul.Log4jBridgeHandler");
            }
        };

        static boolean isBridged(Object origin) {
            for (Logger logger = (Logger) origin; logger != null; logger = logger.getUseParentHandlers() ? logger.getParent() : null) {
                for (Handler handler : logger.getHandlers()) {
                    if (BRIDGES.get(handler.getClass())) {
                        return true;
                    }
                }
            }
            return false;
        }

        static void read(LogEntry entry, Object logged) {
            LogRecord record = (LogRecord) logged;
            entry.fill(levelOf(record), record.getLoggerName(), new Jul().format(record), record.getThrown());
        }

        @Override
        public String format(LogRecord record) {
            return formatMessage(record);
        }

        static String levelOf(Object record) {
            int level = ((LogRecord) record).getLevel().intValue();
            if (level > Level.INFO.intValue()) {
                return level > Level.WARNING.intValue() ? "ERROR" : "WARN";
            }
            return level > Level.FINE.intValue() ? "INFO" : level > Level.FINEST.intValue() ? "DEBUG" : "TRACE";
        }
    }
}
