package dev.hotproof.agent.capture;

import dev.hotproof.agent.jvm.Application;
import dev.hotproof.agent.jvm.Internals;
import dev.hotproof.agent.structure.Names;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;

/** Finds the application's lines that a statement came from. */
final class Callers {
    private static final int MOST_FRAMES = 4;
    private static final String[] LIBRARIES = {
        "java.", "javax.", "jakarta.", "jdk.", "sun.", "com.sun.", "kotlin.", "kotlinx.", "scala.", "groovy.",
        "dev.hotproof.agent.", "dev.hotproof.boot.", "org.springframework.", "org.hibernate.", "org.apache.",
        "org.eclipse.", "org.jboss.", "org.mybatis.", "org.jooq.", "org.jdbi.", "org.flywaydb.", "liquibase.",
        "com.zaxxer.", "com.mchange.", "com.alibaba.druid.", "com.baomidou.", "com.querydsl.", "com.p6spy.",
        "net.ttddyy.", "io.agroal.", "io.micrometer.", "com.fasterxml.", "tools.jackson.", "org.aspectj.",
        "org.thymeleaf.", "ch.qos.logback.", "org.slf4j.", "org.junit.", "reactor.", "io.netty.", "io.undertow.",
        "com.github.pagehelper.", "freemarker.", "ognl.",
    };
    /** An application may live in a library's namespace, as Spring's samples do. */
    private static final String OWN_PACKAGE = Application.MAIN_CLASS.endsWith("Application")
            ? Internals.packageOf(Application.MAIN_CLASS) + "." : "org.springframework.samples.";

    private final Set<String> jdbcClasses;
    /** Taking a stack costs more than a quick query, so a statement that runs all the time gets one only now and then. */
    private final Ration[] rations = new Ration[32];

    Callers(Set<String> jdbcClasses) {
        this.jdbcClasses = jdbcClasses;
        for (int i = 0; i < rations.length; i++) {
            rations[i] = new Ration(1000, 10);
        }
    }

    /** This thread's stack, or null when it is not worth its cost. */
    Throwable take(CallRecords call, String template, long nowNanos) {
        boolean wanted = call != null && call.hasReply() || rations[template.hashCode() & rations.length - 1].take(nowNanos);
        return wanted ? new Throwable() : null;
    }

    /** The nearest first. Empty when only libraries are on the stack. */
    List<String> in(Throwable stack) {
        List<String> frames = new ArrayList<>();
        for (StackTraceElement frame : stack.getStackTrace()) {
            String type = Names.written(frame.getClassName());
            if (frames.size() == MOST_FRAMES) {
                break;
            } else if (isLibrary(type) || type.contains("$HibernateProxy") || type.contains("$Proxy")
                    || frame.getMethodName().startsWith("$$_hibernate")) {
                continue;
            }
            int generated = type.indexOf("$$");
            if (generated < 0 && frame.getFileName() != null) {
                String line = frame.getLineNumber() < 0 ? "" : ":" + frame.getLineNumber();
                frames.add(type + "." + frame.getMethodName() + "(" + frame.getFileName() + line + ")");
            } else if (frames.isEmpty()) {
                // A transaction flushes after the method has returned, when only its proxy is left to name it.
                frames.add((generated < 0 ? type : type.substring(0, generated)) + "." + frame.getMethodName() + "(Unknown Source)");
            }
        }
        return frames;
    }

    private boolean isLibrary(String className) {
        if (!className.startsWith(OWN_PACKAGE)) {
            for (String prefix : LIBRARIES) {
                if (className.startsWith(prefix)) {
                    return true;
                }
            }
        }
        return jdbcClasses.contains(className) || Dialect.of(className) != Dialect.UNKNOWN;
    }
}
