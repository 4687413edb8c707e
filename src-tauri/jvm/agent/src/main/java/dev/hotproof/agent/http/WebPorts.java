package dev.hotproof.agent.http;

import dev.hotproof.agent.jvm.Internals;
import dev.hotproof.agent.jvm.Reflect;
import dev.hotproof.agent.jvm.Spring;
import java.util.SortedSet;
import java.util.TreeSet;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The ports of the application's web server. Tomcat and Jetty have no registry, so their acceptor threads tell. */
public final class WebPorts {
    private static final Pattern TOMCAT_ACCEPTOR = Pattern.compile("http-.*-Acceptor(-\\d+)?");
    private static final Pattern JETTY_ACCEPTOR = Pattern.compile(".*-acceptor-\\d+@.*\\{HTTP/1\\.1[^{}]*\\}\\{.*:(\\d{1,5})\\}");

    private WebPorts() {}

    /** Null when there is none, or there are several and none is the main one. */
    public static Integer main(Spring spring) {
        SortedSet<Integer> ports = of(spring);
        return ports.size() == 1 ? ports.first() : null;
    }

    private static SortedSet<Integer> of(Spring spring) {
        SortedSet<Integer> ports = new TreeSet<>();
        Integer published = spring.webPort();
        if (published != null) {
            ports.add(published);
            return ports;
        }
        for (Thread thread : threads()) {
            String name = thread == null ? "" : thread.getName();
            Matcher jetty = JETTY_ACCEPTOR.matcher(name);
            if (jetty.matches()) {
                ports.add(Integer.valueOf(jetty.group(1)));
            } else if (TOMCAT_ACCEPTOR.matcher(name).matches()) {
                ports.add(portOfTomcat(thread));
            }
        }
        return ports.tailSet(1);
    }

    /** The thread's name has no port when the system chose it. */
    private static int portOfTomcat(Thread acceptor) {
        try {
            Object task = Internals.JAVA_VERSION < 19
                    ? Reflect.field(acceptor, "target")
                    : Reflect.field(Reflect.field(acceptor, "holder"), "task");
            return (Integer) Reflect.call(Reflect.field(task, "endpoint"), "getLocalPort");
        } catch (ReflectiveOperationException | RuntimeException otherVersion) {
            Matcher named = Pattern.compile("(?<!auto)-(\\d{1,5})-Acceptor").matcher(acceptor.getName());
            return named.find() ? Integer.parseInt(named.group(1)) : 0;
        }
    }

    private static Thread[] threads() {
        ThreadGroup root = Thread.currentThread().getThreadGroup();
        while (root.getParent() != null) {
            root = root.getParent();
        }
        Thread[] threads = new Thread[root.activeCount() * 2];
        root.enumerate(threads);
        return threads;
    }
}
