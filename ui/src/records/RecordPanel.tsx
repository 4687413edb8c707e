// What Logs, SQL and Agent share: a search, a list that follows its tail, and one record in full.

import "./records.css";

import { Eraser, Pause, X } from "lucide-react";
import { type ReactNode, useDeferredValue, useMemo, useState } from "react";

import { IconButton } from "../controls/IconButton.tsx";
import { Pane } from "../controls/Pane.tsx";
import { Empty } from "../controls/status.tsx";
import { type Feed, indexFrom, type Row } from "../session/feed.ts";
import { count } from "../text/format.ts";
import { RecordList } from "./RecordList.tsx";
import { finder, sieve } from "./sieve.ts";

export interface RecordKind<T> {
  title: string;
  noun: string;
  /** The texts that the search looks in. */
  searched: (record: T) => (string | null)[];
  Line: (props: { record: T }) => ReactNode;
  Detail: (props: { record: T }) => ReactNode;
}

interface Props<T> {
  kind: RecordKind<T>;
  feed: Feed<T>;
  /** The panel's own filters. When they change, the list goes back to its newest record. */
  admits: (record: T) => boolean;
  /** Lets one row stand for several. */
  fold?: (rows: readonly Row<T>[]) => readonly Row<T>[];
  tools: ReactNode;
  /** Shown while there is no record at all. */
  nothing: ReactNode;
}

export function RecordPanel<T>({ kind, feed, admits, fold, tools, nothing }: Props<T>) {
  const [search, setSearch] = useState("");
  const [openedNumber, setOpenedNumber] = useState<number | null>(null);
  // While the person reads, the list stands still: a full feed would otherwise slide from under them.
  const [held, setHeld] = useState<Feed<T> | null>(null);
  const [cleared, setCleared] = useState(0);
  const shown = held && held.total !== feed.total ? held : feed;

  const wanted = useDeferredValue(search);
  const filter = useMemo(() => {
    const pattern = finder(wanted);
    const found = (record: T) => kind.searched(record).some((text) => text !== null && pattern.test(text));
    return sieve((record: T) => admits(record) && (wanted === "" || found(record)));
  }, [wanted, admits, kind]);
  const matches = useMemo(() => {
    const passed = filter(shown);
    return cleared > 0 ? passed.slice(indexFrom(passed, cleared)) : passed;
  }, [filter, shown, cleared]);
  const rows = useMemo(() => fold?.(matches) ?? matches, [fold, matches]);
  const nearest = openedNumber === null ? -1 : indexFrom(rows, openedNumber);
  const opened = rows[nearest]?.number === openedNumber ? rows[nearest] : undefined;

  const hold = () => setHeld(shown);
  const follow = () => {
    setHeld(null);
    setOpenedNumber(null);
  };
  // A call that is picked may be newer than the held list.
  const [applied, setApplied] = useState(() => admits);
  if (applied !== admits) {
    setApplied(() => admits);
    follow();
  }
  const total = shown.total - cleared;
  const dropped = total - shown.rows.length;

  return (
    <Pane
      title={kind.title}
      tools={
        <>
          <input
            className="fill search"
            aria-label={`Search ${kind.title}`}
            placeholder="Search"
            spellCheck={false}
            value={search}
            onChange={(event) => setSearch(event.target.value)}
          />
          {tools}
          <span className="tally muted" title={dropped > 0 ? `${count(dropped, kind.noun)} no longer kept` : undefined}>
            {matches.length < total && `${matches.length.toLocaleString("en")} of `}
            {total.toLocaleString("en")}
          </span>
          <IconButton icon={Pause} label="Hold the list" aria-pressed={held !== null} onClick={held ? follow : hold} />
          <IconButton
            icon={Eraser}
            label="Clear the list"
            disabled={feed.total === cleared}
            onClick={() => {
              setCleared(feed.total);
              follow();
            }}
          />
        </>
      }
    >
      <div className="record-panel">
        <div className="records">
          {rows.length > 0 && (
            <RecordList
              label={kind.title}
              rows={rows}
              Line={kind.Line}
              openedIndex={opened ? nearest : -1}
              following={!held}
              onOpen={(row) => {
                hold();
                setOpenedNumber(row.number);
              }}
              onHold={hold}
              onFollow={follow}
            />
          )}
          {rows.length === 0 &&
            (total > 0 ? <Empty title={`No ${kind.noun} matches`}>Widen the filters above.</Empty> : nothing)}
          {feed.total > shown.total && (
            <button type="button" className="primary newer" onClick={follow}>
              <span>{count(feed.total - shown.total, `newer ${kind.noun}`)}</span>
            </button>
          )}
        </div>
        {opened && (
          <aside className="record-detail" aria-label={`The ${kind.noun} in full`}>
            <div key={opened.number} className="fill">
              <kind.Detail record={opened.record} />
            </div>
            <IconButton icon={X} label="Close" onClick={follow} />
          </aside>
        )}
      </div>
    </Pane>
  );
}
