package app;

import java.io.ByteArrayOutputStream;
import java.io.PrintStream;
import java.nio.charset.StandardCharsets;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.logging.Handler;
import org.apache.logging.log4j.LogManager;
import org.apache.logging.log4j.ThreadContext;
import org.apache.logging.log4j.core.async.AsyncLoggerContext;
import org.apache.logging.log4j.jul.Log4jBridgeHandler;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.slf4j.MDC;
import org.slf4j.bridge.SLF4JBridgeHandler;
import org.springframework.context.annotation.AnnotationConfigApplicationContext;
import org.springframework.scheduling.annotation.Async;
import org.springframework.scheduling.annotation.EnableAsync;
import org.springframework.scheduling.concurrent.ThreadPoolTaskExecutor;

/** Logs and prints in every way. All its libraries and threads are at work before anything attaches. */
public class Talker {
    static final Logger LOGBACK = LoggerFactory.getLogger("app.logback");
    static final PrintStream EARLY_OUT = System.out;
    static final ExecutorService POOL = Executors.newSingleThreadExecutor();
    static final ScheduledExecutorService TIMER = Executors.newSingleThreadScheduledExecutor();
    static final CountDownLatch GATE = new CountDownLatch(1);
    static final AsyncLoggerContext DISRUPTOR = new AsyncLoggerContext("disruptor");
    static final java.util.logging.Logger TO_LOGBACK = bridged("app.slf4j", new SLF4JBridgeHandler());
    static final java.util.logging.Logger TO_LOG4J = bridged("app.log4j", new Log4jBridgeHandler(false, null, false));
    static Mailer mailer;

    @EnableAsync
    public static class Mailer {
        @Async
        public CompletableFuture<String> send() {
            LOGBACK.info("@Async");
            return CompletableFuture.completedFuture("sent");
        }

        @Async
        public void sendLater() throws InterruptedException {
            GATE.await();
            LOGBACK.info("after the reply");
        }
    }

    public static void main(String[] args) throws Exception {
        DISRUPTOR.start();
        LogManager.getLogger("app").info("Log4j is up");
        POOL.submit(() -> LOGBACK.info("Logback is up")).get();
        TIMER.schedule(() -> {}, 0, TimeUnit.SECONDS).get();
        AnnotationConfigApplicationContext context = new AnnotationConfigApplicationContext();
        context.registerBean("taskExecutor", ThreadPoolTaskExecutor.class);
        context.register(Mailer.class);
        context.refresh();
        mailer = context.getBean(Mailer.class);
        mailer.send().get();
        System.out.println("ready");
        System.in.read();
    }

    static java.util.logging.Logger bridged(String name, Handler bridge) {
        java.util.logging.Logger logger = java.util.logging.Logger.getLogger(name);
        logger.addHandler(bridge);
        return logger;
    }

    static void logback() {
        try (MDC.MDCCloseable user = MDC.putCloseable("user", "ann")) {
            LOGBACK.debug("below the level {}", user);
            LOGBACK.info("Hello {}", "Logback");
            LOGBACK.error("It broke", new IllegalStateException("outer", new ArithmeticException("root")));
        }
    }

    static void log4j(String how) {
        org.apache.logging.log4j.Logger log = how.equals("async") ? DISRUPTOR.getLogger("app.async") : LogManager.getLogger("app." + how);
        ThreadContext.put("user", "ann");
        log.debug("below the level");
        log.info("Hello {}", how);
        log.fatal("It broke", new IllegalStateException("outer", new ArithmeticException("root")));
        ThreadContext.clearAll();
    }

    static void bridges() {
        TO_LOGBACK.info("to Logback");
        TO_LOG4J.warning("to Log4j");
        java.util.logging.Logger.getLogger("app.jul").info("to the console");
    }

    static void print() throws InterruptedException {
        System.out.print("one ");
        System.out.print(2);
        System.out.println();
        System.out.printf("%s and %s%n", "three", "four");
        EARLY_OUT.println("five\nsix");
        for (byte b : "sévèn\n".getBytes(StandardCharsets.UTF_8)) {
            System.out.write(b);
        }
        new PrintStream(new ByteArrayOutputStream()).println("not the console");
        System.err.println("eight");
        new IllegalStateException("nine").printStackTrace();
        Thread dying = new Thread(() -> Integer.parseInt("ten"), "dying");
        dying.start();
        dying.join();
        System.out.print("no line break");
    }

    static void printIntoLogger() {
        System.setOut(new PrintStream(new ByteArrayOutputStream() {
            @Override
            public void flush() {
                if (toString().endsWith("\n")) {
                    String line = toString().trim();
                    reset();
                    LogManager.getLogger("app.redirected").info(line);
                }
            }
        }, true));
        try {
            System.out.print("once ");
            System.out.println("only");
        } finally {
            System.setOut(EARLY_OUT);
        }
    }

    static void handOut() throws Exception {
        POOL.submit(() -> LOGBACK.info("submit")).get();
        CountDownLatch ran = new CountDownLatch(1);
        POOL.execute(() -> {
            LOGBACK.info("execute");
            ran.countDown();
        });
        ran.await();
        TIMER.schedule(() -> LOGBACK.info("schedule"), 1, TimeUnit.MILLISECONDS).get();
        CompletableFuture.runAsync(() -> LOGBACK.info("runAsync")).thenRunAsync(() -> LOGBACK.info("thenRunAsync"), POOL).get();
        mailer.send().get();
        ExecutorService virtual = (ExecutorService) Executors.class.getMethod("newVirtualThreadPerTaskExecutor").invoke(null);
        virtual.submit(() -> {
            Thread.sleep(1);
            LOGBACK.info("virtual");
            return null;
        }).get();
    }

    static void fireAndForget() throws InterruptedException {
        mailer.sendLater();
    }

    static void openGate() {
        GATE.countDown();
    }
}
