// Threads, stacks and locks.

import { describe, expect, test } from "vitest";

import { sharedRig, values } from "./rig.ts";

describe("platform threads", () => {
  const rig = sharedRig({
    "app.Deep": `class Deep {
      static int run() { return dive(30); }
      static int abyss() { return dive(3000); }
      static int dive(int depth) {
        if (depth > 0) return dive(depth - 1);
        return depth; // @bottom
      }
      static int shallow() { return dive(0); }
    }`,
    "app.Knots": `import java.util.concurrent.*;
    import java.util.concurrent.locks.*;
    class Knots {
      interface Hold { void during(Runnable action); }
      static Hold monitor() {
        Object lock = new Object();
        return action -> { synchronized (lock) { action.run(); } };
      }
      static Hold of(Lock lock) {
        return action -> { lock.lock(); action.run(); };
      }
      static void tie(String name, Hold one, Hold two) {
        Phaser both = new Phaser(2);
        new Thread(() -> one.during(() -> cross(both, two)), name + "-a").start();
        new Thread(() -> two.during(() -> cross(both, one)), name + "-b").start();
      }
      static void cross(Phaser both, Hold second) {
        both.arriveAndAwaitAdvance();
        second.during(() -> {});
      }
      static void monitors() { tie("monitors", monitor(), monitor()); }
      static void locks() { tie("locks", of(new ReentrantLock()), of(new ReentrantReadWriteLock().writeLock())); }
      static void mixed() { tie("mixed", monitor(), of(new ReentrantLock(true))); }
    }`,
  });

  test("are listed without the JVM's own, unless asked", async () => {
    const { threadId } = await rig.stopAt("bottom", "app.Deep.run", { suspendPolicy: "thread" });
    const { threads, systemThreads, text } = await rig.ok("jdwp_get_threads", { verbose: true });
    expect(threads).toMatchObject([
      { name: "worker", threadId, suspended: true, frameCount: expect.any(Number), at: { line: rig.line("bottom") } },
      { name: "main", suspended: false, isVirtual: false, frameCount: null },
    ]);
    expect(text).toMatch(new RegExp(`${threadId}.*worker|worker.*${threadId}`));
    const all = await rig.ok("jdwp_get_threads", { includeSystemThreads: true });
    expect(all.threads.map(({ name }) => name)).toContain("Reference Handler");
    expect(all.threads).toHaveLength(2 + systemThreads);
  });

  test("a stack folds reflection and keeps the true frame numbers", async () => {
    const { threadId } = await rig.stopAt("bottom", "app.Deep.shallow");
    const folded = await rig.ok("jdwp_get_stack", { threadId });
    const whole = await rig.ok("jdwp_get_stack", { threadId, includeNoise: true, maxFrames: 50 });
    expect(whole.frames).toHaveLength(whole.frameCount);
    expect(whole.text).toContain("java.lang.reflect.Method");
    expect(folded.frames).toEqual(
      whole.frames.filter(({ at }) => !/\.(reflect|invoke)\.|\$\$Lambda/.test(at.className)),
    );
  });

  test("a stack is paged, and every frame has its own locals", async () => {
    const { threadId } = await rig.stopAt("bottom", "app.Deep.run");
    const first = await rig.ok("jdwp_get_stack");
    expect([first.frames.length, first.nextFrame]).toEqual([10, 10]);
    const second = await rig.ok("jdwp_get_stack", { startFrame: 10, maxFrames: 2 });
    expect(second.frames.map(({ index }) => index)).toEqual([10, 11]);
    expect(values((await rig.ok("jdwp_get_locals", { threadId, frameIndex: 11 })).variables)).toEqual({ depth: "11" });
    const beyond = await rig.fails("jdwp_get_locals", { threadId, frameIndex: 500 });
    expect(beyond.code).toBe("INVALID_ARGUMENT");
  });

  test("a huge stack is capped, saying how to get the rest", async () => {
    await rig.stopAt("bottom", "app.Deep.abyss");
    const { frames, frameCount, nextFrame, text } = await rig.ok("jdwp_get_stack", { maxFrames: 1_000_000 });
    expect(frameCount).toBeGreaterThan(3000);
    expect(nextFrame).toBe(frames.length);
    expect(text).toContain("startFrame");
    expect(text.length).toBeLessThan(40_000);
  });

  test("a running thread shows its stack and runs on", async () => {
    const { threadId } = await rig.thread("main");
    const { running, frames } = await rig.ok("jdwp_get_stack", { threadId, maxFrames: 30 });
    expect([running, frames.at(-1)?.at.className]).toEqual([true, "rig.Driver"]);
    expect(await rig.run("app.Deep.run").result()).toBe("0");
  });

  test("an unknown thread is an error", async () => {
    expect((await rig.fails("jdwp_get_stack", { threadId: 987654 })).message).toContain("987654");
  });

  test("a lock dump leaves a stop as it was", async () => {
    const { job } = await rig.stopAt("bottom", "app.Deep.run", { suspendPolicy: "thread" });
    const { deadlocks, text } = await rig.ok("jdwp_dump_locks");
    expect([deadlocks, text.includes("DEADLOCK:")]).toEqual([[], false]);
    await rig.thread("main", { suspended: false });
    expect(await rig.evaluate("depth")).toBe("0");
    expect(await rig.finish(job)).toBe("0");
  });

  test.each(["monitors", "locks", "mixed"])("a deadlock on %s is found, with no breakpoint", async (name) => {
    const [a, b] = [`${name}-a`, `${name}-b`];
    rig.run(`app.Knots.${name}`);
    const cycles = async () => (await rig.ok("jdwp_dump_locks")).deadlocks.map((cycle) => cycle.join());
    await expect.poll(cycles).toContainEqual(expect.stringMatching(`^(${a},${b}|${b},${a})$`));
    const { text } = await rig.ok("jdwp_dump_locks");
    expect(text).toMatch(new RegExp(`DEADLOCK: (${a} -> ${b} -> ${a}|${b} -> ${a} -> ${b})`));

    const { threadId } = await rig.thread(a, { suspended: false });
    const stack = await rig.ok("jdwp_get_stack", { threadId });
    expect(stack.blocked).toMatchObject([
      { threadName: a, ownerName: b },
      { threadName: b, ownerName: a },
    ]);
    expect(stack.frames.map(({ at }) => at.className)).toContain("app.Knots");
    expect(stack.text).toContain(b);
  });
});
