// What decides whether a hit stops: conditions, hit counts, logpoints and chains. And the lists of all these.

import { describe, expect, test } from "vitest";

import { sharedRig, values } from "./rig.ts";

const rig = sharedRig({
  "app.Loop": `class Loop {
    static int run() {
      int sum = 0;
      for (int i = 1; i <= 5; i++) {
        String name = "n" + i;
        if (i % 2 == 0) open(i);
        sum += i; // @body
      }
      return sum; // @end
    }
    static void open(int round) {
      Thread.yield(); // @gate
    }
  }`,
});

const runLoop = () => rig.run("app.Loop.run");
const nextRound = async () => values((await rig.next()).locals).i;
const logged = async () => (await rig.events("LOGPOINT")).map(({ summary }) => /<([\w ]+)>/.exec(summary)?.[1]);

describe("a breakpoint", () => {
  test("with two method calls in its condition stops where it is true", async () => {
    const condition = 'name.startsWith("n") && name.endsWith("4")';
    const { stop, job, breakpointId } = await rig.stopAt("body", "app.Loop.run", { condition });
    expect(values(stop.locals).i).toBe("4");
    expect(await rig.finish(job)).toBe("15");
    expect(await rig.breakpoint(breakpointId)).toMatchObject({ condition, hits: 1, falseConditions: 4 });
  });

  test.each([
    ["missing > 1", "missing"],
    ["i + 1", "boolean"],
    ["name.charAt(9) == 'x'", "StringIndexOutOfBoundsException"],
  ])("whose condition %s fails stops and shows the error", async (condition, cause) => {
    await rig.breakAt("body", { condition });
    runLoop();
    const { stop, text } = await rig.ok("jdwp_resume_until_event");
    expect(values(stop?.locals ?? []).i).toBe("1");
    expect(text).toContain(cause);
    expect(await rig.events("CONDITION_ERROR")).toMatchObject([{ summary: expect.stringContaining(cause) }]);
  });

  test("with a hit count stops from that hit on", async () => {
    await rig.breakAt("body", { hitCount: 4 });
    const job = runLoop();
    expect([await nextRound(), await nextRound()]).toEqual(["4", "5"]);
    expect(await rig.finish(job)).toBe("15");
  });

  test("that suspends nothing records its hits", async () => {
    const { breakpointId } = await rig.breakAt("body", { suspendPolicy: "NONE" });
    expect(await runLoop().result()).toBe("15");
    await expect
      .poll(() => rig.events("BREAKPOINT"))
      .toMatchObject(Array.from({ length: 5 }, () => ({ breakpointId })));
  });

  test("and a logpoint on one line both act on one pass", async () => {
    await rig.ok("jdwp_set_logpoint", { ...rig.at("end"), expression: '"<" + sum + ">"' });
    await rig.breakAt("end", { condition: "sum < 0" });
    const { job } = await rig.stopAt("end", "app.Loop.run");
    await rig.breakAt("end");
    expect(await logged()).toEqual(["15"]);
    expect(await rig.finish(job)).toBe("15");
  });

  test("that is cleared stops no more, and cannot be cleared again", async () => {
    const { breakpointId, job } = await rig.stopAt("body", "app.Loop.run");
    expect((await rig.ok("jdwp_clear_breakpoint", { breakpointId })).breakpoints).toMatchObject([{ breakpointId }]);
    expect(await rig.finish(job)).toBe("15");
    expect((await rig.fails("jdwp_clear_breakpoint", { breakpointId })).message).toContain(String(breakpointId));
  });
});

describe("a logpoint", () => {
  test("records each pass where its condition holds", async () => {
    const input = { ...rig.at("body"), expression: '"<" + name + " " + sum + ">"', condition: "i > 3" };
    expect(await rig.ok("jdwp_set_logpoint", input)).toMatchObject({ kind: "logpoint", expression: input.expression });
    expect(await runLoop().result()).toBe("15");
    expect(await logged()).toEqual(["n4 6", "n5 10"]);
  });

  test.each([{ expression: "missing" }, { expression: "sum", condition: "missing" }])(
    "that fails records the error and never stops: %j",
    async (input) => {
      await rig.ok("jdwp_set_logpoint", { ...rig.at("end"), ...input });
      expect(await runLoop().result()).toBe("15");
      const errors = (await rig.events()).filter(({ eventType }) => eventType.endsWith("_ERROR"));
      expect(errors).toMatchObject([{ summary: expect.stringContaining("missing") }]);
    },
  );
});

describe("a chain", () => {
  const gate = async (args: object = {}) =>
    (await rig.ok("jdwp_set_logpoint", { ...rig.at("gate"), expression: "round", ...args })).breakpointId;

  test("stays armed once a logpoint has fired it", async () => {
    const triggerId = await gate();
    const set = await rig.breakAt("body", { triggerBreakpointId: triggerId });
    expect(set).toMatchObject({
      chain: { triggerId, oneShot: false, armed: false },
      text: expect.stringMatching(/WAITING/),
    });
    runLoop();
    expect([await nextRound(), await nextRound()]).toEqual(["2", "3"]);
    expect((await rig.ok("jdwp_overview")).text).toContain("ARMED");
    expect(await rig.events("CHAIN_ARMED")).toHaveLength(1);
  });

  test("that is one-shot goes off after each hit", async () => {
    await rig.breakAt("body", { triggerBreakpointId: await gate(), oneShot: true });
    const job = runLoop();
    expect([await nextRound(), await nextRound()]).toEqual(["2", "4"]);
    expect(await rig.finish(job)).toBe("15");
    expect(await rig.events("CHAIN_DISARMED")).toHaveLength(2);
  });

  test("is not fired by a false condition", async () => {
    await rig.breakAt("body", { triggerBreakpointId: await gate({ condition: "round == 4" }) });
    runLoop();
    expect(await nextRound()).toBe("4");
  });

  test("can be added, disarmed and removed later", async () => {
    const triggerId = await gate();
    const dependentId = (await rig.breakAt("body")).breakpointId;
    expect((await rig.ok("jdwp_set_breakpoint_dependency", { dependentId, triggerId })).chain?.armed).toBe(false);
    runLoop();
    expect(await nextRound()).toBe("2");
    expect((await rig.ok("jdwp_disarm_until_trigger", { dependentId })).chain?.armed).toBe(false);
    expect(await nextRound()).toBe("4");
    await rig.ok("jdwp_disarm_until_trigger", { dependentId });
    expect((await rig.ok("jdwp_clear_breakpoint_dependency", { dependentId })).chain).toBeNull();
    expect(await nextRound()).toBe("5");
    expect((await rig.fails("jdwp_disarm_until_trigger", { dependentId })).code).toBe("INVALID_ARGUMENT");
  });

  test("cannot be a cycle", async () => {
    const first = await gate();
    const second = (await rig.breakAt("body", { triggerBreakpointId: first })).breakpointId;
    const third = (await rig.breakAt("end", { triggerBreakpointId: second })).breakpointId;
    for (const triggerId of [first, third]) {
      const { code } = await rig.fails("jdwp_set_breakpoint_dependency", { dependentId: first, triggerId });
      expect(code).toBe("INVALID_ARGUMENT");
    }
    expect((await rig.breakpoint(first))?.chain).toBeNull();
  });

  test("is armed when its trigger is removed", async () => {
    const triggerId = await gate();
    const { breakpointId } = await rig.breakAt("body", { triggerBreakpointId: triggerId });
    expect((await rig.ok("jdwp_clear_breakpoint", { breakpointId: triggerId })).armed).toEqual([breakpointId]);
    expect(await rig.events("CHAIN_BROKEN")).toHaveLength(1);
    runLoop();
    expect(await nextRound()).toBe("1");
  });
});

describe("watchers", () => {
  const watch = (breakpointId: unknown, label: string, expression: string) =>
    rig.ok("jdwp_attach_watcher", { breakpointId, label, expression });

  test("are evaluated at a stop, each failing on its own, and go with their breakpoint", async () => {
    const { breakpointId, threadId } = await rig.stopAt("end", "app.Loop.run");
    const broken = await watch(breakpointId, "broken", "missing");
    const double = await watch(breakpointId, "double", "sum * 2");
    expect([broken.watcherId, double.watcherId]).toEqual(["w1", "w2"]);
    const { results, text } = await rig.ok("jdwp_evaluate_watchers", { threadId, scope: "current_frame" });
    expect(results).toMatchObject([
      { watcher: { label: "broken" }, value: null, error: expect.stringContaining("missing") },
      { watcher: { label: "double" }, value: "30", error: null },
    ]);
    expect(text).toMatch(/double.*30/);

    await rig.ok("jdwp_detach_watcher", { watcherId: broken.watcherId });
    await rig.fails("jdwp_detach_watcher", { watcherId: broken.watcherId });
    const listed = await rig.ok("jdwp_list_watchers_for_breakpoint", { breakpointId });
    expect(listed.watchers).toMatchObject([{ label: "double", expression: "sum * 2" }]);
    expect((await rig.ok("jdwp_clear_breakpoint", { breakpointId })).watchers).toEqual(listed.watchers);
    await rig.fails("jdwp_attach_watcher", { breakpointId, label: "late", expression: "1" });
  });

  test("run in every frame that is on a breakpoint's line", async () => {
    const { breakpointId, threadId } = await rig.stopAt("gate", "app.Loop.run");
    const caller = await rig.breakAt("body", { lineNumber: rig.line("body") - 1 });
    await watch(breakpointId, "inner", "round");
    await watch(caller.breakpointId, "outer", "name");
    expect((await rig.ok("jdwp_evaluate_watchers", { threadId, scope: "full_stack" })).results).toMatchObject([
      { frameIndex: 0, value: "2" },
      { frameIndex: 1, value: '"n2"' },
    ]);
  });
});

test("all kinds share one id space, and are listed and cleared by kind and text", async () => {
  const ids = [
    await rig.breakAt("body"),
    await rig.ok("jdwp_set_logpoint", { ...rig.at("end"), expression: "sum" }),
    await rig.ok("jdwp_set_exception_breakpoint", { exceptionClass: "java.io.EOFException" }),
    await rig.ok("jdwp_set_field_breakpoint", { className: "java.util.zip.CRC32", fieldName: "crc", mode: "write" }),
  ].map(({ breakpointId }) => breakpointId);
  expect(new Set(ids).size).toBe(4);
  const listed = async (args: object) => (await rig.ok("jdwp_overview", args)).breakpoints.map((it) => it.breakpointId);
  expect(await listed({})).toEqual(ids);
  expect(await listed({ types: "logpoint, field_breakpoint" })).toEqual([ids[1], ids[3]]);
  expect(await listed({ filter: "eofEXCEPTION" })).toEqual([ids[2]]);
  expect((await rig.ok("jdwp_overview", { types: "logpoint,watcher", showEmpty: true })).empty).toEqual(["watcher"]);
  expect((await rig.fails("jdwp_clear", { types: "brakepoint" })).text).toContain("exception_breakpoint");

  expect((await rig.ok("jdwp_clear", { types: "all", filter: "app.Loop" })).breakpoints).toHaveLength(2);
  expect(await listed({})).toEqual(ids.slice(2));
  expect(await runLoop().result()).toBe("15");
});
