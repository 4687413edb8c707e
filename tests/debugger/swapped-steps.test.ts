// A method is replaced while a step over one of its lines is under way.

import { describe, expect, test } from "vitest";

import { ALL_JDKS, JDK17 } from "../harness/index.ts";
import { fileOf, ownRig, sharedRig } from "./rig.ts";

const SOURCES = {
  "app.Slow": `class Slow {
    static int run() {
      int value = Gate.pass(); // @call
      return value + 1; // @after
    }
    static int other() { return 100; }
  }`,
  // The agent hooks this method.
  "app.Pool": `import java.util.concurrent.*;
  class Pool extends ThreadPoolExecutor {
    int passed;
    Pool() { super(1, 1, 0, TimeUnit.SECONDS, new SynchronousQueue<>()); }
    @Override protected void beforeExecute(Thread thread, Runnable task) {
      passed = Gate.pass(); // @hooked
      passed++;
    }
    static int run() {
      Pool pool = new Pool();
      pool.beforeExecute(null, null);
      return pool.passed;
    }
  }`,
  "app.Gate": `import java.util.concurrent.Semaphore;
  class Gate {
    static final Semaphore OPEN = new Semaphore(0);
    static int pass() {
      OPEN.acquireUninterruptibly();
      return 40;
    }
    static void open() { OPEN.release(); }
  }`,
};

describe.each(ALL_JDKS)("on JDK $name", (jdk) => {
  const rig = sharedRig(SOURCES, { jdk, agent: jdk === JDK17 });

  /** Steps over the call that blocks, makes the change, and lets the call return. */
  async function stepThrough(change: () => Promise<unknown>) {
    const { job, breakpointId } = await rig.stopAt("call", "app.Slow.run");
    await rig.ok("jdwp_clear_breakpoint", { breakpointId });
    await rig.ok("jdwp_step_over");
    await rig.thread("worker", { state: "WAITING" });
    await change();
    rig.run("app.Gate.open", "opener");
    return { job, landing: await rig.next() };
  }

  async function swap(before: string, after: string) {
    rig.workspace.edit(fileOf("app.Slow"), before, after);
    expect((await rig.ok("compile_and_reload_modified_files")).status).toBe("SUCCESS");
  }

  function expectOldFrame({ summary, notes }: Awaited<ReturnType<typeof rig.next>>) {
    expect(summary).toMatchObject({ cause: "step", at: { className: "app.Slow", methodName: null } });
    expect(notes).toContainEqual(expect.stringContaining("replaced during the step"));
  }

  test("a fast probe in that method ends the step in its old code", async () => {
    const probe = { ...rig.at("after"), expression: "value", userApproved: true };
    const { job, landing } = await stepThrough(() => rig.ok("jdwp_set_fast_logpoint", probe));
    expectOldFrame(landing);
    expect(await rig.finish(job)).toBe("41");
  });

  test("a swap of another method of the class leaves the step as it was", async () => {
    const { job, landing } = await stepThrough(() => swap("return 100", "return 200"));
    expect(landing.summary).toMatchObject({ cause: "step", at: { line: rig.line("after") } });
    expect(await rig.finish(job)).toBe("41");
  });

  test("a swap of that method ends the step in its old code", async () => {
    const { job, landing } = await stepThrough(() => swap("value + 1", "value + 2"));
    expectOldFrame(landing);
    expect(await rig.finish(job)).toBe("41");
    expect(await Promise.all(["Slow.run", "Gate.open"].map((it) => rig.run(`app.${it}`).result()))).toContain("42");
  });
});

test("loading the agent ends a step in a method that it hooks in the old code", async () => {
  const rig = await ownRig(SOURCES).open();
  const { job, breakpointId } = await rig.stopAt("hooked", "app.Pool.run");
  await rig.ok("jdwp_clear_breakpoint", { breakpointId });
  await rig.ok("jdwp_step_over");
  await rig.thread("worker", { state: "WAITING" });
  expect((await rig.ok("attach_local_jvm", { pid: rig.jvm.pid })).message).toContain("agent and the debugger");
  rig.run("app.Gate.open", "opener");
  const { summary, notes } = await rig.next();
  expect(summary).toMatchObject({ cause: "step", at: { className: "app.Pool", methodName: null } });
  expect(notes).toContainEqual(expect.stringContaining("replaced during the step"));
  expect(await rig.finish(job)).toBe("41");
});
