package dev.hotproof.agent.capture;

import dev.hotproof.agent.jvm.Reflect;
import dev.hotproof.agent.values.Text;
import dev.hotproof.boot.Calls;
import java.util.logging.Formatter;
import java.util.logging.Handler;
import java.util.logging.Level;
import java.util.logging.LogRecord;
import java.util.logging.Logger;

/** Turns the events of logging libraries into records, on the thread that logs. */
final class LogReader {
    private static final int LONGEST_MESSAGE = 16_000;

    private interface Reading {
        void fill(Entry entry) throws ReflectiveOperationException;
    }

    private final Session session;
    private final LogHooks hooks;
    private final ThreadLocal<Boolean> busy = new ThreadLocal<>();

    LogReader(Session session, LogHooks hooks) {
        this.session = session;
        this.hooks = hooks;
    }

    void logback(Object event) {
        read(entry -> {
            Object proxy = Reflect.call(event, "getThrowableProxy");
            fill(entry, Reflect.call(event, "getLevel").toString(), (String) Reflect.call(event, "getLoggerName"),
                    (String) Reflect.call(event, "getFormattedMessage"),
                    proxy == null ? null : (Throwable) Reflect.call(proxy, "getThrowable"));
        });
    }

    void jul(Object logger, Object record) {
        if (!hooks.seesLogback() || !Jul.isBridged(logger)) {
            read(entry -> Jul.read(entry, record));
        }
    }

    /** Formatting may run the application's {@code toString}, which is not the call's doing and may itself log. */
    private void read(Reading reading) {
        if (busy.get() != null) {
            return;
        }
        Entry entry = new Entry(System.currentTimeMillis());
        boolean complete = false;
        busy.set(true);
        Calls.enter(entry, null);
        try {
            reading.fill(entry);
            complete = true;
        } catch (ReflectiveOperationException | RuntimeException unreadable) {
            // Counted below.
        } finally {
            Calls.leave(entry);
            busy.remove();
        }
        if (complete) {
            session.addLog(entry);
        } else {
            session.loseLog();
        }
    }

    private static void fill(Entry entry, String level, String logger, String message, Throwable thrown) {
        entry.with("level", level)
                .with("logger", logger == null ? "" : logger)
                .with("message", Text.cut(String.valueOf(message), LONGEST_MESSAGE))
                .with("throwable", thrown == null ? null : Text.stackTrace(thrown));
    }

    /** Apart, because a runtime may lack the java.logging module. */
    private static final class Jul extends Formatter {
        /** A bridged record reaches Logback, which captures it if it passes the level there. */
        static boolean isBridged(Object origin) {
            for (Logger logger = (Logger) origin; logger != null; logger = logger.getUseParentHandlers() ? logger.getParent() : null) {
                for (Handler handler : logger.getHandlers()) {
                    if (Reflect.isA(handler.getClass(), "org.slf4j.bridge.SLF4JBridgeHandler")) {
                        return true;
                    }
                }
            }
            return false;
        }

        static void read(Entry entry, Object logged) {
            LogRecord record = (LogRecord) logged;
            fill(entry, levelOf(record.getLevel().intValue()), record.getLoggerName(), new Jul().format(record), record.getThrown());
        }

        @Override
        public String format(LogRecord record) {
            return formatMessage(record);
        }

        private static String levelOf(int level) {
            if (level > Level.INFO.intValue()) {
                return level > Level.WARNING.intValue() ? "ERROR" : "WARN";
            }
            return level > Level.FINE.intValue() ? "INFO" : level > Level.FINEST.intValue() ? "DEBUG" : "TRACE";
        }
    }
}
