// Virtual threads, whose suspension the JVM's debug agent keeps less well than that of platform threads.

import { describe, expect, test } from "vitest";

import { JDK21, JDK25 } from "../harness/index.ts";
import { sharedRig, stopOf } from "./rig.ts";

describe.each([JDK21, JDK25])("virtual threads on JDK $name", (jdk) => {
  const source = `import java.util.concurrent.*;
    import java.util.concurrent.atomic.*;
    import java.util.concurrent.locks.*;
    class Virtual {
      static final Semaphore GATE = new Semaphore(0);
      static int run() throws Exception {
        AtomicInteger sum = new AtomicInteger();
        Thread[] threads = new Thread[6];
        for (int i = 0; i < threads.length; i++) {
          int number = i;
          threads[i] = Thread.ofVirtual().name("virtual-" + i).start(() -> sum.addAndGet(work(number)));
        }
        for (Thread thread : threads) thread.join();
        return sum.get();
      }
      static int work(int number) {
        int square = number * number; // @square
        return square; // @squared
      }
      static void park() { Thread.ofVirtual().name("idle").start(GATE::acquireUninterruptibly); }
      static int one() throws Exception { return alone(() -> work(3)); }
      static int rested() throws Exception { return alone(() -> nap() + 1); }
      static int nap() {
        Thread.yield();
        return 40; // @awake
      }
      static int alone(Callable<Integer> work) throws Exception {
        FutureTask<Integer> task = new FutureTask<>(work);
        Thread.ofVirtual().name("single").start(task);
        return task.get();
      }
      static int wake() throws Exception {
        Semaphore gate = new Semaphore(0);
        Thread sleeper = Thread.ofVirtual().name("sleeper").start(() -> doze(gate, 7));
        while (sleeper.getState() != Thread.State.WAITING) Thread.sleep(1);
        gate.release(); // @wake
        return sleeper.join(java.time.Duration.ofSeconds(20)) ? 1 : 0;
      }
      static void doze(Semaphore gate, int dreams) { gate.acquireUninterruptibly(); }
      static int make() {
        new InheritableThreadLocal<Integer>() {
          protected Integer childValue(Integer own) {
            return own; // @inherit
          }
        }.set(1);
        return Thread.ofVirtual().unstarted(() -> {}).isVirtual() ? 1 : 0;
      }
      static int makeInOne() throws Exception { return alone(Virtual::make); }
      static volatile boolean churns = true;
      static void churn() throws Exception {
        Semaphore room = new Semaphore(100);
        while (churns) {
          room.acquire();
          Thread.ofVirtual().name("brief").start(() -> {
            LockSupport.parkNanos(ThreadLocalRandom.current().nextLong(600_000_000));
            room.release();
          });
        }
        room.acquire(100);
      }
      static void restart() { churns = true; }
      static void calm() { churns = false; }
    }`;
  const rig = sharedRig({ "app.Virtual": source }, { jdk, jvmOptions: ["-Djdk.virtualThreadScheduler.parallelism=2"] });

  test.each(["thread", "all"])(
    "more than there are carriers each stop (%s), step and resume",
    async (suspendPolicy) => {
      await rig.breakAt("square", { suspendPolicy });
      const job = rig.run("app.Virtual.run");
      const stepped = new Set<string>();
      while (stepped.size < 6) {
        const { threadId, threadName, cause, at } = (await rig.next()).summary;
        await rig.thread(threadName, { threadId, isVirtual: true, suspended: true });
        if (cause === "breakpoint") {
          expect(await rig.evaluate("Thread.currentThread().getName()", { threadId })).toBe(`"${threadName}"`);
          await rig.ok("jdwp_step_over", { threadId });
        } else {
          expect(at?.line).toBe(rig.line("squared"));
          stepped.add(threadName);
        }
      }
      expect(await rig.finish(job)).toBe("55");
    },
  );

  test("one that never stopped is listed on request, with its stack", async () => {
    await rig.run("app.Virtual.park").result();
    const idle = async (args: object) => (await rig.ok("jdwp_get_threads", { filter: "idle", ...args })).threads;
    expect(await idle({})).toEqual([]);
    await expect
      .poll(() => idle({ includeVirtualThreads: true }))
      .toMatchObject([{ isVirtual: true, state: "WAITING" }]);
    const [thread] = await idle({ includeVirtualThreads: true });
    expect((await rig.ok("jdwp_get_stack", { threadId: thread?.threadId })).text).toContain("Semaphore");
  });

  test("one stays in its stop when an evaluation passes a breakpoint that holds all threads", async () => {
    const { job } = await rig.stopAt("square", "app.Virtual.one");
    for (let number = 0; number < 20; number++) expect(await rig.evaluate(`work(${number})`)).toBe(`${number ** 2}`);
    expect([await rig.evaluate("number"), job.ended()]).toEqual(["3", false]);
    expect(await rig.finish(job)).toBe("9");
  });

  test("one that is let out of a stop of all threads stops again, and may end while that stands", async () => {
    await rig.breakAt("squared");
    const { job, threadId } = await rig.stopAt("square", "app.Virtual.one");
    await rig.ok("jdwp_resume_thread", { threadId });
    expect((await rig.next({ threadId })).summary.at?.line).toBe(rig.line("squared"));
    expect(await rig.evaluate("square", { threadId })).toBe("9");
    await rig.ok("jdwp_resume_thread", { threadId });
    await expect.poll(async () => (await rig.ok("jdwp_get_threads", { filter: "single" })).threads).toEqual([]);
    await rig.ok("jdwp_dump_locks");
    expect(await rig.finish(job)).toBe("9");
  });

  test("one that never stopped is not let out of a stop of all threads, and runs on after it", async () => {
    const { job } = await rig.stopAt("wake", "app.Virtual.wake");
    const { threads } = await rig.ok("jdwp_get_threads", { filter: "sleeper", includeVirtualThreads: true });
    const threadId = threads[0]?.threadId;
    for (const verb of ["resume_thread", "resume_until_event", "step_over", "pop_frame", "force_return"]) {
      expect((await rig.fails(`jdwp_${verb}`, { threadId })).message, verb).toContain("carrier");
    }
    const { frames } = await rig.ok("jdwp_get_stack", { threadId, maxFrames: 30 });
    const frameIndex = frames.find(({ at }) => at.className === "app.Virtual")?.index;
    expect(await rig.evaluate("dreams + 1", { threadId, frameIndex })).toBe("8");
    expect(await rig.finish(job)).toBe("1");
  });

  test("a frame is popped, unless the thread has blocked and the JVM would skip the call", async () => {
    const fresh = await rig.stopAt("squared", "app.Virtual.one");
    await rig.ok("jdwp_clear_breakpoint", { breakpointId: fresh.breakpointId });
    expect(stopOf(await rig.ok("jdwp_pop_frame")).summary.at?.line).toBe(rig.line("square"));
    expect(await rig.finish(fresh.job)).toBe("9");

    const { job } = await rig.stopAt("awake", "app.Virtual.rested");
    expect((await rig.fails("jdwp_pop_frame")).message).toContain("has blocked before");
    await rig.ok("jdwp_force_return", { value: "50" });
    expect(await rig.finish(job)).toBe("51");
  });

  test.each(["make", "makeInOne"])("the heap is not searched while one is being constructed (%s)", async (method) => {
    const { job } = await rig.stopAt("inherit", `app.Virtual.${method}`, { suspendPolicy: "thread" });
    const search = { className: "java.util.concurrent.Semaphore" };
    expect((await rig.fails("jdwp_get_instances", search)).message).toContain("creating a virtual thread");
    expect(await rig.finish(job)).toBe("1");
    expect((await rig.ok("jdwp_get_instances", search)).instances).not.toEqual([]);
  });

  test("looking at them while they come and go leaves the JVM alive and none suspended", async () => {
    const job = rig.run("app.Virtual.churn");
    let seen = 0;
    for (let round = 0; round < 10 || seen === 0; round++) {
      const looked = await rig.ok("jdwp_get_threads", { filter: "brief", includeVirtualThreads: true, verbose: true });
      seen += looked.threads.length;
      expect((await rig.ok("jdwp_dump_locks")).deadlocks).toEqual([]);
    }
    rig.run("app.Virtual.calm");
    expect(await job.result()).toBe("null");
  });

  test("suspending them while they come and go holds those that are still at work", async () => {
    await rig.run("app.Virtual.restart").result();
    const job = rig.run("app.Virtual.churn");
    const held: unknown[] = [];
    while (held.length < 40) {
      const { threads } = await rig.ok("jdwp_get_threads", { filter: "brief", includeVirtualThreads: true });
      for (const { threadId } of threads.filter((it) => !it.suspended).slice(0, 10)) {
        const { error } = await rig.mcp.call("jdwp_suspend_thread", { threadId });
        if (error) expect(error.message).toMatch(/ended|ending|collected/);
        else held.push(threadId);
      }
    }
    rig.run("app.Virtual.calm", "calmer");
    const atWork = async () =>
      (await rig.ok("jdwp_get_threads", { filter: "brief", includeVirtualThreads: true })).threads;
    await expect.poll(async () => (await atWork()).filter((it) => it.suspended).length).toBe(held.length);
    expect(job.ended()).toBe(false);
    await rig.ok("jdwp_resume");
    expect(await job.result()).toBe("null");
  });
});
