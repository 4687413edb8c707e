package dev.hotproof.agent.call;

import dev.hotproof.agent.bytes.Advice;
import dev.hotproof.agent.bytes.Hooks;
import dev.hotproof.agent.jvm.ClassText;
import dev.hotproof.boot.Handoffs;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.ThreadPoolExecutor;
import org.objectweb.asm.tree.ClassNode;
import org.objectweb.asm.tree.MethodNode;

/**
 * Where {@link Handoffs} is called from. Every place is entered anew for each task, because the loop of a worker that
 * was running before a late attach keeps its old code.
 */
public final class HandoffHooks extends Hooks {
    private static final String CONCURRENT = "java/util/concurrent/";
    private static final String STAGES = CONCURRENT + "CompletableFuture$";
    private static final String BEFORE_EXECUTE = "(Ljava/lang/Thread;Ljava/lang/Runnable;)V";
    private static final String TIMED = "(JLjava/util/concurrent/TimeUnit;)";

    private enum Place { MADE, FORKED, SUBMITTED, TASK, STAGE, FUTURE, DETACHED, THREAD, QUEUE, EXECUTE, UNLOCK }

    /** By class, then by the start of a method's name and descriptor. */
    private final Map<String, Map<String, Place>> places = new HashMap<>();

    public HandoffHooks() {
        add("java/lang/Thread", Place.THREAD, "start(");
        add("java/lang/VirtualThread", Place.THREAD, "start(L");
        add(CONCURRENT + "ThreadPoolExecutor", Place.EXECUTE, "execute(");
        add(CONCURRENT + "ThreadPoolExecutor$Worker", Place.UNLOCK, "unlock(");
        add(CONCURRENT + "FutureTask", Place.MADE, "<init>(");
        add(CONCURRENT + "FutureTask", Place.FUTURE, "run(");
        add(CONCURRENT + "ForkJoinTask", Place.MADE, "<init>(");
        add(CONCURRENT + "ForkJoinTask", Place.FORKED, "fork(", "invoke(", "quietlyInvoke(");
        add(CONCURRENT + "ForkJoinTask", Place.TASK, "doExec(");
        String task = "(L" + CONCURRENT + "ForkJoinTask;)";
        add(CONCURRENT + "ForkJoinPool", Place.SUBMITTED, "invoke" + task, "submit" + task, "execute" + task);
        add(CONCURRENT + "ForkJoinPool", Place.DETACHED, "scheduleAtFixedRate(", "scheduleWithFixedDelay(");
        add(STAGES, Place.STAGE, "tryFire(");
        add(STAGES, Place.TASK, "run(");
        for (String queue : Arrays.asList("ArrayBlocking", "LinkedBlocking", "PriorityBlocking", "LinkedTransfer", "Delay")) {
            add(CONCURRENT + queue + "Queue", Place.QUEUE, "take(", "poll" + TIMED);
        }
        // A timed poll of this queue is how a connection pool waits, which says nothing about whose work comes next.
        add(CONCURRENT + "SynchronousQueue", Place.QUEUE, "take(");
        add(CONCURRENT + "LinkedBlockingDeque", Place.QUEUE, "takeFirst(", "takeLast(", "pollFirst" + TIMED, "pollLast" + TIMED);
        // Spring runs a cron task as a chain of one-off tasks.
        add("org/springframework/scheduling/concurrent/ReschedulingRunnable", Place.DETACHED, "schedule(");
    }

    private void add(String path, Place place, String... methods) {
        for (String method : methods) {
            places.computeIfAbsent(path, key -> new HashMap<>()).put(method, place);
        }
    }

    private Map<String, Place> placesIn(String path) {
        return places.get(path.startsWith(STAGES) ? STAGES : path);
    }

    @Override
    protected boolean mayHook(Class<?> loaded) {
        return placesIn(loaded.getName().replace('.', '/')) != null || ThreadPoolExecutor.class.isAssignableFrom(loaded);
    }

    @Override
    protected boolean mayHook(String path, byte[] bytes) {
        return placesIn(path) != null || ClassText.contains(bytes, BEFORE_EXECUTE);
    }

    @Override
    protected boolean weave(ClassLoader loader, ClassNode type) {
        Map<String, Place> here = placesIn(type.name);
        boolean changed = false;
        for (MethodNode method : type.methods) {
            if (!Advice.fits(method)) {
                continue;
            }
            if (method.name.equals("beforeExecute") && method.desc.equals(BEFORE_EXECUTE)) {
                Advice.onEntry(method, new Advice().self().argument(method, 1).call(Handoffs.class, "beforeExecute"));
                changed = true;
            } else if (here != null) {
                for (Map.Entry<String, Place> place : here.entrySet()) {
                    if ((method.name + method.desc).startsWith(place.getKey())) {
                        weave(type, method, place.getValue());
                        changed = true;
                    }
                }
            }
        }
        return changed;
    }

    private static void weave(ClassNode type, MethodNode method, Place place) {
        switch (place) {
            case MADE:
                Advice.onReturn(method, () -> new Advice().self().call(Handoffs.class, "adopt"));
                break;
            case FORKED:
                Advice.onEntry(method, new Advice().self().call(Handoffs.class, "adopt"));
                break;
            case SUBMITTED:
                Advice.onEntry(method, new Advice().argument(method, 0).call(Handoffs.class, "adopt"));
                break;
            case THREAD:
                Advice.onEntry(method, new Advice().self().call(Handoffs.class, "startThread"));
                break;
            case QUEUE:
                Advice.onEntry(method, new Advice().call(Handoffs.class, "awaitWork"));
                break;
            case EXECUTE:
                Advice.onEntry(method, new Advice().self().field(type, "workQueue", "L" + CONCURRENT + "BlockingQueue;")
                        .argument(method, 0).call(Handoffs.class, "submit"));
                break;
            case UNLOCK:
                Advice.onEntry(method, new Advice().field(type, "thread", "Ljava/lang/Thread;").call(Handoffs.class, "unlockWorker"));
                break;
            case TASK:
                scope(type, method, "runTask");
                break;
            case STAGE:
                scope(type, method, "runStage");
                break;
            case FUTURE:
                scope(type, method, "runFuture");
                break;
            default:
                scope(type, method, "runDetached");
        }
    }

    private static void scope(ClassNode type, MethodNode method, String enter) {
        Advice.onReturn(method, () -> new Advice().self().call(Handoffs.class, "finish"));
        Advice.onThrow(type, method, new Advice().self().call(Handoffs.class, "finish"));
        Advice.onEntry(method, new Advice().self().call(Handoffs.class, enter));
    }
}
