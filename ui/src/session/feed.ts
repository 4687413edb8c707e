// A bounded list of numbered records, joined from a snapshot and the events after it.

export const FEED_LIMIT = 100_000;
/** Few records are this large, but a program that logs them in a loop must not exhaust the window. */
export const FEED_CHARACTERS = 64_000_000;

export interface Row<T> {
  number: number;
  record: T;
}

export interface Feed<T> {
  rows: readonly Row<T>[];
  /** How many records there have been, kept or not. */
  total: number;
  /** Of the rows that are kept. */
  characters: number;
}

export const EMPTY_FEED: Feed<never> = { rows: [], total: 0, characters: 0 };

/** Adds the records numbered from `first`, leaving out those that the feed has seen. */
export function append<T>(feed: Feed<T>, first: number, records: readonly T[], size: (record: T) => number): Feed<T> {
  const fresh = records
    .map((record, index) => ({ number: first + index, record }))
    .slice(Math.max(0, feed.total - first));
  if (fresh.length === 0) return feed;
  const rows = feed.rows.concat(fresh);
  let characters = fresh.reduce((sum, row) => sum + size(row.record), feed.characters);
  let dropped = 0;
  while (rows.length - dropped > FEED_LIMIT || characters > FEED_CHARACTERS) {
    characters -= size(rows[dropped++]!.record);
  }
  rows.splice(0, dropped);
  return { rows, total: first + records.length, characters };
}

/** The index of the first row whose number is not below `number`. */
export function indexFrom(rows: readonly Row<unknown>[], number: number): number {
  let [low, high] = [0, rows.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (rows[middle]!.number < number) low = middle + 1;
    else high = middle;
  }
  return low;
}
