package dev.hotproof.agent.call;

import com.google.gson.JsonObject;
import dev.hotproof.agent.channel.Json;
import dev.hotproof.agent.channel.Refusal;
import dev.hotproof.agent.jvm.Reflect;
import dev.hotproof.agent.values.StandIn;
import dev.hotproof.agent.values.Text;
import java.lang.annotation.Annotation;
import java.lang.reflect.AnnotatedElement;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Map;

/** A transaction on each of Spring's transaction managers, on this thread, that is never committed. */
final class Transactions {
    private static final String SPRING = "org.springframework.transaction.";

    private final Target target;
    private final List<String> names = new ArrayList<>();
    private final List<Object> managers = new ArrayList<>();
    private final List<Object> statuses = new ArrayList<>();
    private int suspensions;

    private Transactions(Target target) {
        this.target = target;
    }

    /** Refuses wherever it is plain that the method's work would stand. */
    static Transactions begin(Target target, Object proxied) throws ReflectiveOperationException {
        Class<?> managerType = target.library(SPRING + "PlatformTransactionManager");
        Map<String, Object> contexts = managerType == null ? null : target.beans.candidates(managerType);
        target.beans.requireStarted();
        if (contexts == null || contexts.isEmpty()) {
            throw refusal("this program has no Spring PlatformTransactionManager");
        } else if (Awaited.isReactive(target.method.getReturnType())) {
            throw refusal("a reactive method does not work in the transaction of its caller's thread");
        } else if (proxied != null) {
            refuseWhatLeaves(target, proxied.getClass());
        }
        Transactions transactions = new Transactions(target);
        List<String> order = new ArrayList<>(contexts.keySet());
        // A JDBC manager joins the connection that a JPA one holds, but JPA refuses one that is taken.
        order.sort(Comparator.comparing(name -> isJdbc(target, managerType, name)));
        try {
            for (String name : order) {
                transactions.open(name, target.beans.find(managerType, name).instance);
            }
            transactions.watch();
        } catch (ReflectiveOperationException failure) {
            transactions.rollBack();
            throw refusal("a transaction could not begin: " + Text.summary(Reflect.cause(failure)));
        }
        return transactions;
    }

    private static boolean isJdbc(Target target, Class<?> managerType, String name) {
        try {
            return Reflect.isA(target.beans.find(managerType, name).instance.getClass(),
                    "org.springframework.jdbc.datasource.DataSourceTransactionManager");
        } catch (ReflectiveOperationException failsAgainWhenOpened) {
            return false;
        }
    }

    private static Refusal refusal(String why) {
        return Refusal.invalid("Nothing was called, because rollback cannot be honoured: " + why + ".");
    }

    private static void refuseWhatLeaves(Target target, Class<?> implementation) throws ReflectiveOperationException {
        AnnotatedElement implemented = implementation.getMethod(target.method.getName(), target.method.getParameterTypes());
        boolean propagationKnown = false;
        for (AnnotatedElement place : Arrays.asList(implemented, target.method, implementation, target.type)) {
            for (Annotation annotation : place.getAnnotations()) {
                String name = annotation.annotationType().getName();
                if (name.equals("org.springframework.scheduling.annotation.Async")) {
                    throw refusal("the method is @Async, and runs on another thread");
                } else if (name.matches(".*\\.transaction\\.(annotation\\.)?Transactional") && !propagationKnown) {
                    propagationKnown = true;
                    String propagation = annotation.annotationType().getMethod(name.startsWith(SPRING) ? "propagation" : "value")
                            .invoke(annotation).toString();
                    if (propagation.matches("REQUIRES_NEW|NOT_SUPPORTED|NEVER")) {
                        throw refusal("the method's propagation is " + propagation + ", so it leaves its caller's transaction");
                    }
                }
            }
        }
    }

    private void open(String name, Object manager) throws ReflectiveOperationException {
        Class<?> definition = target.library(SPRING + "TransactionDefinition");
        Object defaults = target.library(SPRING + "support.DefaultTransactionDefinition").getConstructor().newInstance();
        statuses.add(Reflect.accessible(manager.getClass().getMethod("getTransaction", definition)).invoke(manager, defaults));
        managers.add(manager);
        names.add(name);
    }

    /** Spring tells a transaction's synchronizations when it sets the transaction aside. */
    private void watch() throws ReflectiveOperationException {
        Class<?> registry = target.library(SPRING + "support.TransactionSynchronizationManager");
        Class<?> type = target.library(SPRING + "support.TransactionSynchronization");
        if ((Boolean) registry.getMethod("isSynchronizationActive").invoke(null)) {
            Object watcher = new StandIn("Hotproof's rollback").on("suspend", arguments -> suspensions++).as(type);
            registry.getMethod("registerSynchronization", type).invoke(null, watcher);
        }
    }

    /** Sends what JPA has held back, as a commit would. Returns what that threw, or null. */
    Throwable flush() {
        try {
            for (Object status : statuses) {
                if (!(Boolean) Reflect.call(status, "isRollbackOnly")) {
                    Reflect.call(status, "flush");
                }
            }
            return null;
        } catch (ReflectiveOperationException failure) {
            return Reflect.cause(failure);
        }
    }

    JsonObject rollBack() {
        JsonObject outcome = Json.object("managers", Json.strings(names));
        outcome.addProperty("thread", Thread.currentThread().getName());
        outcome.addProperty("suspensions", suspensions);
        Thread.interrupted();
        for (int i = statuses.size() - 1; i >= 0; i--) {
            try {
                Object manager = managers.get(i);
                Reflect.accessible(manager.getClass().getMethod("rollback", target.library(SPRING + "TransactionStatus")))
                        .invoke(manager, statuses.get(i));
            } catch (ReflectiveOperationException failure) {
                outcome.addProperty("failure", names.get(i) + " could not roll back: " + Text.summary(Reflect.cause(failure)));
            }
        }
        return outcome;
    }
}
