// Evaluations that call into the target: what they run into, and how one that is stuck ends.

import { expect, test } from "vitest";

import { sharedRig, SOON } from "./rig.ts";

const rig = sharedRig({
  "app.Calls": `import java.util.concurrent.*;
  class Calls {
    static final Object LOCK = new Object();
    static final Semaphore GATE = new Semaphore(0), ASKED = new Semaphore(0), LOCKED = new Semaphore(0);
    static int touched;
    static int run() {
      Object slow = new Object() { public String toString() { return "slow " + locked(); } };
      int local = 5;
      return helper(local); // @stop
    }
    static int helper(int value) {
      return value + 1; // @helper
    }
    static int busy() {
      touched = 1;
      try { throw new IllegalStateException(); } catch (IllegalStateException e) { return helper(1); }
    }
    static int locked() {
      synchronized (LOCK) { return 77; }
    }
    static void hoard() {
      synchronized (LOCK) { GATE.acquireUninterruptibly(); }
    }
    static void open() { GATE.release(); }
    static int await() throws InterruptedException {
      System.out.println("awaiting on " + Thread.currentThread().getName());
      GATE.acquire();
      return 1;
    }
    static int spin() {
      while (true) touched++;
    }
    static boolean ask() {
      ASKED.release();
      LOCKED.acquireUninterruptibly();
      return locked() > 0;
    }
    static int own() {
      ASKED.acquireUninterruptibly();
      synchronized (LOCK) {
        LOCKED.release();
        return 3; // @owning
      }
    }
  }`,
});

const RUN = "app.Calls.run";
const THREAD = { suspendPolicy: "thread" };

test("events that invoked code raises are suppressed, and the stop stays current", async () => {
  const { threadId, breakpointId } = await rig.stopAt("stop", RUN);
  const helper = await rig.breakAt("helper");
  await rig.ok("jdwp_set_exception_breakpoint", { className: "java.lang.IllegalStateException" });
  await rig.ok("jdwp_set_field_breakpoint", { className: "app.Calls", fieldName: "touched", mode: "write" });
  expect(await rig.evaluate("busy()")).toBe("2");
  expect((await rig.events()).map(({ eventType }) => eventType).filter((type) => type.endsWith("SUPPRESSED"))).toEqual([
    "FIELD_SUPPRESSED",
    "EXCEPTION_SUPPRESSED",
    "BREAKPOINT_SUPPRESSED",
  ]);
  expect(await rig.ok("jdwp_get_current_thread")).toMatchObject({ stop: { threadId, breakpointId }, unseenStops: 0 });
  expect(await rig.evaluate("helper(local) + helper(local) + local")).toBe("17");
  await rig.thread("main", { suspended: true });
  expect((await rig.next()).summary.breakpointId).toBe(helper.breakpointId);
});

test("a condition may call the method that it guards", async () => {
  const { job } = await rig.stopAt("helper", RUN, { condition: "helper(value) == 6" });
  expect(await rig.finish(job)).toBe("6");
});

test("other holds on the thread are lifted for a call, and restored after it", async () => {
  const { threadId, job } = await rig.stopAt("stop", RUN, THREAD);
  await rig.breakAt("owning");
  await rig.evaluate("ASKED.release()");
  rig.run("app.Calls.own", "owner");
  await rig.awaitUnseen(1);
  expect(await rig.evaluate("LOCKED.drainPermits()", { threadId })).toBe("1");
  expect(await rig.ok("jdwp_resume")).toMatchObject({ stops: 1, unseen: [{ threadName: "owner" }] });
  await rig.thread("worker", { suspended: true });
  await rig.next();
  expect(await rig.finish(job)).toBe("6");
});

test("a thread whose stop is released during a call resumes when the call ends", async () => {
  await rig.breakAt("stop", THREAD);
  const job = rig.run(RUN, "released");
  await rig.next();
  const call = rig.evaluate("await()");
  await rig.jvm.waitFor("awaiting on released");
  await rig.ok("jdwp_resume");
  rig.run("app.Calls.open");
  expect([await call, await job.result()]).toEqual(["1", "6"]);
});

test("a call can be cancelled while its tool still waits", async () => {
  await rig.breakAt("stop");
  const job = rig.run(RUN, "cancelled");
  const { threadId } = (await rig.next()).summary;
  const call = rig.fails("jdwp_evaluate_expression", { expression: "await()" });
  await rig.jvm.waitFor("awaiting on cancelled");
  expect(await rig.ok("jdwp_cancel_evaluation")).toMatchObject({ threadId, ended: true });
  expect((await call).code).toBe("EVALUATION_FAILED");
  expect(await rig.evaluate("Thread.currentThread().isInterrupted()")).toBe("false");
  await rig.fails("jdwp_cancel_evaluation");
  expect(await rig.finish(job)).toBe("6");
});

test("a condition that never ends can be cancelled", async () => {
  await rig.breakAt("stop", { ...THREAD, condition: "await() > 0" });
  const job = rig.run(RUN, "conditional");
  await rig.jvm.waitFor("awaiting on conditional");
  expect((await rig.ok("jdwp_cancel_evaluation")).ended).toBe(true);
  expect((await rig.next()).notes).toEqual([expect.stringMatching(/CONDITION_ERROR.*cancelled/)]);
  expect(await rig.finish(job)).toBe("6");
});

test("the watchdog frees a condition that waits for a lock whose owner is in a queued event", async () => {
  await rig.breakAt("owning", THREAD);
  const owner = rig.run("app.Calls.own", "owner");
  const { job } = await rig.stopAt("stop", RUN, { ...THREAD, condition: "ask()" });
  expect(await owner.result()).toBe("3");
  expect(await rig.events("EVALUATION_UNBLOCKED")).toHaveLength(1);
  expect(await rig.events("EVENT_CANCELLED")).toMatchObject([{ summary: expect.stringContaining("owner") }]);
  expect(await rig.finish(job)).toBe("6");
});

// One test, so that the 20 s pass once.
test("calls stop waiting at 20 s, and end later or are cancelled", async () => {
  rig.run("app.Calls.hoard", "hoarder");
  await rig.thread("hoarder", { state: "WAITING" });
  const { breakpointId } = await rig.breakAt("stop", THREAD);
  await rig.ok("jdwp_attach_watcher", { breakpointId, label: "guarded", expression: "locked() + 1" });
  const jobs = ["a", "b", "c", "d"].map((name) => rig.run(RUN, name));
  await rig.awaitUnseen(4);
  const next = async () => (await rig.next()).summary.threadId;
  const [blocked, printing, watching, spinning] = [await next(), await next(), await next(), await next()];
  const objectId = await rig.objectId("slow");

  const replies = await Promise.all([
    rig.ok("jdwp_evaluate_expression", { threadId: blocked, expression: "locked()" }),
    rig.ok("jdwp_to_string", { threadId: printing, objectId }),
    rig.ok("jdwp_evaluate_watchers", { threadId: watching, scope: "current_frame" }),
    rig.ok("jdwp_evaluate_expression", { threadId: spinning, expression: "spin()" }),
  ]);
  for (const { text } of replies) expect(text).toContain("[STILL_RUNNING]");
  expect(replies[0]).toMatchObject({ value: null, stillRunning: expect.stringContaining("hoarder") });
  expect((await rig.fails("jdwp_get_locals", { threadId: blocked, frameIndex: 0 })).code).toBe("THREAD_BUSY");
  expect((await rig.fails("jdwp_resume_thread", { threadId: blocked })).code).toBe("THREAD_BUSY");
  expect((await rig.ok("jdwp_diagnose")).session?.busyThreads).toHaveLength(4);

  expect((await rig.ok("jdwp_cancel_evaluation", { threadId: spinning })).ended).toBe(true);
  expect(await rig.evaluate("helper(local)", { threadId: spinning })).toBe("6");

  rig.run("app.Calls.open");
  const late = async () => (await rig.events("EVALUATION_COMPLETED_LATE")).map(({ summary }) => summary);
  const results = [/locked\(\).*77/, /slow 77/, /78/].map((pattern) => expect.stringMatching(pattern));
  await expect.poll(late, SOON).toEqual(expect.arrayContaining(results));
  expect(await rig.evaluate("local", { threadId: blocked })).toBe("5");
  await rig.ok("jdwp_resume");
  expect(await Promise.all(jobs.map((job) => job.result()))).toEqual(["6", "6", "6", "6"]);
});
