// How often the debugger waits for the JVM, which is what a slow link multiplies.

import { expect, onTestFinished, test } from "vitest";

import { JDK17, Workspace } from "../harness/index.ts";
import { SlowLink } from "../harness/slow-link.ts";
import { stopOf, values } from "./rig.ts";

const DELAY_MILLIS = 60;
/** A busy machine can only add to a count, by splitting commands that were sent together. */
const TRIES = 4;
const LIMITS = { first: 8, warm: 5, threads: 3 };

test("a stop takes 5 round trips, 8 the first time, and 200 threads take 3", async () => {
  const workspace = Workspace.create({ copyOf: "bench/src" });
  onTestFinished(() => workspace.dispose());
  await workspace.javac(JDK17);
  const lines = workspace.read("bench/Depot.java").split("\n");
  const place = { className: "bench.Depot", lineNumber: lines.findIndex((line) => line.endsWith("// @flat")) + 1 };
  const mcp = await workspace.mcp();
  const least = { first: Infinity, warm: Infinity, threads: Infinity };
  const over = () => Object.entries(least).filter(([name, count]) => count > LIMITS[name as keyof typeof LIMITS]);

  for (let tried = 0; tried < TRIES && over().length > 0; tried++) {
    const jvm = await workspace.startJvm(JDK17, "bench.Depot", { jdwp: true });
    const link = await SlowLink.to(jvm.debugPort!, DELAY_MILLIS);
    const { connectionId } = await mcp.call("jdwp_connect", { host: "127.0.0.1", port: link.port });
    const count = async (name: keyof typeof LIMITS, work: () => Promise<void>) => {
      least[name] = Math.min(least[name], await link.count(work));
    };
    const stop = async (number: number) => {
      jvm.send("serve");
      const { frames, locals } = stopOf(await mcp.call("jdwp_resume_until_event", { connectionId }));
      expect(frames.map(({ at }) => at.methodName)).toEqual(["weigh", "serve", "main"]);
      expect(values(locals)).toEqual({
        this: expect.stringMatching(/\{served=\d+\}$/),
        quantity: String(number),
        sku: `"sku ${number}"`,
        sizes: expect.stringContaining(`[${number}, 2, 3]`),
        parcel: expect.stringContaining(`{grams=${number}, `),
        price: expect.stringContaining(` 0.0${number}`),
      });
    };
    await mcp.call("jdwp_set_breakpoint", { ...place, connectionId });
    await count("first", () => stop(1));
    await count("warm", () => stop(2));
    await count("threads", async () => {
      const { threads } = await mcp.call("jdwp_get_threads", { connectionId });
      expect(threads.filter(({ frameCount }) => frameCount)).toHaveLength(200);
    });
    await mcp.call("jdwp_disconnect", { connectionId });
    await jvm.stop();
  }
  expect(over()).toEqual([]);
});
