import { expect, test } from "vitest";

import type { SqlRecord } from "../backend/bindings.ts";
import { append, EMPTY_FEED, FEED_LIMIT } from "../session/feed.ts";
import { foldRepeats } from "../sql/groups.ts";
import { frameIn } from "./frames.ts";
import { finder, sieve } from "./sieve.ts";

const numbers = (from: number, length: number) => Array.from({ length }, (_, index) => from + index);

test("a long feed is asked about each record once, and loses the matches that it drops", () => {
  let asked = 0;
  const evens = sieve((number: number) => ++asked > 0 && number % 2 === 0);
  const full = append(EMPTY_FEED, 0, numbers(0, FEED_LIMIT), () => 1);
  evens(full);
  const rows = evens(append(full, FEED_LIMIT, numbers(FEED_LIMIT, 4), () => 1));
  expect([asked, rows.length, rows[0]?.record, rows.at(-1)?.record]).toEqual([
    FEED_LIMIT + 4,
    FEED_LIMIT / 2,
    4,
    FEED_LIMIT + 2,
  ]);
  expect(evens(full)[0]?.record).toBe(0);
});

test("a search is for the text as typed", () => {
  expect(["TOTAL(a.b) [1]", "total(axb) 1"].map((text) => finder("total(a.b) [").test(text))).toEqual([true, false]);
});

test.each([
  ["\tat a.b.Shop$Till.lambda$sum$0(Shop.java:12)", "a.b.Shop$Till", "Shop.java:12"],
  ["\tat app//a.Shop.<init>(Shop.java:3) ~[classes/:na]", "a.Shop", "Shop.java:3"],
  ["\tat java.base/java.lang.Thread.run(Thread.java:840)", "java.lang.Thread", "Thread.java:840"],
  ["a.Größe.wert(Größe.java:7)", "a.Größe", "Größe.java:7"],
  ["\tat a.Shop.sum(Native Method)", undefined, undefined],
])("the frame in %j", (line, className, place) => {
  const frame = frameIn(line);
  expect([frame?.className, frame ? line.slice(frame.from, frame.to) : undefined]).toEqual([className, place]);
});

test("an N+1 folds into its first statement, within its own call", () => {
  const statement = (invocationId: string, template: string, repeated: number | null) =>
    ({ invocationId, template, repeated, kind: "PLAIN", caller: "Dao:7" }) as SqlRecord;
  const records = [
    statement("a", "select 1 from t1", null),
    statement("b", "select 2 from t1", null),
    statement("a", "select 1 from t2", null),
    statement("a", "select 3 from t1", 2),
  ];
  const folded = foldRepeats(records.map((record, number) => ({ number, record })));
  expect(folded.map(({ number, record }) => [number, record.group?.length])).toEqual([
    [0, 2],
    [1, undefined],
    [2, undefined],
  ]);
});
