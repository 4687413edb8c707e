// How values print and page, compared with what the program itself sees in them.

import { describe, expect, test } from "vitest";

import type * as api from "../../ui/src/backend/bindings.ts";
import { ALL_JDKS } from "../harness/index.ts";
import { sharedRig, values } from "./rig.ts";
import { collections, PRINTS, program, TEXTS } from "./value-cases.ts";

const withoutIds = (text: string) => text.replaceAll(/#\d+/g, "#N");
const byCase = <T>(cases: string[], results: T[]) => Object.fromEntries(cases.map((name, at) => [name, results[at]]));

describe.each(ALL_JDKS)("on JDK $name", (jdk) => {
  const version = Number(jdk.name);
  const jvmOptions = version > 8 ? ["--add-opens=java.base/java.util=ALL-UNNAMED"] : [];
  const rig = sharedRig({ "app.Values": program(version) }, { jdk, jvmOptions });

  const stopIn = (method: string) => rig.stopAt(method, `app.Values.${method}`);
  const page = (objectId: api.ObjectRef | null, args: object = {}) => rig.ok("jdwp_get_fields", { objectId, ...args });
  const pageOf = async (expression: string, args: object = {}) => page(await rig.objectId(expression), args);

  async function everyEntry(objectId: api.ObjectRef | null, limit: number): Promise<api.Variable[]> {
    const entries: api.Variable[] = [];
    for (let offset: number | null = 0; offset !== null;) {
      const part: api.Fields = await page(objectId, { offset, limit });
      entries.push(...part.entries);
      offset = part.nextOffset;
      if (offset === null) expect(part.total, part.object).toBe(entries.length);
    }
    return entries;
  }

  test("the pages of a collection are what its iterator gives", async () => {
    const { job } = await stopIn("collections");
    const list = async ({ objectId }: api.Variable) =>
      (await everyEntry(objectId, 12)).map(({ name, value }, at) => (name === `[${at}]` ? value : `${name}=${value}`));
    const all = await everyEntry(await rig.objectId("all"), 50);
    const listed: string[] = [];
    for (let at = 0; at < all.length; at += 8) {
      listed.push(...(await Promise.all(all.slice(at, at + 8).map(list))).map((items) => items.join(",")));
    }
    const cases = collections(version);
    expect(byCase(cases, listed)).toEqual(byCase(cases, (await rig.finish(job)).split(";")));
  });

  test("numbers, times and the like read as their toString", async () => {
    const { job } = await stopIn("texts");
    const shown = (await everyEntry(await rig.objectId("all"), 50)).map(({ value }) => value.replace(/^.*?\) /, ""));
    expect(byCase(TEXTS, shown)).toEqual(byCase(TEXTS, (await rig.finish(job)).split(";")));
  });

  test("values print exactly, cycles end, and no toString runs", async () => {
    const { job } = await stopIn("prints");
    const shown = (await everyEntry(await rig.objectId("all"), 50)).map(({ value }) => withoutIds(value));
    expect(byCase(Object.keys(PRINTS), shown)).toEqual(PRINTS);
    expect(await rig.evaluate("point")).toMatch(/^Object#\d+ \(app.Point\) \{x=1, label="a"\}$/);
    expect(await rig.finish(job)).toBe("0");
  });

  test("fields include inherited and hidden ones, and a class lists its statics", async () => {
    await stopIn("prints");
    expect(values((await pageOf("derived")).entries)).toEqual({ id: "2", "Base.id": "1", kind: '"base"' });
    expect(await pageOf("derived", { offset: 1, limit: 1 })).toMatchObject({ total: 3, nextOffset: 2 });
    expect(values((await pageOf("type")).entries)).toMatchObject({ "static made": "5" });
    expect((await pageOf("primitive")).text).not.toContain("static ");
    expect(Object.keys(values((await pageOf("unknown")).entries))).toEqual(["c"]);
  });

  test("an assertion takes a value's own text", async () => {
    await stopIn("prints");
    const matches = async (expression: string, expected: string) =>
      (await rig.ok("jdwp_assert_expression", { expression, expected })).matches;
    for (const expected of ["a\nb", "a\\nb", '"a\\nb"']) expect(await matches("lines", expected), expected).toBe(true);
    expect([await matches("lines", "a"), await matches("price", "12.5")]).toEqual([false, false]);
    expect(await matches("price", "12.50")).toBe(true);
  });

  test("a collected object is an error", async () => {
    const { job } = await stopIn("prints");
    const objectId = await rig.objectId("stray");
    await rig.finish(job);
    await rig.run("app.Values.collect").result();
    expect((await rig.fails("jdwp_get_fields", { objectId })).code).toBe("OBJECT_NOT_FOUND");
  });

  test("large values are capped and paged, and leave their neighbours alone", async () => {
    const { stop } = await stopIn("large");
    const locals = values(stop.locals);
    expect(locals).toMatchObject({
      million: expect.stringMatching(/size=1000000 \{0=0, 1=-1, .*…\}$/),
      uncounted: expect.stringMatching(/size>=\d+ \[0, 37, .*…\]$/),
      huge: expect.stringMatching(/^"x+"… \(length 5000005, Object#\d+\)$/),
      small: "7",
    });
    for (const text of Object.values(locals)) expect(text.length, text).toBeLessThan(260);
    for (const name of ["huge", "nested", "million"]) expect((await rig.evaluate(name))?.length).toBeLessThan(4100);

    expect(await pageOf("million", { offset: 3000, limit: 2 })).toMatchObject({
      entries: [{ name: "3000", value: "-3000" }, { name: "3001" }],
      total: 1000000,
      nextOffset: 3002,
    });
    const tooDeep = await rig.fails("jdwp_get_fields", { objectId: await rig.objectId("million"), offset: 500000 });
    expect(tooDeep.text).toMatch(/10000.*toArray/s);
    expect(values((await pageOf("million", { raw: true })).entries)).toMatchObject({ size: "1000000" });
    expect(values((await pageOf("keys", { offset: 999999 })).entries)).toEqual({ "[999999]": "999999" });
    expect(await pageOf("keys", { offset: 4000000000 })).toMatchObject({ entries: [], nextOffset: null });
    expect(await pageOf("uncounted")).toMatchObject({ total: null, nextOffset: 50 });
    expect(await pageOf("huge", { offset: 4999801 })).toMatchObject({
      entries: [{ value: `"${"x".repeat(199)}😀"` }, { name: "[5000002..5000005]", value: '"end"' }],
      total: 5000005,
      nextOffset: null,
    });
  });

  test("a list whose links loop ends, and one without its array shows its fields", async () => {
    await stopIn("broken");
    expect(await pageOf("looped")).toMatchObject({ entries: [{ value: "0" }], total: 3, nextOffset: null });
    expect(values((await pageOf("gutted")).entries)).toMatchObject({ elementData: "null", size: "3" });
  });
});
