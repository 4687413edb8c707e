// The compiled path, held against javac: a program computes each case in place, and an evaluation there must agree.

import { describe, expect, test } from "vitest";

import { ALL_JDKS, JDK25 } from "../harness/index.ts";
import { ARROW, BARE, type FrameName, FRAMES, PROGRAM, record } from "./compiled-programs.ts";
import * as interpreted from "./expression-programs.ts";
import { recorded, SEPARATOR } from "./recording.ts";
import { ownRig, type Rig, sharedRig } from "./rig.ts";

const EVALUATE = "jdwp_evaluate_expression";
const OLDEST_AND_NEWEST = ALL_JDKS.filter((jdk) => jdk.name === "8" || jdk === JDK25);
const COMMON = ["static", "instance", "inner", "lambda", "anonymous", "generic"] as const;

interface Frame {
  entry: string;
  cases: string[];
}

/** Several cases share a compile, in a block whose `try` statements keep it from the interpreter. */
async function agrees(rig: Rig, marker: string, { entry, cases }: Frame, together: number, arrow = ARROW) {
  const { job } = await rig.stopAt(marker, entry);
  const ours: string[] = [];
  for (let start = 0; start < cases.length; start += together) {
    const batch = cases.slice(start, start + together);
    const expression = `{ Show.ALL.clear(); ${recorded(batch, arrow)} return Show.ALL; }`;
    const { error } = await rig.mcp.call(EVALUATE, { expression });
    const shown = error ? [] : ((await rig.evaluate("Show.all()")) ?? "").slice(1, -1).split(SEPARATOR);
    ours.push(...batch.map((_, index) => error?.message ?? shown[index] ?? ""));
  }
  const theirs = (await rig.finish(job)).split(SEPARATOR);
  expect(theirs).toHaveLength(cases.length);
  const results = cases.map((text, index) => ({ text, ours: ours[index], javac: theirs[index] }));
  expect.soft(results.filter((result) => result.ours !== result.javac)).toEqual([]);
}

const agreesIn = (rig: Rig, frame: FrameName, together: number) => agrees(rig, frame, FRAMES[frame], together);

describe("on JDK 17", () => {
  const rig = sharedRig({ ...PROGRAM, ...record("record") });
  test.each([...COMMON, "record"] as const)("the %s cases agree with javac", (frame) => agreesIn(rig, frame, 4));
});

describe("the interpreter's cases, when they are compiled", () => {
  const rig = sharedRig({ ...interpreted.PROGRAM, ...interpreted.RECORD });
  const frames = Object.entries(interpreted.FRAMES).filter(([marker]) => marker !== "bare");
  test.each(frames)("the %s cases agree with javac", (marker, frame) => agrees(rig, marker, frame, 50, "=> "));
});

test.each(OLDEST_AND_NEWEST)("on JDK $name, the cases agree with javac", async (jdk) => {
  const isNewest = jdk === JDK25;
  const rig = await ownRig({ ...PROGRAM, ...(isNewest ? record("patterns") : {}) }, { jdk }).open();
  for (const frame of [...COMMON, ...(isNewest ? (["patterns"] as const) : [])]) await agreesIn(rig, frame, 13);
});

test("without -g, fields and numbered parameters work, and a local's error names the cause", async () => {
  const rig = await ownRig(BARE, { javacOptions: ["-g:source,lines"] }).open();
  await agreesIn(rig, "bare", 1);
  rig.run("app.Bare.run");
  await rig.next();
  expect(await rig.evaluate("Optional.of(arg1).map(s -> s + arg0).get()")).toBe('"two5"');
  const { message } = await rig.fails(EVALUATE, { expression: "Optional.of(1).map(n -> inside)" });
  expect(message).toContain("compiled without -g");
});
