// What `npm run soak` runs. HOTPROOF_SOAK_JDK chooses the target's JDK.

import { expect, test } from "vitest";

import { ALL_JDKS } from "../../harness/index.ts";
import { soak } from "./run.ts";

const SIZE = { events: 100_000, swaps: 500 };
const name = process.env.HOTPROOF_SOAK_JDK || "17";

test(`the full soak on JDK ${name} loses no stop`, async () => {
  const jdk = ALL_JDKS.find((it) => it.name === name);
  if (!jdk) throw new Error(`HOTPROOF_SOAK_JDK must be one of ${ALL_JDKS.map((it) => it.name).join(", ")}.`);
  const counts = await soak(jdk, SIZE, (sample) => console.log(JSON.stringify(sample)));
  console.log(JSON.stringify(counts));
  expect(counts.events).toBeGreaterThanOrEqual(SIZE.events);
  expect(counts.swaps).toBe(SIZE.swaps);
});
