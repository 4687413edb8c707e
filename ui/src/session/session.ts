// What the window knows of the backend, and how each update changes it.

import type {
  Activity,
  Connection,
  ConnectionId,
  Control,
  Event,
  Invocation,
  LogRecord,
  Operation,
  OperationId,
  PastCall,
  ProjectInfo,
  Records,
  Replaying,
  Run,
  Snapshot,
  SqlRecord,
  ToolError,
  Update,
} from "../backend/bindings.ts";
import { append, EMPTY_FEED, type Feed, indexFrom } from "./feed.ts";

export const TIMELINE_LIMIT = 200;
const ACTIVITY_LIMIT = 1_000;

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
  /** Newest first. */
  calls: readonly PastCall[];
  /** When the backend started. What is older is from the stored history. */
  beganAt: number;
  historyProblem: string | null;
  captured: ReadonlyMap<ConnectionId, Captured>;
  activity: Feed<Activity>;
  control: Control;
  replaying: Replaying;
}

export const NO_SESSION: Session = {
  project: null,
  offline: null,
  connections: [],
  timeline: [],
  calls: [],
  beganAt: 0,
  historyProblem: null,
  captured: new Map(),
  activity: EMPTY_FEED,
  control: { agents: 0, paused: false },
  replaying: { savedCall: null, problem: null },
};
export const NOTHING_CAPTURED: Captured = { logs: EMPTY_FEED, sql: EMPTY_FEED };

export function apply(session: Session, update: Update): Session {
  switch (update.kind) {
    case "snapshot": {
      const { project, beganAt, historyProblem, control, replaying } = update.data;
      // A window that fell behind gets a new snapshot, which has only the newest records.
      const { captured } = beganAt === session.beganAt ? session : NO_SESSION;
      const bare = { ...NO_SESSION, project, beganAt, historyProblem, control, replaying, captured };
      return eventsOf(update.data).reduce(applyEvent, bare);
    }
    case "event":
      return applyEvent(session, update.data);
    case "offline": {
      const { control, replaying } = NO_SESSION;
      return {
        ...session,
        control,
        replaying,
        offline: update.data,
        connections: session.connections.map(disconnected),
      };
    }
  }
}

export function findEntry(timeline: readonly Entry[], id: OperationId | null): Entry | undefined {
  return timeline.find((entry) => entry.operation.operationId === id);
}

export function invocationOf(call: PastCall, timeline: readonly Entry[]): Invocation | null {
  return call.invocation ?? findEntry(timeline, call.operationId)?.run?.invokeResult ?? null;
}

/** Whether a call has not ended and never will be seen to, because its JVM or its session has gone. */
export function isLost({ state, error }: Invocation): boolean {
  return state === "RUNNING" && Boolean(error) && error?.code !== "TIMEOUT";
}

function disconnected(connection: Connection): Connection {
  return { ...connection, state: "DISCONNECTED", active: false };
}

function eventsOf(snapshot: Snapshot): Event[] {
  return [
    { kind: "connections", data: snapshot.connections },
    ...snapshot.operations.map((data): Event => ({ kind: "operation", data })),
    ...snapshot.runs.map((data): Event => ({ kind: "run", data })),
    ...snapshot.calls.map((data): Event => ({ kind: "call", data })),
    ...snapshot.activity.map((data): Event => ({ kind: "activity", data })),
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
    case "call": {
      const calls = [event.data, ...session.calls.filter(({ id }) => id !== event.data.id)];
      calls.sort((left, right) => right.startedAt - left.startedAt);
      return { ...session, calls: calls.slice(0, TIMELINE_LIMIT) };
    }
    case "activity":
      return { ...session, activity: withActivity(session.activity, event.data) };
    case "control":
      return { ...session, control: event.data };
    case "replaying":
      return { ...session, replaying: event.data };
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

function withActivity(feed: Feed<Activity>, record: Activity): Feed<Activity> {
  const { number } = record;
  const index = indexFrom(feed.rows, number);
  const rows = feed.rows.toSpliced(index, feed.rows[index]?.number === number ? 1 : 0, { number, record });
  return { ...feed, rows: rows.slice(-ACTIVITY_LIMIT), total: Math.max(feed.total, number + 1) };
}

const logSize = ({ message, throwable }: LogRecord) => message.length + (throwable?.length ?? 0);
const sqlSize = ({ sql, template }: SqlRecord) => sql.length + template.length;

function withRecords(session: Session, records: Records): Session {
  const before = session.captured.get(records.connectionId) ?? NOTHING_CAPTURED;
  const logs = append(before.logs, records.firstLog, records.logs, logSize);
  const sql = append(before.sql, records.firstSql, records.sql, sqlSize);
  return { ...session, captured: new Map(session.captured).set(records.connectionId, { logs, sql }) };
}
