// Fast probes through swaps and proofs, through the ways in which a session ends, and as the project's setting.

import { describe, expect, test } from "vitest";

import { eventually, JDK17 } from "../harness/index.ts";
import { APPROVED, fastBreak, fastLog, logged, result, SOURCES } from "./probes-programs.ts";
import { fileOf, ownRig, type Rig, sharedRig, values } from "./rig.ts";

const RELOAD = "compile_and_reload_modified_files";

/** How often the JVM has been given new code for a class, by its own log. */
function redefinitions(rig: Rig, className: string): number {
  return rig.jvm.output().split(`redefined name=${className},`).length - 1;
}

const LOGGING = ["-Xlog:redefine+class+load=info"];

describe.each([
  ["with the agent", { agent: true }],
  ["with an agent that comes after the probe", { agent: false }],
  ["with JDWP alone", { jvmOptions: ["-XX:+DisableAttachMechanism"] }],
])("swaps %s", (_, options) => {
  const rig = sharedRig(SOURCES, { ...options, javacOptions: ["-parameters"] });

  test("a probe is no edit, follows its line through a swap, and leaves the swap in place", async () => {
    await result(rig, "Price.run");
    const probe = await fastLog(rig, "price", "each * count");
    expect(await rig.ok(RELOAD)).toMatchObject({ status: "NO_CHANGES" });
    rig.workspace.edit(fileOf("app.Price"), "int each = 2;", "int each = 2;\n each++;");
    expect(await rig.ok(RELOAD)).toMatchObject({ status: "SUCCESS" });
    expect(await rig.breakpoint(probe.breakpointId)).toMatchObject({ state: "BOUND", line: rig.line("price") });
    expect(await result(rig, "Price.run")).toBe("33");
    expect(await logged(rig, probe)).toEqual(["15", "18"]);

    await rig.ok("jdwp_clear", { types: "fast_logpoint" });
    expect([await result(rig, "Price.run"), await result(rig, "Price.parameter")]).toEqual(["33", "count"]);
    expect(await rig.ok(RELOAD)).toMatchObject({ status: "NO_CHANGES" });
  });

  if ("agent" in options) {
    test("what a probe runs proves nothing, and counters outlive a probe", async () => {
      const call = async (className: string, methodName: string) => {
        const { invocationId } = await rig.ok("invoke_java_method", { className, methodName, argsJson: [40] });
        return (await rig.ok("get_invocation", { invocationId })).verdict;
      };
      await call("app.Quote", "of");
      rig.workspace.edit(fileOf("app.Price"), "count / 10", "count / 20");
      await rig.ok(RELOAD);
      const probe = await fastLog(rig, "quote", "Price.rebate(count)");
      expect(await call("app.Quote", "of")).toBe("NOT_REACHED");
      expect(await logged(rig, probe)).toEqual(["2"]);
      await fastLog(rig, "price", "count");
      await rig.ok("jdwp_reset");
      expect(await call("app.Price", "rebate")).toBe("PROVEN");
    });
  }
});

test("a class whose file is not what runs is not rewritten", async () => {
  const rig = await ownRig(SOURCES).open();
  await Promise.all(["Till.run", "Shapes.run", "Price.run"].map((method) => result(rig, method)));
  rig.workspace.edit(fileOf("app.Till"), '"item" + amount', '"thing" + amount');
  rig.workspace.edit(fileOf("app.Shapes"), "NumberFormatException bad", "IllegalStateException bad");
  rig.workspace.edit(fileOf("app.Price"), "public static int rebate", "@Deprecated public static int rebate");
  await rig.workspace.javac(JDK17);
  for (const marker of ["ring", "new", "price"]) {
    const refusal = await rig.fails("jdwp_set_fast_logpoint", { ...rig.at(marker), expression: "1", ...APPROVED });
    expect(refusal.code, marker).toBe("TARGET_MISMATCH");
  }
});

test("a reset, a client's leaving, a disconnect and the backend's exit each restore the class", async () => {
  const rig = await ownRig(SOURCES, { jvmOptions: LOGGING }).open();
  await result(rig, "Till.run");
  const restoredBy = async (leave: () => Promise<unknown>, client = rig as Parameters<typeof fastBreak>[4]) => {
    const before = redefinitions(rig, "app.Till");
    await fastBreak(rig, "ring", "isOver(amount) && amount < 0", {}, client);
    await leave();
    await expect.poll(() => redefinitions(rig, "app.Till")).toBe(before + 2);
    expect([await result(rig, "Till.run"), await result(rig, "Till.takeTested")]).toEqual(["45", "0"]);
  };
  const attachAgain = async (listenings: number) => {
    await eventually(() => rig.jvm.output().split("Listening for transport").length > listenings);
    await rig.attach();
    expect((await rig.ok("jdwp_overview")).breakpoints).toEqual([]);
  };
  await restoredBy(() => rig.ok("jdwp_reset"));
  const other = await rig.join();
  await restoredBy(() => other.mcp.close(), other);
  await restoredBy(() => rig.ok("jdwp_disconnect"));
  await attachAgain(2);
  await restoredBy(async () => process.kill(rig.workspace.backends()[0]!.pid, "SIGTERM"));
});

test("the probes of a killed backend go inert, and the next lists and restores them", async () => {
  const rig = await ownRig(SOURCES, { jvmOptions: LOGGING }).open();
  await result(rig, "Till.run");
  await fastLog(rig, "ring", "amount", { condition: "isOver(amount)" });
  const tested = async () => (await result(rig, "Till.run")) && result(rig, "Till.takeTested");
  expect(await tested()).toBe("10");
  process.kill(rig.workspace.backends()[0]!.pid, "SIGKILL");
  await expect.poll(tested).toBe("0");

  rig.mcp = await rig.workspace.mcp();
  await rig.attach();
  const { breakpoints, text } = await rig.ok("jdwp_overview");
  expect(breakpoints).toMatchObject([{ state: "RECOVERED", kind: "fast_logpoint", expression: "amount" }]);
  expect(text).toContain("RECOVERED");
  await result(rig, "Price.run");
  await fastLog(rig, "price", "count");
  expect(await tested(), "the new session does not wake it").toBe("0");

  const id = breakpoints[0]!.breakpointId;
  expect((await rig.ok("jdwp_restore_fast_logpoints", { id })).text).toContain("[CONSENT REQUIRED]");
  expect(await rig.ok("jdwp_restore_fast_logpoints", { id, ...APPROVED })).toMatchObject({ restored: ["app.Till"] });
  await expect.poll(() => redefinitions(rig, "app.Till")).toBe(2);
  expect((await rig.fails("jdwp_restore_fast_logpoints", { id, ...APPROVED })).code).toBe("INVALID_ARGUMENT");
});

describe("the setting fastConditions", () => {
  const rig = sharedRig(SOURCES);
  const setting = (settings: object) => rig.workspace.write(".hotproof/settings.json", JSON.stringify(settings));
  const ON = { version: 1, fastConditions: true };

  test("without it a hot condition is pointed out", async () => {
    const { breakpointId } = await rig.breakAt("ring", { condition: "amount < 0" });
    await result(rig, "Till.hundred");
    expect((await rig.breakpoint(breakpointId))?.warnings).toEqual([]);
    for (let run = 0; run < 4; run++) await result(rig, "Till.hundred");
    expect((await rig.breakpoint(breakpointId))?.warnings).toEqual([expect.stringContaining("fastConditions")]);
  });

  test("conditions run in the target, and stop, count, log and fail as ordinary ones do", async () => {
    setting(ON);
    const stopping = await rig.breakAt("ring", { condition: "amount % 400000 == 1", hitCount: 2 });
    const at = { ...rig.at("add"), expression: "item", condition: "amount == 5" };
    const logging = await rig.ok("jdwp_set_logpoint", at);
    expect(stopping.warnings).toEqual([expect.stringContaining("runs inside the target")]);
    const job = rig.run("app.Till.million");
    for (const amount of ["400001", "800001"]) {
      const stop = await rig.next();
      expect(stop.summary).toMatchObject({ cause: "breakpoint", breakpointId: stopping.breakpointId });
      expect(values(stop.locals)).toMatchObject({ amount });
    }
    await rig.ok("jdwp_clear_breakpoint", { breakpointId: stopping.breakpointId });
    expect(await rig.evaluate("amount"), "the stopped frame keeps its code").toBe("800001");
    await rig.finish(job);
    expect(await logged(rig, logging)).toEqual(['"item5"']);

    await rig.breakAt("ring", { condition: "item.isEmpty()" });
    const failing = rig.run("app.Till.run");
    expect((await rig.next()).notes).toEqual([expect.stringContaining("CONDITION_ERROR")]);
    await rig.finish(failing);
  });

  test("a line is stopped on once, also when a step or another breakpoint stops there too", async () => {
    setting(ON);
    await result(rig, "Till.run");
    const fast = await rig.breakAt("add", { condition: "amount >= 8" });
    const second = await rig.breakAt("add", { condition: "amount == 9" });
    expect([...fast.warnings, ...second.warnings]).toEqual(Array(2).fill(expect.stringContaining("inside the target")));
    const { breakpointId } = await rig.breakAt("ring", { condition: "amount == 7 || amount == 8" });
    const job = rig.run("app.Till.run");
    await rig.next();
    const landing = async () => {
      const { summary, locals } = await rig.step("over");
      return [summary.cause, summary.at?.line, values(locals).amount];
    };
    expect(await landing()).toEqual(["step", rig.line("add"), "7"]);
    expect((await rig.next()).summary.at?.line).toBe(rig.line("ring"));
    expect(await landing()).toEqual(["breakpoint", rig.line("add"), "8"]);
    expect(values((await rig.next()).locals)).toMatchObject({ amount: "9" });
    expect(await rig.finish(job)).toBe("45");
    expect(await rig.breakpoint(fast.breakpointId)).toMatchObject({ hits: 2 });
    expect(await rig.breakpoint(second.breakpointId)).toMatchObject({ hits: 1 });

    await rig.ok("jdwp_clear_breakpoint", { breakpointId });
    await rig.breakAt("add");
    const again = rig.run("app.Till.run");
    const amounts = [];
    for (let pass = 0; pass < 10; pass++) amounts.push(values((await rig.next()).locals).amount);
    expect(amounts.join("")).toBe("0123456789");
    expect(await rig.finish(again)).toBe("45");
  });

  test("a condition stays ordinary in a method that is running, and when it may assign", async () => {
    setting(ON);
    const job = rig.run("app.Loop.run", "looper");
    await rig.thread("looper", { state: "SLEEPING" });
    const { warnings } = await rig.breakAt("turn", { condition: "turn == 1" });
    expect(warnings).toEqual([expect.stringContaining("A thread is inside the method")]);
    await rig.ok("jdwp_resume");
    rig.run("app.Loop.advance");
    expect((await rig.next()).summary.threadName).toBe("looper");
    await rig.ok("jdwp_reset");
    await result(rig, "Loop.end");
    expect(await job.result()).toBe("1");

    const assigning = await rig.breakAt("ring", { condition: "(amount = 1) < 0" });
    expect(assigning.warnings).toEqual([expect.stringContaining("may assign")]);
    expect(await result(rig, "Till.run")).toBe("10");
  });

  test("a file of another version is ignored, and that is said", async () => {
    setting({ ...ON, version: 2 });
    const { warnings } = await rig.breakAt("ring", { condition: "amount < 0" });
    expect(warnings).toEqual([expect.stringContaining("it has version 2")]);
  });
});
