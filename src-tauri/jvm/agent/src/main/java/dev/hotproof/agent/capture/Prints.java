package dev.hotproof.agent.capture;

import java.io.ByteArrayOutputStream;
import java.util.Arrays;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicReference;

/** Puts what each thread prints together into lines. It takes no lock, since a debugger may suspend any thread. */
final class Prints {
    private static final long LONGEST_WAIT_MILLIS = 1000;
    private static final int LONGEST_LINE = 1 << 20;

    enum Form {
        TEXT, LINE, BYTE, BYTES, TRACE;

        /** A String, a byte[] or, for a trace, the Throwable. */
        Object copy(Object value, Object offset, Object length) {
            if (this == BYTE) {
                return new byte[] {((Integer) value).byteValue()};
            } else if (this == BYTES) {
                int from = (Integer) offset;
                return Arrays.copyOfRange((byte[]) value, from, from + Math.min((Integer) length, ((byte[]) value).length - from));
            } else if (value instanceof char[]) {
                return new String((char[]) value);
            }
            return value == null ? "" : value;
        }
    }

    /** One thread's use of standard output or error. Whoever takes the open line out of it owns that line. */
    static final class Stream {
        final String level;
        final String name;
        private final AtomicReference<Line> open = new AtomicReference<>();

        Stream(String level, String name) {
            this.level = level;
            this.name = name;
        }
    }

    private static final class Line {
        final LogEntry entry = new LogEntry();
        final StringBuilder text = new StringBuilder();
        /** Kept apart until they are complete, because a character may come a byte at a time. */
        final ByteArrayOutputStream bytes = new ByteArrayOutputStream(0);

        StringBuilder decoded() {
            if (bytes.size() > 0) {
                text.append(bytes);
                bytes.reset();
            }
            return text;
        }
    }

    private final Session session;
    private final Set<Stream> unfinished = ConcurrentHashMap.newKeySet();

    Prints(Session session) {
        this.session = session;
    }

    /** All that one print completes is one record, so a text of several lines stays together. */
    void add(Stream stream, Form form, Object printed) {
        Line line = stream.open.getAndSet(null);
        if (line != null && (line.entry.call != Entry.currentCall() || line.text.length() + line.bytes.size() > LONGEST_LINE)) {
            emit(stream, line);
            line = null;
        }
        line = line == null ? new Line() : line;
        Line rest = printed instanceof byte[] ? append(line, (byte[]) printed) : append(line, (String) printed, form == Form.LINE);
        if (rest != line) {
            emit(stream, line);
        }
        if (rest != null) {
            stream.open.set(rest);
            unfinished.add(stream);
        }
    }

    /** Returns the line that is open afterwards, or null. */
    private static Line append(Line line, String text, boolean endsLine) {
        int end = endsLine ? text.length() : text.lastIndexOf('\n') + 1;
        line.decoded().append(text, 0, end);
        if (endsLine || end > 0 && end == text.length()) {
            return null;
        }
        Line rest = end == 0 ? line : new Line();
        rest.text.append(text, end, text.length());
        return rest;
    }

    private static Line append(Line line, byte[] bytes) {
        int end = bytes.length;
        while (end > 0 && bytes[end - 1] != '\n') {
            end--;
        }
        line.bytes.write(bytes, 0, end);
        if (end > 0 && end == bytes.length) {
            return null;
        }
        Line rest = end == 0 ? line : new Line();
        rest.bytes.write(bytes, end, bytes.length - end);
        return rest;
    }

    /** Forgets the open line, and returns its text. */
    String discard(Stream stream) {
        Line line = stream.open.getAndSet(null);
        return line == null ? "" : line.decoded().toString();
    }

    /** Records the lines that were never ended: those of {@code finished}, and those that have waited long. */
    void flush(CallRecords finished) {
        for (Stream stream : unfinished.toArray(new Stream[0])) {
            unfinished.remove(stream);
            Line line = stream.open.get();
            boolean due = line != null && (finished != null && line.entry.call == finished
                    || System.currentTimeMillis() - line.entry.timestamp > LONGEST_WAIT_MILLIS);
            if (due && stream.open.compareAndSet(line, null)) {
                emit(stream, line);
            } else if (line != null) {
                unfinished.add(stream);
            }
        }
    }

    private void emit(Stream stream, Line line) {
        StringBuilder text = line.decoded();
        int end = text.length();
        while (end > 0 && (text.charAt(end - 1) == '\n' || text.charAt(end - 1) == '\r')) {
            end--;
        }
        if (end > 0) {
            session.addLog(line.entry.fill(stream.level, stream.name, text.substring(0, end), null));
        }
    }
}
