import { expect, test } from "vitest";

import { duration, lineRanges, words } from "./format.ts";

test("durations keep the digits that matter", () => {
  expect([0.43, 3, 142.4, 999.7, 12_340].map(duration)).toEqual(["0.4 ms", "3 ms", "142 ms", "1.00 s", "12.3 s"]);
});

test("neighbouring lines are joined into ranges", () => {
  expect([lineRanges([7]), lineRanges([10, 3, 4, 5])]).toEqual(["line 7", "lines 3–5, 10"]);
});

test("constants read as words", () => {
  expect(["OLD_FRAMES", "readBack"].map(words)).toEqual(["Old frames", "Read back"]);
});
