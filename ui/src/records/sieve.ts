// Filtering a feed that grows many times a second.

import { type Feed, indexFrom, type Row } from "../session/feed.ts";

/** A feed this short is filtered whole, so its records may change. */
const SHORT = 2_000;

/** Gives the rows that `admits`, and asks about each record of a long feed only once. */
export function sieve<T>(admits: (record: T) => boolean): (feed: Feed<T>) => readonly Row<T>[] {
  let passed: readonly Row<T>[] = [];
  let seen = 0;
  return ({ rows, total }) => {
    if (rows.length <= SHORT || total < seen) [passed, seen] = [[], 0];
    const fresh = rows.slice(indexFrom(rows, seen)).filter((row) => admits(row.record));
    passed = passed.slice(indexFrom(passed, rows[0]?.number ?? total)).concat(fresh);
    seen = total;
    return passed;
  };
}

/** Finds `text` as it is typed, whatever its case. */
export function finder(text: string): RegExp {
  return new RegExp(text.replace(/[\\^$.*+?()[\]{}|/]/g, "\\$&"), "i");
}
