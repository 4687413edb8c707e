// Who holds a thread and who releases it, for one client.

import { describe, expect, test } from "vitest";

import { sharedRig, stopOf, values } from "./rig.ts";

const rig = sharedRig({
  "app.Work": `import java.util.concurrent.*;
  class Work {
    static final Semaphore GATE = new Semaphore(0);
    String name = "work";
    static int run() {
      return new Work().twice(4);
    }
    int twice(int value) {
      int result = value; // @first
      result += value; // @second
      return result;
    }
    static int parked() {
      int patience = 3;
      GATE.acquireUninterruptibly();
      return patience; // @unparked
    }
    static void open() { GATE.release(); }
    static int crowd() throws Exception {
      Thread[] threads = new Thread[4];
      for (int i = 0; i < threads.length; i++) {
        threads[i] = new Thread(() -> { for (int round = 0; round < 5; round++) run(); });
        threads[i].start();
      }
      for (Thread thread : threads) thread.join();
      return threads.length;
    }
  }`,
  "app.Unused": `class Unused {
    static int run() {
      return 1; // @unused
    }
  }`,
});

const RUN = "app.Work.run";
const THREAD = { suspendPolicy: "thread" };

describe("an unseen stop", () => {
  test("is not released by a resume, or for its thread", async () => {
    await rig.breakAt("first", THREAD);
    const job = rig.run(RUN);
    await rig.awaitUnseen(1);
    expect(await rig.ok("jdwp_resume")).toMatchObject({ stops: 0, unseen: [{ threadName: "worker" }] });
    const { threadId } = await rig.thread("worker", { suspended: true });
    await rig.fails("jdwp_resume_thread", { threadId });
    expect((await rig.next()).summary.threadId).toBe(threadId);
    expect(await rig.finish(job)).toBe("8");
  });

  test.each(["jdwp_get_current_thread", "jdwp_get_breakpoint_context"])("is presented by %s", async (tool) => {
    await rig.breakAt("first");
    const job = rig.run(RUN);
    await rig.awaitUnseen(1);
    expect((await rig.ok(tool)).text).toContain("worker");
    expect(await rig.ok("jdwp_resume")).toMatchObject({ stops: 1, unseen: [] });
    expect(await job.result()).toBe("8");
  });

  test("is returned oldest first, and nothing is released meanwhile", async () => {
    await rig.breakAt("first", THREAD);
    for (const [index, name] of ["one", "two", "three"].entries()) {
      rig.run(RUN, name);
      await rig.awaitUnseen(index + 1);
    }
    expect(await rig.next()).toMatchObject({ summary: { threadName: "one" }, unseenStops: 2 });
    expect(await rig.next()).toMatchObject({ summary: { threadName: "two" }, unseenStops: 1 });
    expect(await rig.next()).toMatchObject({ summary: { threadName: "three" }, unseenStops: 0 });
    expect((await rig.ok("jdwp_resume")).stops).toBe(3);
  });

  test.each(["thread", "all"])("is never lost among racing threads that suspend %s", async (suspendPolicy) => {
    await rig.breakAt("first", { suspendPolicy, condition: 'name.startsWith("w")' });
    const job = rig.run("app.Work.crowd");
    const stops = new Map<unknown, number>();
    for (let count = 0; count < 20; count++) {
      const { threadId } = (await rig.next()).summary;
      stops.set(threadId, (stops.get(threadId) ?? 0) + 1);
    }
    expect([...stops.values()]).toEqual([5, 5, 5, 5]);
    expect(await rig.finish(job)).toBe("4");
  });
});

test("the context of a stop has its frames, locals and fields", async () => {
  await rig.stopAt("second", RUN);
  const context = await rig.ok("jdwp_get_breakpoint_context");
  expect(context.frames.slice(0, 2).map(({ at }) => at.methodName)).toEqual(["twice", "run"]);
  expect(values(context.locals)).toMatchObject({ value: "4", result: "4" });
  expect(values(context.thisFields)).toEqual({ name: '"work"' });
  const short = await rig.ok("jdwp_get_breakpoint_context", { maxFrames: 1, includeThisFields: false });
  expect([short.frames.length, short.thisFields]).toEqual([1, []]);
});

test("with no stop there is no current thread and no context", async () => {
  expect(await rig.ok("jdwp_get_current_thread")).toMatchObject({ stop: null, unseenStops: 0 });
  expect((await rig.fails("jdwp_get_breakpoint_context")).code).toBe("NO_STOP");
});

test("a manual hold does not stack, and allows reading but no calls", async () => {
  const job = rig.run("app.Work.parked", "parked");
  const { threadId } = await rig.thread("parked", { state: "WAITING" });
  expect((await rig.fails("jdwp_get_locals", { threadId, frameIndex: 0 })).code).toBe("THREAD_NOT_SUSPENDED");
  expect(await rig.ok("jdwp_suspend_thread", { threadId })).toMatchObject({ changed: true, suspended: true });
  expect(await rig.ok("jdwp_suspend_thread", { threadId })).toMatchObject({ changed: false, suspended: true });
  const { frames } = await rig.ok("jdwp_get_stack", { threadId, maxFrames: 20 });
  const frameIndex = frames.find(({ at }) => at.methodName === "parked")?.index;
  expect(await rig.evaluate("patience + 1", { threadId, frameIndex })).toBe("4");
  await rig.fails("jdwp_evaluate_expression", { threadId, frameIndex, expression: "run()" });
  expect(await rig.ok("jdwp_resume_thread", { threadId })).toMatchObject({ changed: true, suspended: false });

  await rig.ok("jdwp_suspend_thread", { threadId });
  await rig.run("app.Work.open").result();
  expect(job.ended()).toBe(false);
  expect(await rig.ok("jdwp_resume")).toMatchObject({ holds: 1, stops: 0 });
  expect(await job.result()).toBe("3");
});

test("one thread is let out of a stop-all, and releasing the others leaves its next stop", async () => {
  const parked = rig.run("app.Work.parked", "parked");
  const { threadId } = await rig.thread("parked", { state: "WAITING" });
  await rig.breakAt("unparked", THREAD);
  const { job } = await rig.stopAt("first", RUN);
  await rig.evaluate("open()");
  await rig.ok("jdwp_resume_thread", { threadId });
  await rig.awaitUnseen(1);
  expect(await rig.finish(job)).toBe("8");
  await rig.thread("parked", { suspended: true });
  expect((await rig.next()).summary).toMatchObject({ threadId, at: { line: rig.line("unparked") } });
  expect(await rig.evaluate("patience")).toBe("3");
  expect(await rig.finish(parked)).toBe("3");
});

describe("a wait", () => {
  async function reasonOfTimeout() {
    const { status, reasons, text } = await rig.ok("jdwp_resume_until_event", { timeoutMs: 50 });
    expect(status).toBe("still_waiting");
    expect(text).toContain("Status: still_waiting");
    expect(text).toContain("[TIMEOUT]");
    for (const reason of reasons) expect(text).toContain(reason);
    return reasons.join("\n");
  }

  test("that runs out says why nothing stopped", async () => {
    expect(await reasonOfTimeout()).toMatch(/no breakpoint/i);
    const pending = await rig.breakAt("unused");
    expect(await reasonOfTimeout()).toMatch(/app\.Unused/);
    await rig.breakAt("first", { condition: "value < 0" });
    await rig.breakAt("second", { triggerBreakpointId: pending.breakpointId });
    await rig.run(RUN).result();
    const reason = await reasonOfTimeout();
    expect(reason).toMatch(/false/);
    expect(reason).toMatch(/trigger/);
  });

  test("that ran out loses no stop", async () => {
    await rig.breakAt("first");
    await reasonOfTimeout();
    rig.run(RUN);
    await rig.awaitUnseen(1);
    expect((await rig.next()).summary.at?.line).toBe(rig.line("first"));
  });

  test("sends progress, holds up no other tool, and loses no stop when it is cancelled", async () => {
    const { job } = await rig.stopAt("first", RUN);
    const cancel = new AbortController();
    let progress = 0;
    const options = { signal: cancel.signal, onprogress: () => void progress++ };
    const waiting = rig.mcp.call("jdwp_resume_until_event", { timeoutMs: 600_000 }, options);
    await job.result();
    await expect.poll(() => progress).toBeGreaterThan(0);
    expect(
      (await rig.ok("jdwp_get_stack", await rig.thread("main").then(({ threadId }) => ({ threadId })))).running,
    ).toBe(true);
    cancel.abort("enough");
    await expect(waiting).rejects.toThrow("enough");
    await expect.poll(() => rig.workspace.backendLog()).toContain("a request was cancelled");
    rig.run(RUN);
    await rig.awaitUnseen(1);
    expect((await rig.next()).summary.at?.line).toBe(rig.line("first"));
  });

  test("for one thread releases that thread alone", async () => {
    const { threadId } = await rig.stopAt("first", RUN, THREAD);
    rig.run(RUN, "other");
    await rig.awaitUnseen(1);
    await rig.next();
    await rig.breakAt("second", THREAD);
    expect((await rig.next({ threadId })).summary).toMatchObject({ threadId, at: { line: rig.line("second") } });
    const other = (await rig.thread("other", { suspended: true })).threadId;
    expect((await rig.ok("jdwp_get_stack", { threadId: other })).frames[0]?.at.line).toBe(rig.line("first"));
  });

  test("is ended by a reset", async () => {
    const { job } = await rig.stopAt("first", RUN);
    const waiting = rig.ok("jdwp_resume_until_event");
    await job.result();
    await rig.ok("jdwp_reset");
    expect(await waiting).toMatchObject({ status: "no_event", text: expect.stringContaining("[NO_EVENT]") });
  });
});

describe("while threads race into a breakpoint", () => {
  test("a reset releases them all, and none becomes a stop later", async () => {
    await rig.breakAt("first", { condition: 'name.startsWith("w")' });
    const job = rig.run("app.Work.crowd");
    stopOf(await rig.ok("jdwp_resume_until_event"));
    await rig.ok("jdwp_reset");
    expect(await job.result()).toBe("4");
    expect(await rig.ok("jdwp_get_current_thread")).toMatchObject({ stop: null, unseenStops: 0 });
  });

  test("clearing it drops the events that are queued", async () => {
    const condition = "GATE.tryAcquire(1, java.util.concurrent.TimeUnit.DAYS) && false";
    const { breakpointId } = await rig.breakAt("first", { ...THREAD, condition });
    const first = rig.run(RUN, "evaluating");
    await rig.thread("evaluating", { state: "WAITING" });
    const second = rig.run(RUN, "queued");
    const { threadId } = await rig.thread("queued");
    await expect
      .poll(async () => (await rig.mcp.call("jdwp_resume_thread", { threadId })).text)
      .toMatch(/being handled/);
    await rig.ok("jdwp_clear_breakpoint", { breakpointId });
    rig.run("app.Work.open");
    expect([await first.result(), await second.result()]).toEqual(["8", "8"]);
  });
});
