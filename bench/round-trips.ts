// How often each server waits for the JVM over a slow link. docs/performance.md has the method.

import { test } from "vitest";

import { SlowLink } from "../tests/harness/slow-link.ts";
import { COMMANDS, lineOf, programs, Server, startDepot } from "./servers.ts";

const DELAY_MILLIS = 60;
const WARM_STOPS = 3;

test("round trips over a slow link", async () => {
  const workspace = await programs();
  const counts: Record<string, Record<string, number>> = {};
  for (const command of COMMANDS) {
    for (const frame of ["flat", "nested"]) {
      const server = await Server.start(command, workspace);
      if (!server.debugs) break;
      const note = (work: string, count: number) => ((counts[work] ??= {})[server.name] = count);
      const jvm = await startDepot(workspace);
      const link = await SlowLink.to(jvm.debugPort!, DELAY_MILLIS);
      await server.attach(link.port);
      await server.breakAt(lineOf(workspace, frame));
      note(`First stop, ${frame} locals`, await link.count(() => server.nextStop(jvm, false)));
      const warm: number[] = [];
      while (warm.length < WARM_STOPS) warm.push(await link.count(() => server.nextStop(jvm, true)));
      note(`Warm stop, ${frame} locals`, Math.max(...warm));
      if (frame === "flat") note("Listing 200 threads", await link.count(() => server.listThreads()));
      await server.close();
      await jvm.stop();
    }
  }
  console.log("Round trips");
  console.table(counts);
});
