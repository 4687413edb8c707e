// Hits that the JVM keeps back behind a stop of all threads, and reports only after a swap.

import { expect, test } from "vitest";

import { fileOf, ownRig, stopOf, values } from "./rig.ts";

const THREADS = 24;

const SOURCES = {
  "app.Counter": `class Counter {
    static int version() { return 1; }
    static int pass(int ticket, int other) {
      return ticket + 100; // @pass
    }
  }`,
  "app.Crowd": `class Crowd {
    static volatile boolean open;
    static int run() throws Exception {
      Thread[] crowd = new Thread[${THREADS}];
      for (int i = 0; i < crowd.length; i++) {
        int ticket = i;
        crowd[i] = new Thread(() -> { while (!open) Thread.yield(); Counter.pass(ticket, -1); }, "guest-" + i);
        crowd[i].start();
      }
      open = true;
      for (Thread guest : crowd) guest.join();
      return done();
    }
    static int done() {
      return 7; // @done
    }
  }`,
};

/** Swaps this edit in at the first guest's stop, and gives the later stops. */
async function stopsAfter(from: string, to: string) {
  const rig = await ownRig(SOURCES).open();
  await rig.run("app.Counter.version").result();
  await rig.ok("jdwp_set_breakpoint", rig.at("done"));
  await rig.ok("jdwp_set_breakpoint", rig.at("pass"));
  const job = rig.run("app.Crowd.run");
  await rig.next();
  rig.workspace.edit(fileOf("app.Counter"), from, to);
  expect((await rig.ok("compile_and_reload_modified_files", { waitMillis: 120_000 })).status).toBe("SUCCESS");

  const stops = [];
  for (;;) {
    const stop = stopOf(await rig.ok("jdwp_resume_until_event"));
    if (stop.summary.at?.methodName === "done") break;
    stops.push({ thread: stop.summary.threadName, ticket: values(stop.locals).ticket });
  }
  expect(await rig.finish(job)).toBe("7");
  return stops;
}

test("every thread still stops", async () => {
  expect(await stopsAfter("return 1;", "return 2;")).toHaveLength(THREADS - 1);
});

test("a thread in replaced code is not read by the new code's variables", async () => {
  const stops = await stopsAfter(
    "int ticket, int other) {\n      return ticket + 100",
    "int other, int ticket) {\n      return ticket + 200",
  );
  // In the new code the ticket is the second argument. The old code shows no variables.
  expect(stops.length).toBeGreaterThan(0);
  expect(stops.filter(({ ticket }) => ticket !== undefined && ticket !== "-1")).toEqual([]);
});
