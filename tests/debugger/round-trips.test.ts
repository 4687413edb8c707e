// How often the debugger waits for the JVM, which is what a slow link multiplies.

import { expect, onTestFinished, test } from "vitest";

import { JDK17, Workspace } from "../harness/index.ts";
import { SlowLink } from "../harness/slow-link.ts";
import { stopOf, values } from "./rig.ts";

const DELAY_MILLIS = 60;
/** A busy machine may split commands that were sent together, which adds to a count or cuts a preview shorter. */
const TRIES = 4;
const LIMITS = { first: 8, warm: 5, threads: 3 };

const withoutIds = (locals) =>
  Object.fromEntries(Object.entries(values(locals)).map(([name, text]) => [name, `${text}`.replace(/#\d+/g, "")]));

const FLAT = {
  method: "weigh",
  marker: "flat",
  atStop: (number: number) => ({
    quantity: String(number),
    sku: `"sku ${number}"`,
    sizes: `Array (int[3]) [${number}, 2, 3]`,
    parcel: expect.stringContaining(`{grams=${number}, `),
    price: `Object (java.math.BigDecimal) 0.0${number}`,
    size: "LARGE",
  }),
  whole: {},
  notes: [],
};
const NESTED = {
  method: "pack",
  marker: "nested",
  atStop: (number: number) => ({
    quantity: "3",
    sku: `"sku ${number}"`,
    parcel: expect.stringContaining("{grams=250, "),
    order: expect.stringMatching(
      /^Object \(bench.Order\) \{customer=Object \(String\) …, items=Object \(ArrayList\) …\}$/,
    ),
    items: expect.stringMatching(/^Object \(java.util.ArrayList\) (size=2 )?…$/),
  }),
  whole: {
    order: 'Object (bench.Order) {customer="customer 7", items=Object (ArrayList) size=2 ["mug 7", "kettle 7"]}',
    items: 'Object (java.util.ArrayList) size=2 ["mug 7", "kettle 7"]',
  },
  notes: [expect.stringMatching(/link is slow.*jdwp_get_locals/)],
};

test.each([FLAT, NESTED])(
  "a stop with $marker locals takes 5 round trips, 8 the first time, and 200 threads take 3",
  async ({ method, marker, atStop, whole, notes }) => {
    const workspace = Workspace.create({ copyOf: "bench/src" });
    onTestFinished(() => workspace.dispose());
    await workspace.javac(JDK17);
    const lines = workspace.read("bench/Depot.java").split("\n");
    const lineNumber = lines.findIndex((line) => line.endsWith(`// @${marker}`)) + 1;
    const mcp = await workspace.mcp();
    const least = { first: Infinity, warm: Infinity, threads: Infinity };
    const over = () => Object.entries(least).filter(([name, count]) => count > LIMITS[name as keyof typeof LIMITS]);

    for (let tried = 0; tried < TRIES && over().length > 0; tried++) {
      const jvm = await workspace.startJvm(JDK17, "bench.Depot", { jdwp: true });
      const link = await SlowLink.to(jvm.debugPort!, DELAY_MILLIS);
      const { connectionId } = await mcp.call("jdwp_connect", { host: "127.0.0.1", port: link.port });
      const count = async (name: keyof typeof LIMITS, work: () => Promise<void>) => {
        const trips = await link.count(work).catch((error) => {
          if (tried === TRIES - 1 && least[name] > LIMITS[name]) throw error;
          return Infinity;
        });
        least[name] = Math.min(least[name], trips);
      };
      const shown = (number: number) => ({ this: expect.stringMatching(/\{served=\d+\}$/), ...atStop(number) });
      const stop = async (number: number) => {
        jvm.send("serve");
        const stopped = stopOf(await mcp.call("jdwp_resume_until_event", { connectionId }));
        expect(stopped.frames.map(({ at }) => at.methodName)).toEqual([method, "serve", "main"]);
        expect(withoutIds(stopped.locals)).toEqual(shown(number));
        expect(stopped.notes).toEqual(notes);
      };
      await mcp.call("jdwp_set_breakpoint", { className: "bench.Depot", lineNumber, connectionId });
      await count("first", () => stop(1));
      await count("warm", () => stop(2));
      const { variables } = await mcp.call("jdwp_get_locals", { connectionId });
      expect(withoutIds(variables)).toEqual({ ...shown(2), ...whole });
      await count("threads", async () => {
        const { threads } = await mcp.call("jdwp_get_threads", { connectionId });
        expect(threads.filter(({ frameCount }) => frameCount)).toHaveLength(200);
      });
      await mcp.call("jdwp_disconnect", { connectionId });
      await jvm.stop();
    }
    expect(over()).toEqual([]);
  },
);
