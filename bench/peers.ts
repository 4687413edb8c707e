// Start-up, evaluation and memory, beside the peers that `--peer` names. docs/performance.md has the method.

import { readFileSync } from "node:fs";

import { expect, test } from "vitest";

import { eventually, type Workspace } from "../tests/harness/index.ts";
import { machine, spread } from "./figures.ts";
import { COMMANDS, lineOf, programs, Server, startDepot } from "./servers.ts";
import { timed } from "./stages.ts";

const STARTS = 5;
const SESSIONS = 3;
const WARM_UP = 20;
const REPEATS = 21;

/** Each with what its value prints as. The first is the simple one. */
const EXPRESSIONS = [
  ["quantity + 1", /\b4\b/],
  ["parcel.grams * 2", /\b500\b/],
  ["parcel.postage()", /\b125\b/],
  ["order.items.get(1)", /kettle 7/],
  ['order.customer + " has " + order.items.size()', /customer 7 has 2/],
  ["order.customer.toUpperCase().substring(2).trim().replace('O', '0').length()", /\b8\b/],
  ["new java.math.BigDecimal(quantity).multiply(java.math.BigDecimal.TEN).intValue()", /\b30\b/],
  ["order.items.stream().mapToInt(item -> item.length()).sum()", /\b13\b/],
] as const;

/** Figures by what was measured, and then by server, with one for each round. */
class Figures {
  readonly #rows: Record<string, Record<string, number[]>> = {};

  add(work: string, server: Server, figure: number): void {
    ((this.#rows[work] ??= {})[server.name] ??= []).push(figure);
  }

  print(): void {
    const row = (servers: Record<string, number[]>) => {
      const [ours] = Object.values(servers);
      const ratio = (own: number[]) => spread(own.map((figure, round) => figure / ours![round]!));
      const cell = (own: number[]) => (own === ours ? spread(own) : `${spread(own)}: ${ratio(own)} times ours`);
      return Object.fromEntries(Object.entries(servers).map(([name, own]) => [name, cell(own)]));
    };
    console.log(machine());
    console.table(Object.fromEntries(Object.entries(this.#rows).map(([work, servers]) => [work, row(servers)])));
  }
}

/** Both of our processes map one file: `Rss` counts its pages in each, and `Pss` divides them among their users. */
function megabytes(server: Server, workspace: Workspace, measure: "Rss" | "Pss"): number {
  const pids = [server.pid, ...(server.isOurs ? workspace.backends().map(({ pid }) => pid) : [])];
  expect(pids).toHaveLength(server.isOurs ? 2 : 1);
  const line = new RegExp(`^${measure}: +(\\d+) kB`, "m");
  const kilobytes = (pid: number) => Number(line.exec(readFileSync(`/proc/${pid}/smaps_rollup`, "utf8"))![1]);
  return pids.reduce((sum, pid) => sum + kilobytes(pid) / 1024, 0);
}

async function evaluateAll(server: Server, figures: Figures): Promise<void> {
  const thread = await server.stoppedThread();
  for (const [expression, value] of EXPRESSIONS) {
    const millis: number[] = [];
    while (millis.length < WARM_UP + REPEATS) {
      const [took, text] = await timed(() => server.evaluate(thread, expression));
      expect(text, `${expression} in ${server.name}`).toMatch(value);
      millis.push(took);
    }
    if (expression === EXPRESSIONS[0][0]) figures.add("ms for the first evaluation", server, millis[0]!);
    figures.add(`ms warm: ${expression}`, server, millis.slice(WARM_UP).toSorted((a, b) => a - b)[REPEATS >> 1]!);
  }
}

test("from the start to the list of tools", async () => {
  const [workspace, figures] = [await programs(), new Figures()];
  // The first round, which does not count, brings the programs' files into memory.
  for (let round = 0; round <= STARTS; round++) {
    for (const command of COMMANDS) {
      const [took, server] = await timed(() => Server.start(command, workspace));
      if (round > 0) figures.add("ms to the list of tools", server, took);
      await server.close();
    }
  }
  figures.print();
});

test("evaluation and memory at a stop", async () => {
  const [workspace, figures] = [await programs(), new Figures()];
  for (let round = 0; round < SESSIONS; round++) {
    for (const command of COMMANDS) {
      const [server, jvm] = [await Server.start(command, workspace), await startDepot(workspace)];
      if (server.debugs) {
        await server.attach(jvm.debugPort!);
        await server.breakAt(lineOf(workspace, "nested"));
        await server.nextStop(jvm, false);
        if (server.evaluates) await evaluateAll(server, figures);
        await server.listThreads();
        for (const measure of ["Rss", "Pss"] as const)
          figures.add(`MB of memory, ${measure}`, server, megabytes(server, workspace, measure));
      }
      await server.close();
      await jvm.stop();
      await eventually(() => workspace.backends().length === 0);
    }
  }
  figures.print();
});
