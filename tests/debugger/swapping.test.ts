// The debugger together with hot swaps and with calls through the agent.

import { beforeAll, describe, expect, test } from "vitest";

import { fileOf, type Rig, sharedRig, stopOf, values } from "./rig.ts";

const RELOAD = "compile_and_reload_modified_files";

const SOURCES = {
  "app.Moved": `class Moved {
    static int run() {
      int value = 1; // @one
      value += 10;
      return value; // @two
    }
  }`,
  "app.Removed": `class Removed {
    static int run() {
      int value = 1;
      Thread.yield(); // @removed
      return value;
    }
  }`,
  "app.Stopped": `class Stopped {
    static int run() { return price(5); }
    static int price(int count) {
      int each = 2; // @each
      return each * count; // @price
    }
  }`,
  "app.Order": `import java.util.logging.Logger;
  public class Order {
    public static int total(int count) {
      Logger.getLogger("order").info("pricing " + count);
      int total = count * 3;
      return total; // @total
    }
    static int bonus() {
      return 1;
    }
    static int run() { return total(1); }
  }`,
};

const TOTAL = { className: "app.Order", methodName: "total", argsJson: [4] };

function testSwaps(rig: Rig, readBack: string) {
  test("a swap of the stopped method names the old frame, which can be entered anew", async () => {
    const { job, threadId, breakpointId } = await rig.stopAt("price", "app.Stopped.run");
    rig.workspace.edit(fileOf("app.Stopped"), "each = 2", "each = 7");
    const reload = await rig.ok(RELOAD);
    expect(reload).toMatchObject({
      status: "SUCCESS",
      readBack,
      caveats: [{ kind: "OLD_FRAMES", message: expect.stringContaining("worker") }],
      reenterable: [{ threadId, threadName: "worker", frameIndex: 0, className: "app.Stopped" }],
    });
    expect(reload.text).toContain("jdwp_pop_frame");
    expect((await rig.ok("jdwp_get_stack")).frames[0]?.at).toMatchObject({
      className: "app.Stopped",
      methodName: null,
    });

    const entered = stopOf(await rig.ok("jdwp_pop_frame", { threadId, frameIndex: 0 }));
    expect(entered.summary.at).toMatchObject({ methodName: "price", line: rig.line("each") });
    expect(await rig.next()).toMatchObject({ summary: { breakpointId }, notes: [] });
    expect(await rig.finish(job)).toBe("35");
  });

  test("two breakpoints follow their lines through a swap", async () => {
    await rig.run("app.Moved.run").result();
    const ids = [(await rig.breakAt("one")).breakpointId, (await rig.breakAt("two")).breakpointId];
    rig.workspace.edit(fileOf("app.Moved"), "int value = 1;", "int added = 100;\n\nint value = 1;");
    rig.workspace.edit(fileOf("app.Moved"), "value += 10;", "value += 10;\nvalue += added;");
    expect((await rig.ok(RELOAD)).status).toBe("SUCCESS");
    const job = rig.run("app.Moved.run");
    for (const [index, marker] of ["one", "two"].entries()) {
      expect(await rig.next()).toMatchObject({
        summary: { breakpointId: ids[index], at: { line: rig.line(marker) } },
        sourceLine: expect.stringContaining(`@${marker}`),
        notes: [],
      });
    }
    expect((await rig.ok("jdwp_overview")).breakpoints).toMatchObject([
      { line: rig.line("one") },
      { line: rig.line("two") },
    ]);
    expect(await rig.finish(job)).toBe("111");
  });
}

describe("through the debugger alone", () => {
  const rig = sharedRig(SOURCES);
  // The first swap comes while the JVM is held, when no agent can be loaded.
  testSwaps(rig, "PARTIAL");
});

describe("with the agent", () => {
  const rig = sharedRig(SOURCES);
  beforeAll(async () => void (await rig.ok("invoke_java_method", TOTAL)));
  testSwaps(rig, "FULL");

  test("a breakpoint whose line a swap deletes says so", async () => {
    await rig.run("app.Removed.run").result();
    const { breakpointId } = await rig.breakAt("removed");
    rig.workspace.edit(fileOf("app.Removed"), "      Thread.yield(); // @removed\n", "");
    await rig.ok(RELOAD);
    const { reason, warnings = [] } = (await rig.breakpoint(breakpointId)) ?? {};
    expect([reason, ...warnings].join(" ")).toMatch(/removed|deleted|gone/);
  });

  test("a call stops at a breakpoint, and is finished by a resume", async () => {
    await rig.breakAt("total");
    const call = await rig.ok("invoke_java_method", TOTAL);
    const { invocationId } = call;
    expect(call).toMatchObject({ state: "STOPPED", result: null, stop: { invocationId } });
    expect(values(stopOf(call).locals)).toEqual({ count: "4", total: "12" });
    expect((await rig.ok("get_invocation", { invocationId })).state).toBe("STOPPED");
    await rig.ok("jdwp_set_local", { varName: "total", value: "99" });
    expect((await rig.ok("jdwp_resume")).stops).toBe(1);
    expect(await rig.ok("get_invocation", { invocationId })).toMatchObject({
      state: "RETURNED",
      result: "99",
      logs: [{ message: "pricing 4" }],
    });
  });

  test("during a stop-all, logs can be read, the agent's threads are hidden, and a call is refused", async () => {
    const { job } = await rig.stopAt("total", "app.Order.run");
    expect((await rig.ok("read_target_application_logs")).data.at(-1)?.message).toBe("pricing 1");
    expect((await rig.mcp.call("get_last_sql_statements")).error?.code).not.toBe("TARGET_SUSPENDED");
    const { threads } = await rig.ok("jdwp_get_threads", { includeSystemThreads: true });
    expect(threads.filter(({ name }) => /hotproof/i.test(name))).toEqual([]);
    const refused = await rig.fails("invoke_java_method", TOTAL);
    expect([refused.code, refused.text]).toEqual(["TARGET_SUSPENDED", expect.stringContaining("jdwp_resume")]);
    expect(await rig.finish(job)).toBe("3");
  });

  async function proveAcrossStop(atStop: () => Promise<void>) {
    await rig.breakAt("total");
    const { data } = await rig.ok("run_and_invoke", TOTAL);
    expect(data).toMatchObject({ verdict: null, hotswap: { status: "SUCCESS" }, invokeResult: { state: "STOPPED" } });
    await atStop();
    await rig.ok("jdwp_resume");
    return rig.ok("get_invocation", { invocationId: data.invokeResult?.invocationId });
  }

  test("a proof that stops gets its verdict when the call ends", async () => {
    rig.workspace.edit(fileOf("app.Order"), "count * 3", "count * 5");
    const ended = await proveAcrossStop(async () => expect(await rig.evaluate("total")).toBe("20"));
    expect(ended).toMatchObject({ result: "20", verdict: "PROVEN", changedMethods: [{ methodName: "total", ran: 1 }] });
  });

  test("changed code that only an evaluation ran is not proven", async () => {
    rig.workspace.edit(fileOf("app.Order"), "return 1;", "return 2;");
    const ended = await proveAcrossStop(async () => expect(await rig.evaluate("bonus()")).toBe("2"));
    expect(ended).toMatchObject({ verdict: "NOT_REACHED", changedMethods: [{ methodName: "bonus", ran: 0 }] });
  });

  test("changed code that only a logpoint ran is not proven", async () => {
    rig.workspace.edit(fileOf("app.Order"), "static int bonus() {", "static int bonus() { Thread.yield();");
    await rig.ok("jdwp_set_logpoint", { ...rig.at("total"), expression: "bonus()" });
    expect((await rig.ok("run_and_invoke", TOTAL)).data.verdict).toBe("NOT_REACHED");
    expect(await rig.events("LOGPOINT")).toHaveLength(1);
  });

  test("a step into swapped code passes over its counters", async () => {
    rig.workspace.edit(fileOf("app.Order"), "int total =", "int total = 1 +");
    await rig.ok(RELOAD);
    await rig.ok("jdwp_set_breakpoint", { className: "app.Order", lineNumber: rig.line("total") - 1 });
    await rig.ok("invoke_java_method", TOTAL);
    expect((await rig.step("into")).summary.at).toMatchObject({ className: "app.Order", line: rig.line("total") });
  });
});
