// What one pass of a hot line costs under a false condition. docs/performance.md has the method.

import { expect, test } from "vitest";

import { JDK17, type Jvm } from "../tests/harness/index.ts";
import { machine, spread } from "./figures.ts";
import { programs } from "./servers.ts";

const WARM_UP_ROUNDS = 3;
const ROUNDS = 9;
const SLOW_PASSES = 2_000;
const FAST_PASSES = 10_000_000;

class Contender {
  readonly nanos: number[] = [];
  #rounds = 0;

  constructor(
    readonly name: string,
    readonly jvm: Jvm,
    readonly passes: number,
  ) {}

  async round(): Promise<void> {
    this.jvm.send(String(this.passes));
    const [, nanos] = await this.jvm.waitFor(new RegExp(`round ${++this.#rounds}: (\\d+) ns`));
    if (this.#rounds > WARM_UP_ROUNDS) this.nanos.push(Number(nanos) / this.passes);
  }
}

test("a false condition on a hot line", async () => {
  const workspace = await programs();
  const lines = workspace.read("bench/Hot.java").split("\n");
  const place = { className: "bench.Hot", lineNumber: lines.findIndex((line) => line.endsWith("// @hot")) + 1 };
  const target = () => workspace.startJvm(JDK17, "bench.Hot", { jdwp: true, fullSpeed: true });
  const mcp = await workspace.mcp();

  const jdi = new Contender("Minimal JDI program", await target(), SLOW_PASSES);
  const args = [String(jdi.jvm.debugPort), String(place.lineNumber)];
  await workspace.startJvm(JDK17, "bench.MinimalJdi", { args, fullSpeed: true });
  const contenders = [jdi, new Contender("No breakpoint", await target(), FAST_PASSES)];
  const checks: (() => Promise<void>)[] = [];
  for (const [name, tool, condition, passes] of [
    ["Ordinary condition", "jdwp_set_breakpoint", "value == -1", SLOW_PASSES],
    ["Fast probe", "jdwp_set_fast_breakpoint", "value == -1", FAST_PASSES],
    ["Fast probe, private field", "jdwp_set_fast_breakpoint", "value == wanted", FAST_PASSES],
  ] as const) {
    const jvm = await target();
    const { connectionId } = await mcp.call("jdwp_connect", { host: "127.0.0.1", port: jvm.debugPort });
    const consent = tool === "jdwp_set_fast_breakpoint" ? { userApproved: true } : {};
    expect((await mcp.call(tool, { ...place, condition, connectionId, ...consent })).error).toBeNull();
    contenders.push(new Contender(name, jvm, passes));
    checks.push(async () => {
      const { breakpoints } = await mcp.call("jdwp_overview", { connectionId });
      const falseConditions = passes * (WARM_UP_ROUNDS + ROUNDS);
      expect(breakpoints, `${name} tested every pass`).toMatchObject([{ falseConditions }]);
    });
  }

  // They take turns, so that whatever else the machine does falls on all of them.
  for (let round = 0; round < WARM_UP_ROUNDS + ROUNDS; round++) {
    for (const contender of contenders) await contender.round();
  }
  for (const check of checks) await check();

  console.log(machine());
  console.table(
    contenders.map(({ name, nanos }) => ({
      name,
      "ns a pass": spread(nanos),
      "times as fast as JDI": spread(nanos.map((own, round) => jdi.nanos[round]! / own)),
    })),
  );
});
