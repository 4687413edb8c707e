// Folding the statements of a likely N+1 into one row.

import type { SqlRecord } from "../backend/bindings.ts";
import type { Row } from "../session/feed.ts";

/** A statement, or the first of a group, which then has them all. */
export interface Statement extends SqlRecord {
  group?: SqlRecord[];
}

const LITERAL = /'(?:[^']|'')*'|\b\d[\d.]*/g;
const keys = new WeakMap<SqlRecord, string>();

/** As in the backend: one call, one line of code, and one text apart from its values. */
function keyOf(record: SqlRecord): string {
  let key = keys.get(record);
  if (key === undefined) {
    const shape = record.kind === "PLAIN" ? record.template.replace(LITERAL, "?") : record.template;
    key = `${record.invocationId} ${record.caller} ${shape}`;
    keys.set(record, key);
  }
  return key;
}

/** Only what the backend has flagged is folded. Its mark is missing on the first runs, which join by their key. */
export function foldRepeats(rows: readonly Row<Statement>[]): readonly Row<Statement>[] {
  const groups = new Map<string, SqlRecord[]>();
  for (const { record } of rows) if (record.repeated && !groups.has(keyOf(record))) groups.set(keyOf(record), []);
  if (groups.size === 0) return rows;
  const folded: Row<Statement>[] = [];
  for (const row of rows) {
    const { number, record } = row;
    const group = record.invocationId === null || record.batch ? undefined : groups.get(keyOf(record));
    if (!group) folded.push(row);
    else if (group.push(record) === 1) folded.push({ number, record: { ...record, group } });
  }
  return folded;
}

export function millisOf(statement: Statement): number {
  return (statement.group ?? [statement]).reduce((sum, record) => sum + record.consumeTimeMillis, 0);
}
