package dev.hotproof.agent.capture;

import java.util.Set;

/** Finds the application's line that a statement came from. */
final class Callers {
    private static final String[] LIBRARIES = {
        "java.", "javax.", "jakarta.", "jdk.", "sun.", "com.sun.", "kotlin.", "kotlinx.", "scala.", "groovy.",
        "dev.hotproof.agent.", "dev.hotproof.boot.", "org.springframework.", "org.hibernate.", "org.apache.",
        "org.eclipse.", "org.jboss.", "org.mybatis.", "org.jooq.", "org.jdbi.", "org.flywaydb.", "liquibase.",
        "com.zaxxer.", "com.mchange.", "com.alibaba.druid.", "com.baomidou.", "com.querydsl.", "com.p6spy.",
        "net.ttddyy.", "io.agroal.", "io.micrometer.", "com.fasterxml.", "tools.jackson.", "org.aspectj.",
        "org.thymeleaf.", "ch.qos.logback.", "org.slf4j.",
    };

    private Callers() {}

    /** Null when only libraries are on the stack. */
    static String nearest(Set<String> jdbcClasses) {
        for (StackTraceElement frame : new Throwable().getStackTrace()) {
            String type = frame.getClassName();
            if (isLibrary(type) || jdbcClasses.contains(type) || Dialect.of(type) != null || type.contains("$HibernateProxy")) {
                continue;
            }
            // A transaction flushes after the method has returned, when only its proxy is left to name it.
            String declaring = type.replaceFirst("\\$\\$.*", "");
            if (!declaring.equals(type) || frame.getFileName() == null) {
                return declaring + "." + frame.getMethodName() + "(Unknown Source)";
            }
            String line = frame.getLineNumber() < 0 ? "" : ":" + frame.getLineNumber();
            return type + "." + frame.getMethodName() + "(" + frame.getFileName() + line + ")";
        }
        return null;
    }

    private static boolean isLibrary(String className) {
        for (String prefix : LIBRARIES) {
            if (className.startsWith(prefix)) {
                return true;
            }
        }
        return false;
    }
}
