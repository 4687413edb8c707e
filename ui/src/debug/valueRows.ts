// A tree of values as rows. An object's parts are read when it is opened, a page at a time.

import { useEffect, useEffectEvent, useState } from "react";

import { commands, type ConnectionId, type ObjectRef, type Variable } from "../backend/bindings.ts";
import { send } from "../backend/useCommand.ts";
import type { Row } from "../controls/Rows.tsx";
import { type Access, accessOf, hasParts } from "./printed.ts";

const PAGE = 100;

export interface Root extends Variable {
  key: string;
  kind: "local" | "watch" | "result" | "mark" | "detail" | "instance";
  /** The Java that gives it. */
  expression: string | null;
  /** `value` says why there is none. */
  failed?: boolean;
  changed?: boolean;
}

export interface ValueRow extends Row, Omit<Root, "kind"> {
  kind: Root["kind"] | "part" | "more" | "note";
  parent?: ValueRow;
  access?: Access;
  /** Shown by its own fields, though it may be a collection. */
  raw?: boolean;
}

interface Parts {
  objectId: ObjectRef;
  raw: boolean;
  epoch: unknown;
  entries: Variable[];
  nextOffset: number | null;
  total: number | null;
  problem: string | null;
}

function toggled(set: ReadonlySet<string>, key: string): Set<string> {
  return new Set(set.has(key) ? [...set].filter((each) => each !== key) : [...set, key]);
}

/** What is open stays open from stop to stop, and is read again whenever `epoch` changes. */
export function useValueRows(connectionId: ConnectionId | null, roots: readonly Root[], epoch: unknown) {
  const [open, setOpen] = useState<ReadonlySet<string>>(new Set());
  const [raws, setRaws] = useState<ReadonlySet<string>>(new Set());
  const [read, setRead] = useState<ReadonlyMap<string, Parts>>(new Map());
  const [asked] = useState(() => new Map<string, Omit<Parts, "entries" | "nextOffset" | "total" | "problem">>());

  const rows: ValueRow[] = [];
  const add = (given: ValueRow) => {
    const { key, depth = 0, objectId } = given;
    const expanded = objectId !== null && hasParts(given.value) ? open.has(key) : undefined;
    const row = { ...given, expanded, raw: raws.has(key) };
    rows.push(row);
    if (!expanded) return;
    const parts = read.get(key);
    const line = (kind: "more" | "note", value: string) =>
      rows.push({
        key: `${key}/${kind}`,
        kind,
        value,
        depth: depth + 1,
        parent: row,
        name: "",
        objectId: null,
        expression: null,
      });
    if (parts?.objectId !== objectId || parts.raw !== row.raw) return void line("note", "Reading…");
    parts.entries.forEach((entry, index) => {
      const access = accessOf(row.value, entry.name, row.raw);
      const expression = row.expression !== null && access.read !== null ? row.expression + access.read : null;
      add({ ...entry, key: `${key}/${index}`, kind: "part", depth: depth + 1, parent: row, access, expression });
    });
    const left =
      parts.total === null || parts.nextOffset === null
        ? ""
        : ` (${(parts.total - parts.nextOffset).toLocaleString("en")} left)`;
    if (parts.problem) line("note", parts.problem);
    else if (parts.nextOffset !== null) line("more", `Show more${left}`);
    else if (parts.entries.length === 0) line("note", "Empty");
  };
  roots.forEach(add);

  const load = async ({ key, objectId, raw = false }: ValueRow, before?: Parts) => {
    if (objectId === null) return;
    const request = { objectId, raw, epoch };
    asked.set(key, request);
    const page = { connectionId, objectId, raw, offset: before?.nextOffset ?? 0, limit: PAGE };
    const { output, error } = await send(commands.jdwpGetFields, page);
    if (asked.get(key) !== request) return;
    const entries = [...(before?.entries ?? []), ...(output?.entries ?? [])];
    const rest = {
      nextOffset: output?.nextOffset ?? null,
      total: output?.total ?? null,
      problem: error?.message ?? null,
    };
    setRead((now) => new Map(now).set(key, { ...request, entries, ...rest }));
  };
  const loadMissing = useEffectEvent(() => {
    for (const row of rows.filter(({ expanded }) => expanded)) {
      const last = asked.get(row.key);
      if (last?.objectId !== row.objectId || last.raw !== row.raw || last.epoch !== epoch) void load(row);
    }
  });
  // oxlint-disable-next-line react/set-state-in-effect -- the state is set only once the JVM has answered
  useEffect(() => loadMissing());

  return {
    rows,
    toggle: ({ key }: ValueRow) => setOpen((now) => toggled(now, key)),
    toggleRaw: ({ key }: ValueRow) => {
      setRaws((now) => toggled(now, key));
      setOpen((now) => new Set(now).add(key));
    },
    showMore: ({ parent }: ValueRow) => parent && void load(parent, read.get(parent.key)),
  };
}
