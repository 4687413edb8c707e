package dev.hotproof.agent.values;

import dev.hotproof.agent.jvm.Reflect;
import java.io.ByteArrayOutputStream;
import java.io.OutputStreamWriter;
import java.io.PrintWriter;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.ConcurrentSkipListMap;

/** A servlet response that keeps its status, its headers and the start of its body. */
final class Response {
    private static final int LONGEST_BODY = 32_000;
    private static final String CONTENT_TYPE = "Content-Type";

    private final Map<String, List<String>> headers = new ConcurrentSkipListMap<>(String.CASE_INSENSITIVE_ORDER);
    private final Body body = new Body();
    private final PrintWriter writer = new PrintWriter(new OutputStreamWriter(body, StandardCharsets.UTF_8));
    private volatile int status = 200;
    private volatile Object error;

    private static final class Body extends ByteArrayOutputStream {
        long total;

        @Override
        public synchronized void write(int value) {
            if (total++ < LONGEST_BODY) {
                super.write(value);
            }
        }

        @Override
        public synchronized void write(byte[] bytes, int offset, int length) {
            total += length;
            super.write(bytes, offset, Math.min(length, LONGEST_BODY - count));
        }

        @Override
        public synchronized void reset() {
            total = 0;
            super.reset();
        }
    }

    StandIn standIn() {
        return new StandIn("a stand-in response")
                .run("setStatus", arguments -> status = (Integer) arguments[0])
                .run("sendError", arguments -> {
                    status = (Integer) arguments[0];
                    error = arguments.length > 1 ? arguments[1] : null;
                })
                .run("sendRedirect", arguments -> {
                    status = arguments.length > 1 && arguments[1] instanceof Integer ? (Integer) arguments[1] : 302;
                    set("Location", arguments[0]);
                })
                .run("setHeader setIntHeader setDateHeader", arguments -> set(arguments[0], arguments[1]))
                .run("addHeader addIntHeader addDateHeader", arguments -> add(arguments[0], arguments[1]))
                .run("setContentType", arguments -> set(CONTENT_TYPE, arguments[0]))
                .run("setContentLength setContentLengthLong", arguments -> set("Content-Length", arguments[0]))
                .run("addCookie", arguments -> add("Set-Cookie", Reflect.call(arguments[0], "getName") + "=" + Reflect.call(arguments[0], "getValue")))
                .run("resetBuffer", arguments -> clearBody())
                .run("reset", arguments -> {
                    clearBody();
                    headers.clear();
                    status = 200;
                })
                .on("getStatus", arguments -> status)
                .on("containsHeader", arguments -> first(arguments[0]) != null)
                .on("getHeader", arguments -> first(arguments[0]))
                .on("getHeaders", arguments -> new ArrayList<>(headers.getOrDefault(arguments[0], Collections.emptyList())))
                .on("getHeaderNames", arguments -> new ArrayList<>(headers.keySet()))
                .on("getContentType", arguments -> first(CONTENT_TYPE))
                .on("encodeURL encodeRedirectURL encodeUrl encodeRedirectUrl", arguments -> arguments[0])
                .makes("getOutputStream", type -> ServletStreams.into(body, type))
                .gives("getWriter", writer)
                .gives("getCharacterEncoding", "UTF-8")
                .gives("getLocale", Locale.getDefault())
                .showing(this::state);
    }

    private void set(Object name, Object value) {
        headers.remove(String.valueOf(name));
        add(name, value);
    }

    private void add(Object name, Object value) {
        if (value != null) {
            headers.computeIfAbsent(String.valueOf(name), unseen -> new ArrayList<>()).add(value.toString());
        }
    }

    private String first(Object name) {
        List<String> values = headers.get(String.valueOf(name));
        return values == null ? null : values.get(0);
    }

    private void clearBody() {
        writer.flush();
        body.reset();
    }

    private Object state() {
        writer.flush();
        Map<String, Object> state = new LinkedHashMap<>();
        Map<String, String> joined = new LinkedHashMap<>();
        headers.forEach((name, values) -> joined.put(name, String.join(", ", values)));
        String text = new String(body.toByteArray(), StandardCharsets.UTF_8);
        state.put("status", status);
        state.put("headers", joined);
        state.put("body", text.indexOf('\0') >= 0 ? "(" + body.total + " bytes that are no text)"
                : body.total > LONGEST_BODY ? text + "\u2026 (cut: " + (body.total - LONGEST_BODY) + " more bytes)" : text);
        if (error != null) {
            state.put("error", error);
        }
        return state;
    }
}
