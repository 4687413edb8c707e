package dev.hotproof.agent.values;

import dev.hotproof.agent.jvm.Reflect;
import java.io.BufferedReader;
import java.io.StringReader;
import java.lang.reflect.Array;
import java.lang.reflect.Constructor;
import java.lang.reflect.InvocationTargetException;
import java.time.ZonedDateTime;
import java.time.format.DateTimeFormatter;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;

/** The stand-in servlet request, response and session of one call, for {@code javax} and {@code jakarta} alike. */
public final class Exchange {
    private final Map<String, String> headers;
    private final Object servletContext;
    private final Map<String, Object> made = new ConcurrentHashMap<>();

    /** {@code headers} must ignore the case of names. */
    public Exchange(Map<String, String> headers, Object servletContext) {
        this.headers = headers;
        this.servletContext = servletContext;
    }

    public boolean hasRequest() {
        return made.containsKey("Request");
    }

    /** Null unless the type is a servlet request, response or session. */
    public Object standIn(Class<?> type) {
        String role = type.getName().replaceFirst("^(?:javax|jakarta)\\.servlet\\.(?:http\\.Http)?(?:Servlet)?(Request|Response|Session)$", "$1");
        if (role.equals(type.getName())) {
            return null;
        }
        String name = type.getName().replaceFirst("\\..*", ".servlet.http.Http") + (role.equals("Session") ? "" : "Servlet") + role;
        try {
            Class<?> http = Class.forName(name, false, type.getClassLoader());
            return made.computeIfAbsent(role,
                    unseen -> (role.equals("Request") ? request() : role.equals("Session") ? session() : new Response().standIn()).as(http));
        } catch (ClassNotFoundException incomplete) {
            return null;
        }
    }

    /** Spring's own wrapper of the request, or null for a type that is none. */
    Object webRequest(Class<?> type) throws ReflectiveOperationException {
        if (!type.getName().matches("org\\.springframework\\.web\\.context\\.request\\.(Native|Servlet)?WebRequest")) {
            return null;
        }
        for (Constructor<?> constructor : Class.forName(
                "org.springframework.web.context.request.ServletWebRequest", false, type.getClassLoader()).getConstructors()) {
            Class<?>[] types = constructor.getParameterTypes();
            if (types.length == 2) {
                return constructor.newInstance(standIn(types[0]), standIn(types[1]));
            }
        }
        return null;
    }

    private StandIn request() {
        return withAttributes(new StandIn("a stand-in request"))
                .on("getHeader", arguments -> header(arguments[0]))
                .on("getHeaders", arguments -> Collections.enumeration(
                        header(arguments[0]) == null ? Collections.emptyList() : Collections.singleton(header(arguments[0]))))
                .on("getHeaderNames", arguments -> Collections.enumeration(new ArrayList<>(headers.keySet())))
                .on("getIntHeader", arguments -> header(arguments[0]) == null ? -1 : Integer.parseInt(header(arguments[0])))
                .on("getDateHeader", arguments -> header(arguments[0]) == null ? -1L
                        : ZonedDateTime.parse(header(arguments[0]), DateTimeFormatter.RFC_1123_DATE_TIME).toInstant().toEpochMilli())
                .on("getContentType", arguments -> header("Content-Type"))
                .on("getLocale", arguments -> locale())
                .on("getLocales", arguments -> Collections.enumeration(Collections.singleton(locale())))
                .on("getRequestURL", arguments -> new StringBuffer("http://localhost/"))
                .on("getReader", arguments -> new BufferedReader(new StringReader("")))
                .makes("getCookies", type -> cookies(type.getComponentType()))
                .makes("getSession", this::standIn)
                .makes("getInputStream", ServletStreams::empty)
                .makes("getDispatcherType", type -> type.getField("REQUEST").get(null))
                .gives("getServletContext", servletContext)
                .gives("getMethod", "GET")
                .gives("getRequestURI getServletPath", "/")
                .gives("getContextPath", "")
                .gives("getScheme", "http")
                .gives("getProtocol", "HTTP/1.1")
                .gives("getCharacterEncoding", "UTF-8")
                .gives("getServerName getLocalName getRemoteHost", "localhost")
                .gives("getRemoteAddr getLocalAddr", "127.0.0.1")
                .gives("getServerPort getLocalPort", 80)
                .gives("getContentLength", -1)
                .gives("getContentLengthLong", -1L);
    }

    private StandIn session() {
        return withAttributes(new StandIn("a stand-in session"))
                .gives("getId", UUID.randomUUID().toString())
                .gives("getCreationTime getLastAccessedTime", System.currentTimeMillis())
                .gives("getServletContext", servletContext)
                .gives("isNew", true);
    }

    private static StandIn withAttributes(StandIn standIn) {
        Map<Object, Object> attributes = Collections.synchronizedMap(new HashMap<>());
        return standIn
                .on("getAttribute", arguments -> attributes.get(arguments[0]))
                .on("getAttributeNames", arguments -> Collections.enumeration(new ArrayList<>(attributes.keySet())))
                .run("setAttribute", arguments -> attributes.compute(arguments[0], (name, old) -> arguments[1]))
                .run("removeAttribute", arguments -> attributes.remove(arguments[0]))
                .run("invalidate", arguments -> attributes.clear())
                .showing(() -> {
                    Map<Object, Object> own = new HashMap<>(attributes);
                    own.keySet().removeIf(name -> String.valueOf(name).matches("scopedTarget\\..*|org\\.springframework\\..*"));
                    return Collections.singletonMap("attributes", own);
                });
    }

    private String header(Object name) {
        return name == null ? null : headers.get(name);
    }

    private Locale locale() {
        String accepted = header("Accept-Language");
        return accepted == null ? Locale.getDefault() : Locale.forLanguageTag(accepted.split("[,;]", -1)[0].trim());
    }

    /** Null when there are none, as the servlet API has it. */
    private Object cookies(Class<?> type) throws ReflectiveOperationException {
        List<Object> cookies = new ArrayList<>();
        for (String pair : headers.getOrDefault("Cookie", "").split(";")) {
            String[] parts = pair.trim().split("=", 2);
            try {
                if (parts.length == 2) {
                    cookies.add(Reflect.accessible(type.getConstructor(String.class, String.class)).newInstance(parts[0], parts[1]));
                }
            } catch (InvocationTargetException invalidName) {
                // A server leaves such a cookie out too.
            }
        }
        return cookies.isEmpty() ? null : cookies.toArray((Object[]) Array.newInstance(type, 0));
    }
}
