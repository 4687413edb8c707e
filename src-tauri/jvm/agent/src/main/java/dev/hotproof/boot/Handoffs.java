package dev.hotproof.boot;

import java.util.Queue;
import java.util.concurrent.ForkJoinWorkerThread;
import java.util.concurrent.ThreadPoolExecutor;

/** Hooks in the JDK's threads, pools and futures that follow a call's work. No task is ever wrapped or replaced. */
public final class Handoffs {
    private static final String[] POOL_LIBRARIES = {
        "java.", "io.netty.", "org.apache.tomcat.", "org.eclipse.jetty.", "org.jboss.threads."
    };
    private static final int POOL_FRAMES = 10;

    private Handoffs() {}

    /** A task that runs once belongs to the call that made it or forked it. */
    public static void adopt(Object task) {
        Call call = Calls.current();
        if (call != null && task != null && !awaitsReply(Calls.ownerOf(task))) {
            Calls.handOut(call);
            Calls.OWNERS.put(task, call);
        }
    }

    /** A thread may run anyone's ForkJoin task while it waits, so a task with no owner runs for no call. */
    public static void runTask(Object task) {
        if (Calls.anyRunning()) {
            Calls.enter(task, release(task));
        }
    }

    /** A stage of a CompletableFuture may be tried several times before it fires, so it keeps its owner. */
    public static void runStage(Object stage) {
        if (Calls.anyRunning()) {
            Calls.enter(stage, ownerOf(stage));
        }
    }

    /** A FutureTask with no owner is plain code of whoever runs it. Periodic ones never come this way. */
    public static void runFuture(Object task) {
        if (Calls.anyRunning()) {
            Call owner = release(task);
            Call current = awaitsReply(owner) ? null : Calls.current();
            Calls.enter(task, current == null ? owner : current);
        }
    }

    /** Periodic work, and the scheduling of it, is no call's. */
    public static void runDetached(Object key) {
        Calls.enter(key, null);
    }

    public static void finish(Object key) {
        Calls.leave(key);
    }

    public static void startThread(Object started) {
        if (Calls.current() == null) {
            return;
        }
        Thread thread = (Thread) started;
        if (!thread.isAlive() && !servesEveryone(thread)) {
            adopt(thread);
        }
    }

    /** A thread that the call started and that now waits on a queue is a worker: its next job may be anyone's. */
    public static void awaitWork() {
        if (Calls.anyRunning()) {
            Calls.leave(Calls.state());
        }
    }

    public static void submit(Object pool, Object queue, Object task) {
        if (!Calls.anyRunning() || task == null) {
            return;
        }
        Call current = Calls.current();
        if (current != null) {
            Calls.handOut(current);
            openLedger(current.pools.get(), pool, queue);
        }
        for (Call call : Calls.spread()) {
            PoolLedger ledger = call.pools.get().get(pool);
            if (ledger != null) {
                ledger.submitted(task, call == current);
            }
        }
    }

    private static void openLedger(IdentityTable<PoolLedger> pools, Object pool, Object queue) {
        try {
            if (pools.get(pool) == null) {
                pools.putIfAbsent(pool, new PoolLedger(((Queue<?>) queue).toArray()));
            }
        } catch (RuntimeException unreadableQueue) {
            // Without a ledger, this pool's plain Runnables are not counted.
        }
    }

    /** Runs again when an override of {@code beforeExecute} calls its super method. */
    public static void beforeExecute(Object pool, Object task) {
        if (!Calls.anyRunning() || !(pool instanceof ThreadPoolExecutor) || Calls.state().inPoolTask) {
            return;
        }
        Call owner = null;
        for (Call call : Calls.spread()) {
            PoolLedger ledger = call.pools.get().get(pool);
            if (ledger != null && ledger.claim(task)) {
                owner = call;
            }
        }
        Calls.ThreadState state = Calls.state();
        state.inPoolTask = true;
        state.scope = new Calls.Scope(pool, owner, null);
    }

    /** A pool's worker unlocks itself after every task, however it ended. Other threads unlock idle workers too. */
    public static void unlockWorker(Object workerThread) {
        if (Calls.anyRunning() && workerThread == Thread.currentThread()) {
            Calls.ThreadState state = Calls.state();
            state.inPoolTask = false;
            state.scope = null;
        }
    }

    /** A call that only lingers gives way to one that can still count the task. */
    private static boolean awaitsReply(Call call) {
        return call != null && call.repliedAt == 0;
    }

    private static Call ownerOf(Object task) {
        Calls.Scope scope = Calls.state().scope;
        return scope != null && scope.key == task ? scope.call : Calls.ownerOf(task);
    }

    private static Call release(Object task) {
        Call owner = ownerOf(task);
        if (owner != null) {
            Calls.OWNERS.put(task, null);
        }
        return owner;
    }

    private static boolean servesEveryone(Thread thread) {
        String type = thread.getClass().getName();
        if (thread instanceof ForkJoinWorkerThread || type.startsWith("java.util.") || type.startsWith("jdk.internal.")) {
            return true;
        }
        StackTraceElement[] frames = new Throwable().getStackTrace();
        for (int i = 0; i < Math.min(frames.length, POOL_FRAMES); i++) {
            if (growsPool(frames[i])) {
                return true;
            }
        }
        return false;
    }

    private static boolean growsPool(StackTraceElement frame) {
        String method = frame.getMethodName();
        if (method.equals("addWorker") || method.equals("startThread") || method.equals("doStartThread")) {
            for (String library : POOL_LIBRARIES) {
                if (frame.getClassName().startsWith(library)) {
                    return true;
                }
            }
        }
        return false;
    }
}
