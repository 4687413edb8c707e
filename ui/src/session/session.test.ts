import { expect, test } from "vitest";

import type {
  Activity,
  Connection,
  Event,
  LogRecord,
  Operation,
  Run,
  Snapshot,
  ToolError,
} from "../backend/bindings.ts";
import { append, EMPTY_FEED, FEED_CHARACTERS, FEED_LIMIT } from "./feed.ts";
import { apply, NO_SESSION, type Session, TIMELINE_LIMIT } from "./session.ts";

const operation = (operationId: string, startedAt: number, more: Partial<Operation> = {}) =>
  ({ operationId, startedAt, ...more }) as Operation;

const logs = (firstLog: number, ...messages: string[]) => ({
  connectionId: "jvm",
  firstLog,
  logs: messages.map((message) => ({ message }) as LogRecord),
  firstSql: 0,
  sql: [],
});

function opened(snapshot: Partial<Snapshot> = {}, before = NO_SESSION): Session {
  const lists = { connections: [], operations: [], runs: [], calls: [], activity: [], records: [] };
  const empty = { ...NO_SESSION, ...lists, project: { name: "shop", path: "shop" } };
  return apply(before, { kind: "snapshot", data: { ...empty, ...snapshot } });
}

function after(session: Session, ...events: Event[]): Session {
  return events.reduce((now, data) => apply(now, { kind: "event", data }), session);
}

const ids = (session: Session) => session.timeline.map((entry) => entry.operation.operationId);

test("records that both the snapshot and an event hold are shown once", () => {
  const session = after(
    opened({ records: [logs(0, "a", "b")] }),
    { kind: "records", data: logs(0, "a") },
    { kind: "records", data: logs(1, "b", "c") },
  );
  expect(session.captured.get("jvm")?.logs.rows.map((row) => row.record.message)).toEqual(["a", "b", "c"]);
});

test("a feed keeps its newest records, and counts those that it dropped or never got", () => {
  const full = append(EMPTY_FEED, 0, Array<string>(FEED_LIMIT).fill("old"), () => 1);
  const { rows, total } = append(full, FEED_LIMIT + 5, ["new"], () => 1);
  expect([rows.length, rows[0]?.number, rows.at(-1)?.record, total]).toEqual([FEED_LIMIT, 1, "new", FEED_LIMIT + 6]);
});

test("a feed of huge records keeps fewer", () => {
  const { rows } = append(EMPTY_FEED, 0, ["a", "b", "c"], () => FEED_CHARACTERS / 2);
  expect(rows.map((row) => row.record)).toEqual(["b", "c"]);
});

test("a tool call that ends keeps its place", () => {
  const call = (number: number, state: Activity["state"]) => ({ number, state }) as Activity;
  const session = after(opened({ activity: [call(4, "RUNNING"), call(5, "DONE")] }), {
    kind: "activity",
    data: call(4, "FAILED"),
  });
  expect(session.activity.rows.map((row) => row.record)).toEqual([call(4, "FAILED"), call(5, "DONE")]);
});

test("a run joins its operation, and neither undoes the other", () => {
  const run = { hotswap: operation("one", 1, { verdict: "NOT_REACHED" }) } as Run;
  const later = operation("one", 1, { verdict: "PROVEN" });
  expect(opened({ operations: [later], runs: [run] }).timeline).toEqual([{ operation: later, run }]);
  const live = after(opened(), { kind: "run", data: run }, { kind: "operation", data: later });
  expect(live.timeline).toEqual([{ operation: later, run }]);
});

test("the timeline is newest first and bounded, whichever entry changed last", () => {
  const operations = Array.from({ length: TIMELINE_LIMIT + 1 }, (_, index) => operation(`op${index}`, index));
  const session = after(opened({ operations }), { kind: "operation", data: operation("op0", 0, { lost: true }) });
  expect(ids(session)).toHaveLength(TIMELINE_LIMIT);
  expect([ids(session)[0], ids(session).at(-1)]).toEqual([`op${TIMELINE_LIMIT}`, "op1"]);
});

test("with the backend gone no JVM counts as connected, and the next snapshot replaces everything", () => {
  const connections = [{ connectionId: "jvm", state: "CONNECTED", active: true } as Connection];
  const before = opened({ connections, operations: [operation("one", 1)], records: [logs(0, "a")] });
  const offline = apply(before, { kind: "offline", data: { message: "gone" } as ToolError });
  expect(offline.connections).toMatchObject([{ state: "DISCONNECTED", active: false }]);
  expect(ids(offline)).toEqual(["one"]);
  expect(opened({ beganAt: 1 }, offline)).toEqual(opened({ beganAt: 1 }));
});

test("a second snapshot of one backend keeps the records that the window has", () => {
  const connections = [{ connectionId: "jvm" } as Connection];
  const before = opened({ connections, records: [logs(0, "a")] });
  const { rows, total } = opened({ connections, records: [logs(5, "f")] }, before).captured.get("jvm")!.logs;
  expect([rows.map((row) => row.record.message), total]).toEqual([["a", "f"], 6]);
});
