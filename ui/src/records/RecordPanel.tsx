// What the Logs and SQL panels share: filters, a list that follows its tail, and one record in full.

import "./records.css";

import { ArrowDownToLine, X } from "lucide-react";
import { type ReactNode, useMemo, useState } from "react";

import type { Connection, InvocationId } from "../backend/bindings.ts";
import { IconButton } from "../controls/IconButton.tsx";
import { Pane } from "../controls/Pane.tsx";
import { Empty } from "../controls/status.tsx";
import type { Feed, Row } from "../session/feed.ts";
import { useSelection } from "../session/selection.ts";
import { count } from "../text/format.ts";
import { CallFilter } from "./CallFilter.tsx";
import { RecordList } from "./RecordList.tsx";

export interface RecordKind<T> {
  title: string;
  noun: string;
  capability: "logs" | "sql";
  /** What makes records appear. */
  advice: string;
  /** The texts that the search looks in. */
  searched: (record: T) => (string | null)[];
  Line: (props: { record: T }) => ReactNode;
  Detail: (props: { record: T }) => ReactNode;
}

interface Props<T> {
  kind: RecordKind<T>;
  connection: Connection | undefined;
  feed: Feed<T>;
  /** One more filter, with its control. */
  admits?: (record: T) => boolean;
  tools?: ReactNode;
}

export function RecordPanel<T extends { invocationId: InvocationId | null }>(props: Props<T>) {
  const { kind, connection, feed, admits, tools } = props;
  const invocationId = useSelection((selection) => selection.invocationId);
  const [search, setSearch] = useState("");
  const [opened, setOpened] = useState<Row<T> | null>(null);
  // While the person reads, the list stands still: a full feed would otherwise slide from under them.
  const [held, setHeld] = useState<Feed<T> | null>(null);
  const shown = held ?? feed;

  const rows = useMemo(() => {
    const wanted = search.toLowerCase();
    const found = (record: T) => kind.searched(record).some((text) => text?.toLowerCase().includes(wanted));
    return shown.rows.filter(
      ({ record }) =>
        (invocationId === null || record.invocationId === invocationId) &&
        (admits?.(record) ?? true) &&
        (wanted === "" || found(record)),
    );
  }, [shown, search, invocationId, admits, kind]);

  const hold = () => setHeld(shown);
  const follow = () => {
    setHeld(null);
    setOpened(null);
  };
  // A call that is picked may be newer than the held list.
  const [filteredCall, setFilteredCall] = useState(invocationId);
  if (filteredCall !== invocationId) {
    setFilteredCall(invocationId);
    follow();
  }
  const dropped = shown.total - shown.rows.length;

  return (
    <Pane
      title={kind.title}
      tools={
        <>
          <input
            className="fill"
            aria-label={`Search ${kind.title}`}
            placeholder="Search"
            spellCheck={false}
            value={search}
            onChange={(event) => setSearch(event.target.value)}
          />
          {tools}
          <CallFilter connection={connection} />
          <span className="tally muted" title={dropped > 0 ? `${count(dropped, kind.noun)} no longer kept` : undefined}>
            {rows.length < shown.total && `${rows.length.toLocaleString("en")} of `}
            {shown.total.toLocaleString("en")}
          </span>
          <IconButton
            icon={ArrowDownToLine}
            label="Follow the newest"
            aria-pressed={!held}
            onClick={held ? follow : hold}
          />
        </>
      }
    >
      <div className="records">
        {rows.length === 0 ? (
          <NoRecords kind={kind} connection={connection} filtered={shown.rows.length > 0} />
        ) : (
          <RecordList
            label={kind.title}
            rows={rows}
            Line={kind.Line}
            opened={opened}
            following={!held}
            onOpen={(row) => {
              hold();
              setOpened(row);
            }}
            onHold={hold}
            onFollow={follow}
          />
        )}
        {feed.total > shown.total && (
          <button type="button" className="primary newer" onClick={follow}>
            {count(feed.total - shown.total, `newer ${kind.noun}`)}
          </button>
        )}
      </div>
      {opened && (
        <aside className="record-detail" aria-label={`The ${kind.noun} in full`}>
          <div className="fill">
            <kind.Detail record={opened.record} />
          </div>
          <IconButton icon={X} label="Close" onClick={follow} />
        </aside>
      )}
    </Pane>
  );
}

function NoRecords<T>({ kind, connection, filtered }: Pick<Props<T>, "kind" | "connection"> & { filtered: boolean }) {
  if (filtered) return <Empty title={`No ${kind.noun} matches`}>Widen the filters above.</Empty>;
  if (!connection?.active)
    return <Empty title={`No ${kind.noun}s`}>Connect a JVM under Connections to see them live.</Empty>;
  const { capabilities } = connection;
  if (capabilities[kind.capability] === "UNAVAILABLE") {
    return <Empty title={`This JVM's ${kind.noun}s cannot be captured`}>{capabilities.reasons[kind.capability]}</Empty>;
  }
  return <Empty title={`No ${kind.noun}s yet`}>{kind.advice}</Empty>;
}
