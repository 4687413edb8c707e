// How long a test takes to run again after an edit, against Maven. docs/performance.md has the method.

import { setTimeout } from "node:timers/promises";

import { expect, onTestFinished, test } from "vitest";

import { JDK17, PRICING_FILE, Workspace } from "../tests/harness/index.ts";
import { run } from "../tests/harness/processes.ts";
import { addPricingTest } from "../tests/launching/pricing.ts";
import { machine, spread } from "./figures.ts";

const ROUNDS = 7;
/** Lets the JVM that Hotproof starts ahead come up, so that it takes no time from Maven. */
const PAUSE_MILLIS = 3000;

interface Subject {
  name: string;
  copyOf: string;
  test: string;
  file: string;
  /** The edit goes back and forth between these, and the test passes with both. */
  texts: [string, string];
  prepare(workspace: Workspace): void;
}

const SUBJECTS: Subject[] = [
  {
    name: "A plain JUnit 5 test",
    copyOf: "tests/fixtures/till",
    test: "TillTest#single",
    file: "src/main/java/till/Till.java",
    texts: ["price * quantity", "quantity * price"],
    prepare: () => {},
  },
  {
    name: "A Spring Boot test with JPA",
    copyOf: "sandbox/shop",
    test: "PricingTest#bulk",
    file: PRICING_FILE,
    texts: ["subtotal.subtract(discount)", "subtotal.add(discount.negate())"],
    prepare: (shop) => {
      addPricingTest(shop);
      shop.edit(PRICING_FILE, "subtotal.add(discount)", "subtotal.subtract(discount)");
    },
  },
];

async function seconds(work: () => Promise<void>): Promise<number> {
  const began = performance.now();
  await work();
  return (performance.now() - began) / 1000;
}

test.for(SUBJECTS)("$name, run again after an edit", async (subject) => {
  const workspace = Workspace.create({ copyOf: subject.copyOf });
  onTestFinished(() => workspace.dispose());
  subject.prepare(workspace);
  const env = { ...workspace.env, JAVA_HOME: JDK17.home, MAVEN_OPTS: "" };
  const mcp = await workspace.mcp(env);
  let [from, to] = subject.texts;
  const edit = () => {
    workspace.edit(subject.file, from, to);
    [from, to] = [to, from];
  };
  const maven = async (...options: string[]) => {
    const { code, stdout } = await run("mvn", [...options, "test", `-Dtest=${subject.test}`], {
      cwd: workspace.root,
      env,
    });
    expect([code, stdout]).toEqual([0, expect.stringContaining("Tests run: 1, Failures: 0")]);
  };
  const hotproof = async (verdict = "PROVEN") => {
    const { data } = await mcp.call("run_and_invoke", { test: subject.test });
    expect([data.error, data.verdict, data.invokeResult?.test?.passed]).toEqual([null, verdict, 1]);
  };

  await maven("--batch-mode");
  await hotproof("NO_CHANGES");
  const times = { "mvn -o test": [] as number[], Hotproof: [] as number[], "Hotproof, with no pause": [] as number[] };
  for (let round = 0; round < ROUNDS; round++) {
    await setTimeout(PAUSE_MILLIS);
    edit();
    times["mvn -o test"].push(await seconds(() => maven("--batch-mode", "-o")));
    times.Hotproof.push(await seconds(hotproof));
    for (const isTimed of [true, false]) {
      edit();
      const took = await seconds(hotproof);
      if (isTimed) times["Hotproof, with no pause"].push(took);
    }
  }

  console.log(`${subject.name}. ${machine()}`);
  console.table(
    Object.entries(times).map(([name, own]) => ({
      name,
      seconds: spread(own),
      "times as fast as Maven": spread(own.map((took, round) => times["mvn -o test"][round]! / took)),
    })),
  );
});
