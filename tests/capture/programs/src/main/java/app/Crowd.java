package app;

import java.io.IOException;
import java.io.InputStream;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.util.List;
import java.util.concurrent.CyclicBarrier;
import org.apache.logging.log4j.LogManager;
import org.slf4j.LoggerFactory;

/** Starts every library at once, from threads that log and print while they hold a class loader's lock. */
public class Crowd {
    /** Not parallel capable, so one lock covers all its classes. */
    static class TalkativeLoader extends ClassLoader {
        @Override
        protected synchronized Class<?> loadClass(String name, boolean resolve) throws ClassNotFoundException {
            Class<?> loaded = findLoadedClass(name);
            if (loaded != null || !name.startsWith("org.hsqldb.")) {
                return loaded != null ? loaded : super.loadClass(name, resolve);
            }
            java.util.logging.Logger.getLogger("app.loader").fine(name);
            System.out.print("");
            try (InputStream in = getResourceAsStream(name.replace('.', '/') + ".class")) {
                if (in == null) {
                    throw new ClassNotFoundException(name);
                }
                byte[] bytes = in.readAllBytes();
                return defineClass(name, bytes, 0, bytes.length);
            } catch (IOException unreadable) {
                throw new ClassNotFoundException(name, unreadable);
            }
        }
    }

    interface Start {
        void run() throws Exception;
    }

    static void query(Connection connection) throws SQLException {
        connection.createStatement().execute("values (1)");
    }

    public static void main(String[] args) throws Exception {
        ClassLoader loader = new TalkativeLoader();
        Start hsqldb = () -> query((Connection) loader.loadClass("org.hsqldb.jdbc.JDBCDriver")
                .getMethod("getConnection", String.class, java.util.Properties.class)
                .invoke(null, "jdbc:hsqldb:mem:crowd", new java.util.Properties()));
        List<Start> starts = List.of(
                () -> LoggerFactory.getLogger("app.crowd").info("crowd: Logback"),
                () -> LogManager.getLogger("app.crowd").info("crowd: Log4j"),
                () -> java.util.logging.Logger.getLogger("app.crowd").info("crowd: JUL"),
                () -> System.out.println("crowd: printed"),
                () -> query(DriverManager.getConnection("jdbc:h2:mem:")),
                () -> query(DriverManager.getConnection("jdbc:sqlite::memory:")),
                hsqldb, hsqldb);
        CyclicBarrier together = new CyclicBarrier(starts.size());
        List<Thread> threads = starts.stream().map(start -> new Thread(() -> {
            try {
                together.await();
                start.run();
            } catch (Exception failure) {
                throw new IllegalStateException(failure);
            }
        })).toList();
        threads.forEach(Thread::start);
        for (Thread thread : threads) {
            thread.join();
        }
        System.out.println("ready");
        System.in.read();
    }
}
