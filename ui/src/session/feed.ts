// A bounded list of numbered records, joined from a snapshot and the events after it.

export const FEED_LIMIT = 20_000;

export interface Row<T> {
  number: number;
  record: T;
}

export interface Feed<T> {
  rows: readonly Row<T>[];
  /** How many records there have been, kept or not. */
  total: number;
}

export const EMPTY_FEED: Feed<never> = { rows: [], total: 0 };

/** Adds the records numbered from `first`, leaving out those that the feed has seen. */
export function append<T>(feed: Feed<T>, first: number, records: readonly T[]): Feed<T> {
  const fresh = records
    .map((record, index) => ({ number: first + index, record }))
    .slice(Math.max(0, feed.total - first));
  if (fresh.length === 0) return feed;
  return { rows: feed.rows.concat(fresh).slice(-FEED_LIMIT), total: first + records.length };
}
