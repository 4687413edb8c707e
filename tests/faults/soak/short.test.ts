import { expect, test } from "vitest";

import { JDK17 } from "../../harness/index.ts";
import { soak } from "./run.ts";

test("a short soak loses no stop", async () => {
  const counts = await soak(JDK17, { events: 1_000, swaps: 8 });
  expect(counts.events).toBeGreaterThanOrEqual(1_000);
  expect(counts.swaps).toBe(8);
});
