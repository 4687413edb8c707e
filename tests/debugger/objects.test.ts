// Objects by id, marks, instances and the event history.

import { describe, expect, test } from "vitest";

import { sharedRig, values } from "./rig.ts";

const rig = sharedRig({
  "app.Zoo": `class Zoo {
    static class Animal {
      static int printed;
      String name;
      int legs = 4;
      Animal(String name) { this.name = name; }
      public String toString() { printed++; return "an animal called " + name; }
    }
    static class Bird extends Animal { Bird(String name) { super(name); } }
    static class Stray {}
    static final Animal[] ALL = { new Animal("cat"), new Animal("dog"), new Bird("owl") };
    static Object stray;
    static String run() {
      stray = new Stray();
      String visitor = "nobody";
      for (Animal animal : ALL) {
        feed(animal); // @feed
      }
      return visitor + " " + ALL[0].legs;
    }
    static void feed(Animal animal) {}
    static void collect() { stray = null; System.gc(); }
    static void count() {
      for (int i = 1; i <= 120; i++) {
        feed(null); // @count
      }
    }
  }`,
});

const RUN = "app.Zoo.run";

async function stopOnce() {
  const stopped = await rig.stopAt("feed", RUN);
  await rig.ok("jdwp_clear_breakpoint", { breakpointId: stopped.breakpointId });
  return stopped;
}

describe("an object", () => {
  test("is listed without running its code, and printed on request", async () => {
    await stopOnce();
    const objectId = await rig.objectId("animal");
    expect(values((await rig.ok("jdwp_get_fields", { objectId })).entries)).toMatchObject({ name: '"cat"', legs: "4" });
    expect(await rig.evaluate("animal.printed")).toBe("0");
    expect((await rig.ok("jdwp_to_string", { objectId })).text).toContain("an animal called cat");
    const inherited = await rig.ok("jdwp_to_string", { objectId: await rig.objectId("stray") });
    expect(inherited).toMatchObject({
      value: expect.stringContaining("Stray@"),
      note: expect.stringContaining("Object"),
    });
  });

  test("and a local can be changed", async () => {
    const { job, threadId } = await stopOnce();
    const objectId = await rig.objectId("animal");
    expect(await rig.ok("jdwp_set_field", { objectId, fieldName: "legs", value: "3" })).toMatchObject({
      oldValue: "4",
    });
    await rig.ok("jdwp_set_local", { threadId, frameIndex: 0, varName: "visitor", value: "a keeper" });
    expect((await rig.fails("jdwp_set_field", { objectId, fieldName: "legs", value: '"many"' })).text).toContain("int");
    expect((await rig.fails("jdwp_set_local", { varName: "visiter", value: "1" })).text).toContain("visitor");
    expect(await rig.finish(job)).toBe("a keeper 3");
  });

  test("can be asserted on", async () => {
    await stopOnce();
    const check = (expected: string) => rig.ok("jdwp_assert_expression", { expression: "animal.name", expected });
    expect(await check("cat")).toMatchObject({ matches: true, text: expect.stringMatching(/^OK\b/) });
    expect(await check("dog")).toMatchObject({ matches: false, text: expect.stringMatching(/^MISMATCH\b.*cat/s) });
  });

  test("that was collected, or never seen, is an error", async () => {
    const { job } = await stopOnce();
    const collected = await rig.objectId("stray");
    await rig.finish(job);
    await rig.run("app.Zoo.collect").result();
    for (const objectId of [collected, 987654]) {
      expect((await rig.fails("jdwp_get_fields", { objectId })).code).toBe("OBJECT_NOT_FOUND");
    }
  });

  test("is found by its class or a superclass, with no stop", async () => {
    await rig.run(RUN).result();
    const { instances, more } = await rig.ok("jdwp_get_instances", { className: "app.Zoo$Animal" });
    const names = instances.map(
      async ({ objectId }) => values((await rig.ok("jdwp_get_fields", { objectId })).entries).name,
    );
    expect([new Set(await Promise.all(names)), more]).toEqual([new Set(['"cat"', '"dog"', '"owl"']), false]);
    const limited = await rig.ok("jdwp_get_instances", { className: "app.Zoo$Animal", limit: 2 });
    expect([limited.instances.length, limited.more]).toEqual([2, true]);
  });
});

describe("a mark", () => {
  test("names an object in conditions and evaluations, until it is renamed or removed", async () => {
    await stopOnce();
    const objectId = await rig.objectId("ALL[2]");
    expect(await rig.ok("jdwp_mark_instance", { label: "owl", objectId })).toMatchObject({ pinned: true });
    await rig.breakAt("feed", { condition: "animal == $owl" });
    expect((await rig.next()).marks).toMatchObject([{ label: "owl", objectId }]);
    expect(await rig.evaluate("animal.name")).toBe('"owl"');

    await rig.ok("jdwp_rename_mark", { oldLabel: "owl", newLabel: "bird" });
    expect(await rig.evaluate("$bird.name")).toBe('"owl"');
    await rig.fails("jdwp_evaluate_expression", { expression: "$owl" });
    expect((await rig.ok("jdwp_get_locals")).text).toContain("$bird");
    expect((await rig.ok("jdwp_unmark_instance", { label: "bird" })).marks).toHaveLength(1);
    await rig.fails("jdwp_evaluate_expression", { expression: "$bird" });
  });

  test("cannot have a reserved, used or malformed name", async () => {
    await stopOnce();
    const objectId = await rig.objectId("animal");
    await rig.ok("jdwp_mark_instance", { label: "used", objectId });
    for (const label of ["exception", "oldValue", "newValue", "object", "fieldName", "mode", "_this", "used", "a b"]) {
      expect((await rig.fails("jdwp_mark_instance", { label, objectId })).code).toBe("INVALID_ARGUMENT");
    }
  });

  test.each([true, false])("with pin %s decides whether its object can be collected", async (pin) => {
    const { job } = await stopOnce();
    await rig.ok("jdwp_mark_instance", { label: "stray", objectId: await rig.objectId("stray"), pin });
    await rig.finish(job);
    await rig.run("app.Zoo.collect").result();
    expect((await rig.ok("jdwp_overview")).marks).toMatchObject([{ pinned: pin, collected: !pin }]);
    await rig.ok("jdwp_unmark_instance", { label: "stray" });
    expect((await rig.ok("jdwp_get_instances", { className: "app.Zoo$Stray" })).instances).toEqual([]);
  });
});

test("the history is paged, is not consumed by reading, and can be emptied", async () => {
  const { breakpointId } = await rig.ok("jdwp_set_logpoint", { ...rig.at("count"), expression: '"<" + i + ">"' });
  await rig.run("app.Zoo.count").result();
  const read = (args: object) => rig.ok("jdwp_get_events", { breakpointId, ...args });
  const newest = await read({});
  expect(newest.events).toHaveLength(20);
  expect(newest.text).toMatch(/^\d+\. \[s1\] \[LOGPOINT\] .*<120>.* \(\d\d:\d\d:\d\d\.\d{3}\)$/m);
  expect((await read({})).events).toEqual(newest.events);
  const page = await read({ count: 2, before: newest.events[0]?.number });
  expect(page.events.map(({ summary }) => /<(\d+)>/.exec(summary)?.[1])).toEqual(["99", "100"]);
  expect((await read({ count: 1000 })).events).toHaveLength(100);

  expect((await rig.ok("jdwp_clear_events")).cleared).toBeGreaterThanOrEqual(120);
  expect(await rig.events()).toEqual([]);
});
