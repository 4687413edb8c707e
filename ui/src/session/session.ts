// What the window knows of the backend, and how each update changes it.

import type {
  Connection,
  ConnectionId,
  Event,
  LogRecord,
  Operation,
  OperationId,
  ProjectInfo,
  Records,
  Run,
  Snapshot,
  SqlRecord,
  ToolError,
  Update,
} from "../backend/bindings.ts";
import { append, EMPTY_FEED, type Feed } from "./feed.ts";

export const TIMELINE_LIMIT = 200;

/** A reload, with the call that followed it when it was part of a proof. */
export interface Entry {
  operation: Operation;
  run: Run | null;
}

export interface Captured {
  logs: Feed<LogRecord>;
  sql: Feed<SqlRecord>;
}

export interface Session {
  /** Null until the first snapshot. */
  project: ProjectInfo | null;
  offline: ToolError | null;
  connections: readonly Connection[];
  /** Newest first. */
  timeline: readonly Entry[];
  captured: ReadonlyMap<ConnectionId, Captured>;
}

export const NO_SESSION: Session = { project: null, offline: null, connections: [], timeline: [], captured: new Map() };
export const NOTHING_CAPTURED: Captured = { logs: EMPTY_FEED, sql: EMPTY_FEED };

export function apply(session: Session, update: Update): Session {
  switch (update.kind) {
    case "snapshot":
      return eventsOf(update.data).reduce(applyEvent, { ...NO_SESSION, project: update.data.project });
    case "event":
      return applyEvent(session, update.data);
    case "offline":
      return { ...session, offline: update.data, connections: session.connections.map(disconnected) };
  }
}

export function findEntry(timeline: readonly Entry[], id: OperationId | null): Entry | undefined {
  return timeline.find((entry) => entry.operation.operationId === id);
}

function disconnected(connection: Connection): Connection {
  return { ...connection, state: "DISCONNECTED", active: false };
}

function eventsOf(snapshot: Snapshot): Event[] {
  return [
    { kind: "connections", data: snapshot.connections },
    ...snapshot.operations.map((data): Event => ({ kind: "operation", data })),
    ...snapshot.runs.map((data): Event => ({ kind: "run", data })),
    ...snapshot.records.map((data): Event => ({ kind: "records", data })),
  ];
}

function applyEvent(session: Session, event: Event): Session {
  switch (event.kind) {
    case "connections": {
      const listed = new Set(event.data.map((connection) => connection.connectionId));
      const captured = new Map([...session.captured].filter(([id]) => listed.has(id)));
      return { ...session, connections: event.data, captured };
    }
    case "operation": {
      const run = findEntry(session.timeline, event.data.operationId)?.run ?? null;
      return withEntry(session, { operation: event.data, run });
    }
    case "run": {
      // The run's copy of its operation is older than one that later calls have added to.
      const { hotswap } = event.data;
      const operation = findEntry(session.timeline, hotswap.operationId)?.operation ?? hotswap;
      return withEntry(session, { operation, run: event.data });
    }
    case "records":
      return withRecords(session, event.data);
    case "workbench":
      return session;
  }
}

function withEntry(session: Session, entry: Entry): Session {
  const known = findEntry(session.timeline, entry.operation.operationId);
  const timeline = known
    ? session.timeline.map((each) => (each === known ? entry : each))
    : [entry, ...session.timeline];
  timeline.sort((left, right) => right.operation.startedAt - left.operation.startedAt);
  return { ...session, timeline: timeline.slice(0, TIMELINE_LIMIT) };
}

function withRecords(session: Session, records: Records): Session {
  const before = session.captured.get(records.connectionId) ?? NOTHING_CAPTURED;
  const logs = append(before.logs, records.firstLog, records.logs);
  const sql = append(before.sql, records.firstSql, records.sql);
  return { ...session, captured: new Map(session.captured).set(records.connectionId, { logs, sql }) };
}
