package dev.hotproof.agent.http;

import dev.hotproof.agent.jvm.Reflect;

/** The servers whose requests are followed, and how each one shows a header. */
enum WebServer {
    TOMCAT,
    JETTY,
    REACTOR_NETTY;

    String header(Object head, String name) throws ReflectiveOperationException {
        switch (this) {
            case TOMCAT:
                return (String) Reflect.call(head, "getHeader", String.class, name);
            case JETTY:
                return (String) Reflect.call(jettyFields(head), "get", String.class, name);
            default:
                return (String) Reflect.call(Reflect.call(head, "requestHeaders"), "get", String.class, name);
        }
    }

    private static Object jettyFields(Object head) throws ReflectiveOperationException {
        try {
            return Reflect.call(head, "getHttpFields");
        } catch (NoSuchMethodException beforeJetty12) {
            return Reflect.call(head, "getFields");
        }
    }
}
