// Field breakpoints and logpoints.

import { expect, test } from "vitest";

import { sharedRig, stopOf, values } from "./rig.ts";

const rig = sharedRig({
  "app.Stock": `class Stock {
    static String owner;
    int count;
    Stock(int count) {
      this.count = count; // @construct
    }
    static int run() {
      Stock first = new Stock(1), second = new Stock(2);
      first.count = 10; // @first
      second.count = 20; // @second
      owner = "shop"; // @owner
      return first.count; // @read
    }
  }`,
});

const count = { className: "app.Stock", fieldName: "count" };
const nextLine = async () => (await rig.next()).summary.at?.line;

test("a write stops its thread before it happens, with the old and new value", async () => {
  const set = await rig.ok("jdwp_set_field_breakpoint", { ...count, mode: "modification" });
  expect(set.text).toMatch(/reflection.*VarHandle/);
  rig.run("app.Stock.run");
  const reply = await rig.ok("jdwp_resume_until_event");
  expect(reply.text).toContain(`field_breakpoint=${set.breakpointId})`);
  expect(stopOf(reply).summary).toMatchObject({ allThreads: false, at: { line: rig.line("construct") } });
  expect(values(stopOf(reply).details)).toMatchObject({ $oldValue: "0", $newValue: "1" });
  expect(await rig.evaluate('$fieldName + " " + $mode + " " + $object.count')).toBe('"count modification 0"');
});

test("mode both is one breakpoint, and constructors can be left out", async () => {
  const { breakpointId } = await rig.ok("jdwp_set_field_breakpoint", {
    ...count,
    mode: "BOTH",
    excludeConstructors: true,
  });
  const job = rig.run("app.Stock.run");
  for (const marker of ["first", "second", "read"]) {
    expect((await rig.next()).summary).toMatchObject({ breakpointId, at: { line: rig.line(marker) } });
  }
  expect([await rig.evaluate("$oldValue"), await rig.evaluate("$newValue")]).toEqual(["10", "null"]);
  expect(await rig.events("FIELD_MODIFICATION")).toHaveLength(2);
  expect(await rig.events("FIELD_ACCESS")).toHaveLength(1);
  expect(await rig.finish(job)).toBe("10");
});

test("a condition sees the values", async () => {
  await rig.ok("jdwp_set_field_breakpoint", { ...count, mode: "modify", condition: "$newValue - $oldValue == 18" });
  rig.run("app.Stock.run");
  expect(await nextLine()).toBe(rig.line("second"));
});

test("a static field has no object", async () => {
  const owner = { className: "app.Stock", fieldName: "owner", mode: "write" };
  await rig.ok("jdwp_set_field_breakpoint", owner);
  rig.run("app.Stock.run");
  expect(await nextLine()).toBe(rig.line("owner"));
  expect([await rig.evaluate("$object"), await rig.evaluate("$newValue")]).toEqual(["null", '"shop"']);
  const objectFilterId = await rig.objectId("first");
  expect((await rig.fails("jdwp_set_field_breakpoint", { ...owner, objectFilterId })).message).toContain("static");
});

test("one object can be watched alone", async () => {
  const { job } = await rig.stopAt("first", "app.Stock.run");
  await rig.ok("jdwp_set_field_breakpoint", { ...count, mode: "both", objectFilterId: await rig.objectId("second") });
  expect(await nextLine()).toBe(rig.line("second"));
  expect(await rig.finish(job)).toBe("10");
});

test("one thread can be watched alone", async () => {
  const { threadId, breakpointId } = await rig.stopAt("first", "app.Stock.run", { suspendPolicy: "thread" });
  await rig.ok("jdwp_clear_breakpoint", { breakpointId });
  await rig.ok("jdwp_set_field_breakpoint", { ...count, mode: "access", threadFilterId: threadId });
  expect(await rig.run("app.Stock.run", "other").result()).toBe("10");
  expect((await rig.next()).summary).toMatchObject({ threadId, at: { line: rig.line("read") } });
});

test("a logpoint records each write", async () => {
  await rig.ok("jdwp_set_field_logpoint", { ...count, mode: "write", expression: '$oldValue + " to " + $newValue' });
  expect(await rig.run("app.Stock.run").result()).toBe("10");
  const written = (await rig.events("FIELD_LOGPOINT")).map(({ summary }) => /\d+ to \d+/.exec(summary)?.[0]);
  expect(written).toEqual(["0 to 1", "0 to 2", "1 to 10", "2 to 20"]);
});

test("an unknown field or mode is refused, naming the known ones", async () => {
  await rig.run("app.Stock.run").result();
  const misspelt = await rig.fails("jdwp_set_field_breakpoint", { ...count, fieldName: "cuont", mode: "both" });
  expect(misspelt.text).toContain("count");
  expect((await rig.fails("jdwp_set_field_breakpoint", { ...count, mode: "peek" })).text).toContain("modification");
});
