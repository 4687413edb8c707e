// From a saved edit to its verdict on the shop, against javac, Maven and a bare loop. docs/performance.md has the method.

import { join } from "node:path";

import { expect, onTestFinished, test } from "vitest";

import { jdkTool } from "../tests/harness/environment.ts";
import { JDK17, PRICING, PRICING_FILE, Workspace } from "../tests/harness/index.ts";
import { machine, spread } from "./figures.ts";
import { BuiltShop, QUOTE_PATH } from "./shop.ts";
import { Stages, timed } from "./stages.ts";

const WARM_UP_ROUNDS = 30;
const ROUNDS = 9;
/** The edit goes back and forth between these, each with the total that it quotes. */
const VERSIONS = [
  { text: "subtotal.add(discount)", total: "275.00" },
  { text: "subtotal.subtract(discount)", total: "225.00" },
];

test("a saved edit to its verdict", async () => {
  const shop = new BuiltShop();
  const tools = Workspace.create({ copyOf: "bench/src" });
  onTestFinished(() => Promise.all([tools.dispose(), shop.workspace.dispose()]).then(() => {}));
  await Promise.all([shop.build(), tools.javac(JDK17, ["-Xlint:all", "-Werror"])]);
  const [ours, theirs] = await Promise.all([shop.start({ jdwp: true }), shop.start({ jdwp: true })]);
  const file = join(shop.workspace.root, PRICING_FILE);
  const url = `http://127.0.0.1:${theirs.port}${QUOTE_PATH}`;
  const args = [String(theirs.jvm.debugPort), url, file, shop.classPath];
  const loop = await tools.startJvm(JDK17, "bench.BareLoop", { args, fullSpeed: true });
  const mcp = await shop.workspace.mcp(shop.env);
  expect((await mcp.call("attach_local_jvm", { pid: ours.jvm.pid })).error).toBeNull();

  const stages = new Stages();
  const times = {
    "Bare compile, redefine and call": [] as number[],
    "Cold javac": [] as number[],
    "mvn -o compile": [] as number[],
  };
  for (let round = -WARM_UP_ROUNDS; round < ROUNDS; round++) {
    const [before, after] = round % 2 === 0 ? VERSIONS : VERSIONS.toReversed();
    const hotproof = async () => {
      const call = { className: PRICING, methodName: "quote", argsJson: '["KETTLE", 10]' };
      const [millis, { data }] = await timed(() => mcp.call("run_and_invoke", call));
      expect([data.verdict, data.invokeResult?.result]).toEqual(["PROVEN", expect.stringContaining(after!.total)]);
      if (round >= 0) stages.add(millis, data.steps);
    };
    const bare = async () => {
      loop.send(String(round));
      const [, nanos, result] = await loop.waitFor(new RegExp(`round ${round}: (\\d+) ns, (.*)\n`));
      expect(result).toContain(after!.total);
      if (round >= 0) times["Bare compile, redefine and call"].push(Number(nanos) / 1e6);
    };
    shop.workspace.edit(PRICING_FILE, before!.text, after!.text);
    // Whichever goes first finds the processor's caches cold.
    for (const contender of round % 2 === 0 ? [hotproof, bare] : [bare, hotproof]) await contender();
    if (round < 0) continue;

    const options = ["-g", "-parameters", "-proc:none", "-cp", shop.classPath, "-d", shop.workspace.classes];
    times["Cold javac"].push((await timed(() => shop.run(jdkTool(JDK17, "javac"), [...options, file])))[0]);
    const [millis, printed] = await timed(() => shop.run("mvn", ["--batch-mode", "-o", "compile"]));
    expect(printed).toMatch(/Compiling \d+ source file/);
    times["mvn -o compile"].push(millis);
  }

  console.log(machine());
  console.table(
    Object.entries({ Hotproof: stages.totals, ...times }).map(([name, own]) => ({
      name,
      ms: spread(own),
      "times Hotproof's time": spread(own.map((millis, round) => millis / stages.totals[round]!)),
      "Hotproof takes times its time": spread(own.map((millis, round) => stages.totals[round]! / millis)),
    })),
  );
  console.table({ "Hotproof's ms": stages.shown() });
});
