// A program that logs faster than its records are sent on.

import { expect, test } from "vitest";

import { JDK17 } from "../harness/index.ts";
import { Rig } from "../proof/rig.ts";

const FLOOD = `import java.util.logging.*;
public class Flood {
  static final Logger LOG = Logger.getLogger("flood");
  public static void log(String word, int count) throws Exception {
    LOG.setUseParentHandlers(false);
    for (int number = 1; number <= count; number++) {
      LOG.info(word + " " + number);
      if (number % 1000 == 0) Thread.sleep(10);
    }
  }
}`;

test("the newest records of a flood are kept, the others are counted, and what follows is whole", async () => {
  const rig = await Rig.forTest(JDK17, { classes: { Flood: FLOOD } });
  const logs = (keyword: string) => rig.mcp.call("read_target_application_logs", { keyword, limit: 200 });
  await rig.invoke("Flood.log", "flood", 100_000);
  const flood = await logs("flood");
  const newest = Array.from({ length: 200 }, (_, at) => `flood ${99_801 + at}`);
  expect(flood.data.map((record) => record.message)).toEqual(newest);
  expect(flood.dropped).toBeGreaterThan(0);
  expect(flood.data.length + flood.omitted + flood.dropped).toBe(100_000);

  await rig.invoke("Flood.log", "after", 1500);
  const after = await logs("after");
  expect(after.data.length + after.omitted).toBe(1500);
});
