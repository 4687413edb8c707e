// Fast breakpoints and logpoints, on JVMs that are reached through JDWP alone.

import { beforeAll, describe, expect, test } from "vitest";

import { ALL_JDKS } from "../harness/index.ts";
import { APPROVED, fastBreak, fastLog, logged, result, SOURCES } from "./probes-programs.ts";
import { ownRig, sharedRig, values } from "./rig.ts";

describe("on JDK 17", () => {
  const rig = sharedRig(SOURCES);
  beforeAll(() => Promise.all(["Till.run", "Shapes.run"].map((method) => result(rig, method))));

  test("nothing is set without consent, and bad input is refused", async () => {
    const asked = await rig.ok("jdwp_set_fast_logpoint", { ...rig.at("ring"), expression: "amount" });
    expect(asked.text).toMatch(/^\[CONSENT REQUIRED\] .*app\.Till.*`amount`/);
    const fails = async (tool: string, args: object) =>
      (await rig.fails(`jdwp_set_fast_${tool}`, { ...rig.at("ring"), ...APPROVED, ...args })).text;
    expect(await fails("logpoint", { expression: "amount", bufferSize: 100 })).toContain("power of two");
    expect(await fails("logpoint", { expression: "amuont" })).toContain("amuont");
    expect(await fails("breakpoint", { condition: "amount" })).toContain("boolean");
    expect(await fails("breakpoint", { condition: "true", suspendPolicy: "none" })).toContain("all or thread");
    expect(await fails("breakpoint", { condition: "true", lineNumber: 1 })).toContain("has no code");
    expect((await rig.ok("jdwp_overview")).breakpoints).toEqual([]);
    expect(await result(rig, "Till.run")).toBe("45");
  });

  test("a true hit among a million stops once, in the program's own frame, until it is armed again", async () => {
    const condition = "amount > limit * 100000";
    const { breakpointId, warnings } = await fastBreak(rig, "ring", condition, { capture: "item" });
    expect(warnings).toEqual([expect.stringContaining("keep the old code")]);
    const job = rig.run("app.Till.million");
    const { stop, text } = await rig.ok("jdwp_resume_until_event");
    expect(text).toContain(`suspended=all, fast_breakpoint=${breakpointId})`);
    expect(stop?.frames[0]).toMatchObject({ index: 0, at: { methodName: "ring", line: rig.line("ring") } });
    expect(stop?.notes).toEqual(['Captured: item = "item700001"']);
    expect(values(stop!.locals)).toMatchObject({ amount: "700001" });
    expect((await rig.step("over")).summary.at?.line).toBe(rig.line("add"));
    expect(await rig.finish(job)).toBe("499999500000");
    expect(await rig.breakpoint(breakpointId)).toMatchObject({ hits: 1, falseConditions: 700_001 });
    expect(await rig.events("FAST_BREAKPOINT")).toHaveLength(1);

    expect(await fastBreak(rig, "ring", condition, { capture: "item" })).toMatchObject({ breakpointId });
    const again = rig.run("app.Till.million");
    expect((await rig.next()).summary.breakpointId).toBe(breakpointId);
    await rig.finish(again);
  });

  test("without stopOnce every true hit stops, and one inside an evaluation does not", async () => {
    await fastBreak(rig, "ring", "isOver(amount)", { stopOnce: false, suspendPolicy: "thread" });
    const job = rig.run("app.Till.run");
    expect(await rig.next()).toMatchObject({ summary: { allThreads: false } });
    expect(await rig.evaluate("rings(9)")).toBe("36");
    expect(await rig.events("BREAKPOINT_SUPPRESSED")).toHaveLength(1);
    expect(values((await rig.next()).locals)).toMatchObject({ amount: "9" });
    expect(await rig.finish(job)).toBe("45");
  });

  test("a throwing condition stops once, is then counted, and never reaches the program", async () => {
    const { breakpointId } = await fastBreak(rig, "ring", "item.isEmpty()");
    const job = rig.run("app.Till.run");
    expect((await rig.next()).notes).toEqual([expect.stringMatching(/^CONDITION_ERROR: .*NullPointerException/)]);
    expect(await rig.finish(job)).toBe("45");
    expect(await result(rig, "Till.run")).toBe("45");
    expect((await rig.breakpoint(breakpointId))?.warnings).toEqual(["Its condition has thrown 2 times."]);
  });

  test("a full ring keeps the newest records and counts the rest", async () => {
    const probe = await fastLog(rig, "ring", "amount", { bufferSize: 16 });
    await result(rig, "Till.hundred");
    const newest = Array.from({ length: 16 }, (_, index) => String(84 + index));
    expect(await logged(rig, probe)).toEqual(newest);
    expect(await rig.events("FAST_LOGPOINT_DROPPED")).toMatchObject([{ summary: expect.stringContaining(" 84 ") }]);
    await result(rig, "Till.run");
    expect((await logged(rig, probe)).slice(16).join("")).toBe("0123456789");
  });

  test("every hit of racing threads is read or counted as dropped", async () => {
    const { breakpointId } = await fastLog(rig, "ring", "amount", { bufferSize: 64 });
    const jobs = ["one", "two"].map((thread) => rig.run("app.Till.million", thread));
    while (!jobs.every((job) => job.ended())) await rig.events();
    expect(await rig.breakpoint(breakpointId)).toMatchObject({ hits: 2_000_000 });
  });

  test("probes share a line and a class with each other and with ordinary breakpoints", async () => {
    const first = await fastLog(rig, "ring", "item.length()", { condition: "amount == 2 || amount == 3" });
    const ordinary = await rig.breakAt("add", { condition: "amount == 9" });
    const second = await fastLog(rig, "ring", "total", { condition: "isOver(amount)" });
    expect([ordinary.breakpointId, second.breakpointId]).toEqual([first.breakpointId + 1, first.breakpointId + 2]);
    const stopsAndEnds = async () => {
      const job = rig.run("app.Till.run");
      expect((await rig.next()).summary).toMatchObject({ cause: "breakpoint", at: { line: rig.line("add") } });
      expect(await rig.finish(job)).toBe("45");
    };
    await stopsAndEnds();
    expect((await rig.events("LOGPOINT_ERROR"))[0]?.summary).toContain("NullPointerException");
    await rig.ok("jdwp_clear_breakpoint", { breakpointId: first.breakpointId });
    await stopsAndEnds();
    expect([await logged(rig, first), await logged(rig, second)]).toEqual([["5"], ["28", "36", "28", "36"]]);
    expect((await rig.ok("jdwp_overview", { types: "fast_logpoint" })).breakpoints).toHaveLength(1);
  });

  test("a probe's own code meets no probe, breakpoint or step", async () => {
    const inner = await fastLog(rig, "over", "amount");
    await fastBreak(rig, "add", "isOver(amount) && amount < 0");
    await rig.breakAt("over");
    const { job } = await rig.stopAt("add", "app.Till.run", { condition: "amount == 9" });
    expect((await rig.step("into")).summary.at).toMatchObject({ methodName: "ring", line: rig.line("add") + 1 });
    expect(await rig.finish(job)).toBe("45");
    expect(await logged(rig, inner)).toEqual([]);
    expect(await rig.events("BREAKPOINT_SUPPRESSED")).toHaveLength(10);
  });

  test("a true hit during a step ends it at the probe", async () => {
    const { breakpointId } = await fastBreak(rig, "add", "amount == 9");
    const { job } = await rig.stopAt("ring", "app.Till.run", { condition: "amount == 9" });
    expect((await rig.step("out")).summary).toMatchObject({ breakpointId, at: { line: rig.line("add") } });
    expect(await rig.finish(job)).toBe("45");
  });

  test("a probe can use a mark", async () => {
    const { job } = await rig.stopAt("ring", "app.Till.run", { condition: "amount == 9" });
    await rig.ok("jdwp_mark_instance", { objectId: await rig.objectId("this"), label: "first" });
    await rig.finish(job);
    await rig.ok("jdwp_clear", { types: "breakpoint" });
    const probe = await fastLog(rig, "ring", "$first.total - total", { condition: "amount == 4" });
    await result(rig, "Till.run");
    expect(await logged(rig, probe)).toEqual(["39"]);
  });

  test("probes fit before super, before new, in a lambda and in a handler", async () => {
    const probes = [
      await fastLog(rig, "super", "size"),
      await fastLog(rig, "new", '"" + z + b + c + s + j + f + d'),
      await fastLog(rig, "new", "many"),
      await fastLog(rig, "lambda", "base"),
      await fastLog(rig, "handler", "bad.getClass().getSimpleName()"),
    ];
    expect(await result(rig, "Shapes.run")).toBe("yes");
    expect(await Promise.all(probes.map((probe) => logged(rig, probe)))).toEqual([
      ["4"],
      ['"true1c210995116277760.50.25"'],
      ["[1, 2]"],
      ["6", "6"],
      ['"NumberFormatException"'],
    ]);
  });

  test("a probe waits for its class, and is in before the initialiser runs", async () => {
    const probe = await fastLog(rig, "square", "side");
    expect(probe.state).toBe("PENDING");
    expect(await result(rig, "Late.run")).toBe("25");
    expect(await logged(rig, probe)).toEqual(["3", "4"]);
  });
});

test.each(ALL_JDKS.filter(({ name }) => name === "8" || name === "25"))("both kinds work on JDK $name", async (jdk) => {
  const rig = await ownRig(SOURCES, { jdk }).open();
  const probe = await fastLog(rig, "ring", "total", { condition: "isOver(amount)" });
  await fastBreak(rig, "add", "before == 36");
  const job = rig.run("app.Till.run");
  expect(values((await rig.next()).locals)).toMatchObject({ amount: "9" });
  expect(await rig.finish(job)).toBe("45");

  rig.run("app.Loop.exit");
  await expect.poll(() => rig.jvm.alive()).toBe(false);
  expect(await logged(rig, probe), "the ring was read as the JVM ended").toEqual(["28", "36"]);
});
