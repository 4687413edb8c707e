// The shop's throughput with the agent and capture on, against the shop alone. docs/performance.md has the method.

import { expect, onTestFinished, test } from "vitest";

import { JDK17, type Jvm, Workspace } from "../tests/harness/index.ts";
import { signalProcess } from "../tests/harness/processes.ts";
import { machine, spread } from "./figures.ts";
import { BuiltShop, QUOTE_PATH } from "./shop.ts";

interface Round {
  millis: number;
  connections: number;
  counts?: true;
}

/** Two JVMs that are started alike can differ by 4% for good, by what their JIT compilers happened to do. */
const PAIRS = 4;
const ROUNDS = 61;
/** After a swap, each request also runs counters and is reported to the backend. */
const SWAPS = process.env.HOTPROOF_BENCH_SWAP === "1";
const PRICING = "src/main/java/dev/hotproof/shop/pricing/PricingService.java";
const repeated = (times: number, round: Round) => Array.from({ length: times }, () => round);
const SCHEDULE = [
  // One connection leaves a core to the JIT compiler, which then ends much sooner.
  ...repeated(10, { millis: 5000, connections: 1 }),
  ...repeated(14, { millis: 5000, connections: 4 }),
  ...repeated(ROUNDS, { millis: 500, connections: 4, counts: true }),
];

/** A shop that is stopped between its turns, so that nothing which it has put off runs in the other's time. */
class Contender {
  readonly perSecond: number[] = [];
  answers = 0;
  #rounds = 0;

  constructor(
    readonly jvm: Jvm,
    readonly port: number,
  ) {}

  signal(signal: "SIGSTOP" | "SIGCONT"): void {
    if (this.jvm.alive()) signalProcess(this.jvm.pid, signal);
  }

  async round(shoppers: Jvm, { millis, connections, counts }: Round): Promise<void> {
    const name = `${this.port}-${++this.#rounds}`;
    this.signal("SIGCONT");
    shoppers.send(`${name} ${this.port} ${millis} ${connections}`);
    const [, answers, nanos] = await shoppers.waitFor(new RegExp(`round ${name}: (\\d+) answers in (\\d+) ns`));
    this.signal("SIGSTOP");
    this.answers += Number(answers);
    if (counts) this.perSecond.push(Number(answers) / (Number(nanos) / 1e9));
  }
}

test("the shop's throughput with capture on", async () => {
  const shop = new BuiltShop();
  const tools = Workspace.create({ copyOf: "bench/src" });
  const contenders: Contender[] = [];
  onTestFinished(async () => {
    for (const contender of contenders) contender.signal("SIGCONT");
    await Promise.all([tools.dispose(), shop.workspace.dispose()]);
  });
  await Promise.all([shop.build(), tools.javac(JDK17, ["-Xlint:all", "-Werror"])]);
  const start = async (agent: boolean, pair: number) => {
    // A reader of its console would take time from both, and so hide some of the difference.
    const args = [
      "--logging.threshold.console=off",
      `--logging.file.name=target/agent-${agent}-${pair}.log`,
      "--logging.logback.rollingpolicy.max-file-size=1GB",
      "--server.tomcat.max-keep-alive-requests=-1",
    ];
    const { jvm, port } = await shop.start({ agent, args });
    return new Contender(jvm, port);
  };
  const mcp = await shop.workspace.mcp(shop.env);
  if (SWAPS) shop.workspace.edit(PRICING, "subtotal.add(discount)", "discount.add(subtotal)");
  const pairs = [];
  for (let pair = 0; pair < PAIRS; pair++) {
    const [alone, captured] = await Promise.all([start(false, pair), start(true, pair)]);
    contenders.push(alone, captured);
    const { error, connectionId } = await mcp.call("attach_local_jvm", { pid: captured.jvm.pid });
    expect(error).toBeNull();
    const reload = { sessionName: connectionId, waitMillis: 300_000 };
    const swap = SWAPS ? await mcp.call("compile_and_reload_modified_files", reload) : null;
    expect(swap?.error).toBeFalsy();
    pairs.push({ alone, captured, connectionId, swap });
  }
  const shoppers = await tools.startJvm(JDK17, "bench.Shoppers", { args: [QUOTE_PATH] });

  for (const contender of contenders) contender.signal("SIGSTOP");
  for (const [turn, round] of SCHEDULE.entries()) {
    for (const contender of turn % 2 === 0 ? contenders : contenders.toReversed())
      await contender.round(shoppers, round);
  }

  const half = ROUNDS >> 1;
  const inRound = (shops: Contender[], round: number) =>
    shops.reduce((sum, { perSecond }) => sum + perSecond[round]!, 0) / shops.length;
  const alone = pairs.map((pair) => pair.alone);
  const row = (name: string, shops: Contender[]) => {
    const perSecond = Array.from({ length: ROUNDS }, (_, round) => inRound(shops, round));
    return {
      name,
      "requests a second": spread(perSecond),
      "% of the shops alone": spread(perSecond.map((own, round) => (100 * own) / inRound(alone, round))),
      // Above 100, it was still warming up.
      "later rounds, % of earlier": spread(perSecond.slice(-half).map((own, round) => (100 * own) / perSecond[round]!)),
    };
  };
  const kinds = { "Without the agent": alone, "With capture": pairs.map((pair) => pair.captured) };
  console.log(machine());
  console.table(
    Object.entries(kinds).flatMap(([name, shops]) => [
      row(name, shops),
      ...shops.map((one, index) => row(`  JVM ${index + 1}`, [one])),
    ]),
  );

  for (const { captured, connectionId, swap } of pairs) {
    captured.signal("SIGCONT");
    if (swap) {
      const { data } = await mcp.call("get_hotswap_operation", { operationId: swap.operationId });
      expect(data.verdict, "the requests were counted toward the swap").toBe("PROVEN");
    }
    const newest = { connectionId, limit: 1 };
    const logs = await mcp.call("read_target_application_logs", { keyword: "Quoted 10 x KETTLE", ...newest });
    const sql = await mcp.call("get_last_sql_statements", { keyword: "'KETTLE'", ...newest });
    for (const { data, omitted, dropped } of [logs, sql]) {
      expect(data).toMatchObject([{ invocationId: expect.stringMatching(/^request-/) }]);
      expect(omitted, "records were kept").toBeGreaterThan(1000);
      expect(data.length + omitted + dropped, "every request was counted").toBeGreaterThan(captured.answers - 100);
    }
  }
}, 3_600_000);
