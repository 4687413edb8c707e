// Moving a stopped thread: steps, run to line, pop frame and force return.

import { describe, expect, test } from "vitest";

import { sharedRig, stopOf, values } from "./rig.ts";

const rig = sharedRig({
  "app.Steps": `import java.lang.reflect.Proxy;
  import java.util.concurrent.Semaphore;
  class Steps {
    static int entered, cleaned;
    static final Semaphore GATE = new Semaphore(0);
    static int run() {
      entered = cleaned = 0;
      int sum = outer(inner(2)); // @calls
      String text = String.valueOf(sum).concat(name()); // @jdk
      sum += guarded(); // @guarded
      return sum + entered * 1000 + cleaned * 10000; // @last
    }
    static int inner(int value) {
      entered++; // @inner
      return value + 1; // @innerEnd
    }
    static int outer(int value) {
      return value * 10; // @outer
    }
    static String name() {
      return "steps"; // @name
    }
    static int guarded() {
      try {
        return Integer.parseInt("5"); // @try
      } finally {
        cleaned++;
      }
    }
    static int slow() {
      GATE.acquireUninterruptibly(); // @slow
      return 1; // @afterSlow
    }
    static void open() {
      GATE.release(); // @open
    }
    interface Service { int serve(); }
    static class Real implements Service {
      public int serve() {
        return 9; // @serve
      }
    }
    static int proxied() {
      Service service = (Service) Proxy.newProxyInstance(Steps.class.getClassLoader(), new Class<?>[] { Service.class },
          (proxy, method, arguments) -> method.invoke(new Real()));
      return service.serve(); // @proxy
    }
    static int failing() {
      try {
        return fail();
      } catch (IllegalStateException e) {
        return -1; // @caught
      }
    }
    static int fail() {
      throw new IllegalStateException(); // @fail
    }
  }`,
});

const RUN = "app.Steps.run";
const lineAfter = async (kind: "over" | "into" | "out", args = {}) => (await rig.step(kind, args)).summary.at?.line;

describe("a step", () => {
  test("over passes the calls of a line", async () => {
    const { job } = await rig.stopAt("calls", RUN);
    const reply = await rig.ok("jdwp_step_over", { wait: true });
    expect(reply.text).toMatch(new RegExp(`Event fired at app\\.Steps:${rig.line("jdk")}\\. .*via=step\\)`));
    expect(values(stopOf(reply).locals)).toEqual({ sum: "30" });
    expect(await rig.events("STEP")).toHaveLength(1);
    expect(await rig.finish(job)).toBe("11035");
  });

  test("that is not waited for lands in the next wait", async () => {
    const { threadId } = await rig.stopAt("calls", RUN);
    expect(await rig.ok("jdwp_step_over", { threadId })).toMatchObject({ status: "stepping", stop: null });
    expect((await rig.next()).summary).toMatchObject({ cause: "step", at: { line: rig.line("jdk") } });
  });

  test("into skips the JDK", async () => {
    await rig.stopAt("jdk", RUN);
    expect(await lineAfter("into")).toBe(rig.line("name"));
  });

  test("into a chosen call passes the others", async () => {
    await rig.stopAt("calls", RUN);
    const { summary, locals } = await rig.step("into", { methodName: "outer" });
    expect([summary.at?.line, values(locals)]).toEqual([rig.line("outer"), { value: "3" }]);
  });

  test("into a chosen call passes a proxy", async () => {
    await rig.stopAt("proxy", "app.Steps.proxied");
    expect(await lineAfter("into", { methodName: "serve" })).toBe(rig.line("serve"));
  });

  test("into a call that the line lacks goes over the line, and says so", async () => {
    await rig.stopAt("calls", RUN);
    expect(await rig.step("into", { methodName: "name" })).toMatchObject({
      summary: { at: { line: rig.line("jdk") } },
      notes: [expect.stringContaining("no method name")],
    });
  });

  test.each([
    ["out", "inner", "calls", "3"],
    ["over", "name", "jdk", '"steps"'],
  ] as const)("%s that leaves %s shows the returned value", async (kind, from, to, returned) => {
    await rig.stopAt(from, RUN);
    const { summary, details } = await rig.step(kind);
    expect([summary.at?.line, values(details)]).toEqual([rig.line(to), { returned }]);
  });

  test("out of a method that throws lands in the handler, with no value", async () => {
    await rig.stopAt("fail", "app.Steps.failing");
    expect(await rig.step("out")).toMatchObject({ summary: { at: { line: rig.line("caught") } }, details: [] });
  });

  test("is cancelled by another stop on its thread", async () => {
    const { job } = await rig.stopAt("calls", RUN);
    const { breakpointId } = await rig.breakAt("outer");
    expect((await rig.step("over")).summary).toMatchObject({ cause: "breakpoint", breakpointId });
    expect(await rig.events("STEP_INTERRUPTED")).toHaveLength(1);
    expect(await rig.finish(job)).toBe("11035");
  });

  test("is not cancelled by a logpoint or a false condition that calls a method", async () => {
    await rig.stopAt("calls", RUN);
    await rig.ok("jdwp_set_logpoint", { ...rig.at("inner"), expression: "name()" });
    await rig.breakAt("outer", { condition: "name().isEmpty()" });
    expect(await lineAfter("over")).toBe(rig.line("jdk"));
    expect(await rig.events("LOGPOINT")).toHaveLength(1);
  });

  test("onto a breakpoint stops once", async () => {
    const { job } = await rig.stopAt("calls", RUN);
    await rig.breakAt("jdk");
    expect(await lineAfter("over")).toBe(rig.line("jdk"));
    expect(await rig.finish(job)).toBe("11035");
  });

  test("onto a breakpoint stops once, also when a method is called there", async () => {
    const { job } = await rig.stopAt("calls", RUN);
    await rig.breakAt("jdk");
    expect(await lineAfter("over")).toBe(rig.line("jdk"));
    expect(await rig.evaluate("name()")).toBe('"steps"');
    expect((await rig.step("over")).summary.at?.line).toBe(rig.line("guarded"));
    expect(await rig.finish(job)).toBe("11035");
  });

  test("followed by an evaluation that passes a breakpoint does not make the thread miss it", async () => {
    await rig.stopAt("calls", RUN);
    await rig.breakAt("name");
    expect(await lineAfter("over")).toBe(rig.line("jdk"));
    expect(await rig.evaluate("name()")).toBe('"steps"');
    expect((await rig.next({ timeoutMs: 10_000 })).summary.at?.line).toBe(rig.line("name"));
  });

  test("that is pending keeps a wait from releasing other stops", async () => {
    const { threadId } = await rig.stopAt("slow", "app.Steps.slow", { suspendPolicy: "thread" });
    await rig.breakAt("open", { suspendPolicy: "thread" });
    rig.run("app.Steps.open", "opener");
    await rig.awaitUnseen(1);
    const opener = (await rig.next()).summary.threadId;
    await rig.ok("jdwp_step_over", { threadId });
    expect((await rig.ok("jdwp_resume_until_event", { timeoutMs: 200 })).status).toBe("still_waiting");
    await rig.thread("opener", { suspended: true });
    await rig.ok("jdwp_resume_thread", { threadId: opener });
    expect((await rig.next()).summary).toMatchObject({ threadId, at: { line: rig.line("afterSlow") } });
  });

  test("needs a stop", async () => {
    expect((await rig.fails("jdwp_step_over")).code).toBe("NO_STOP");
  });
});

describe("run to line", () => {
  test("stops there once, and leaves no breakpoint", async () => {
    const { job, breakpointId } = await rig.stopAt("calls", RUN);
    expect((await rig.next({ lineNumber: rig.line("last") })).summary.at?.line).toBe(rig.line("last"));
    expect((await rig.ok("jdwp_overview")).breakpoints).toMatchObject([{ breakpointId }]);
    await rig.ok("jdwp_clear_breakpoint", { breakpointId });
    await rig.finish(job);
    expect(await rig.run(RUN).result()).toBe("11035");
  });

  test("is forgotten when something else stops first", async () => {
    const { job } = await rig.stopAt("calls", RUN);
    const { breakpointId } = await rig.breakAt("outer");
    expect((await rig.next(rig.at("last"))).summary.breakpointId).toBe(breakpointId);
    expect(await rig.finish(job)).toBe("11035");
  });
});

describe("pop frame", () => {
  test("enters the method again, and what it did stays done", async () => {
    const { job, breakpointId } = await rig.stopAt("innerEnd", RUN);
    await rig.ok("jdwp_clear_breakpoint", { breakpointId });
    expect(stopOf(await rig.ok("jdwp_pop_frame")).summary.at?.line).toBe(rig.line("inner"));
    expect(await rig.evaluate("name()")).toBe('"steps"');
    expect(await rig.finish(job)).toBe("12035");
  });

  test("can stay in the caller", async () => {
    await rig.stopAt("innerEnd", RUN);
    expect(stopOf(await rig.ok("jdwp_pop_frame", { reenter: false })).summary.at?.line).toBe(rig.line("calls"));
    expect(await lineAfter("into")).toBe(rig.line("inner"));
  });

  test("is refused under a native frame, and the stop stays", async () => {
    // Reflection makes only a method's first calls through native code, and no other test has the driver call this one.
    await rig.stopAt("try", "app.Steps.guarded");
    expect((await rig.fails("jdwp_pop_frame")).text).toContain("native");
    expect(await lineAfter("over")).toBe(rig.line("try") + 2);
  });
});

describe("force return", () => {
  test("gives the caller the value, and skips finally blocks", async () => {
    const { job } = await rig.stopAt("try", RUN);
    expect(stopOf(await rig.ok("jdwp_force_return", { value: "100 + 1" })).summary.at?.methodName).toBe("run");
    expect(await rig.finish(job)).toBe("1131");
  });

  test.each([{}, { value: '"text"' }])("refuses %j for an int, and the stop stays", async (args) => {
    const { job } = await rig.stopAt("try", RUN);
    expect((await rig.fails("jdwp_force_return", args)).text).toContain("int");
    expect(await rig.finish(job)).toBe("11035");
  });
});
