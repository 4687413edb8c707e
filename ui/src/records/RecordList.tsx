import { useVirtualizer } from "@tanstack/react-virtual";
import { type KeyboardEvent, type ReactNode, type UIEvent, useId, useLayoutEffect, useRef } from "react";

import { moveByKey } from "../controls/listKeys.ts";
import type { Row } from "../session/feed.ts";

const ROW_HEIGHT = 20;

interface Props<T> {
  label: string;
  rows: readonly Row<T>[];
  Line: (props: { record: T }) => ReactNode;
  opened: Row<T> | null;
  following: boolean;
  onOpen: (row: Row<T>) => void;
  onHold: () => void;
  onFollow: () => void;
}

/** Draws only the rows in view. Scrolling up stops it following, and scrolling to the end starts it again. */
export function RecordList<T>({ label, rows, Line, opened, following, onOpen, onHold, onFollow }: Props<T>) {
  const id = useId();
  const scroller = useRef<HTMLDivElement>(null);
  const lastTop = useRef(0);
  const virtualizer = useVirtualizer({
    count: rows.length,
    getScrollElement: () => scroller.current,
    estimateSize: () => ROW_HEIGHT,
    overscan: 12,
  });
  const height = virtualizer.scrollRect?.height;
  const openedIndex = opened ? rows.findIndex((row) => row.number === opened.number) : -1;

  useLayoutEffect(() => {
    if (!following || !scroller.current) return;
    scroller.current.scrollTop = scroller.current.scrollHeight;
    lastTop.current = scroller.current.scrollTop;
  }, [following, rows, height]);

  useLayoutEffect(() => {
    if (openedIndex >= 0) virtualizer.scrollToIndex(openedIndex);
  }, [openedIndex, height, virtualizer]);

  const onScroll = ({ currentTarget: list }: UIEvent) => {
    const moved = list.scrollTop - lastTop.current;
    const atEnd = list.scrollHeight - list.scrollTop - list.clientHeight < 2;
    lastTop.current = list.scrollTop;
    if (moved < 0 && !atEnd) onHold();
    if (moved > 0 && atEnd && !opened) onFollow();
  };

  const onKeyDown = (event: KeyboardEvent) => {
    if (event.key === "Escape") onFollow();
    moveByKey(event, openedIndex, rows.length, (index) => onOpen(rows[index]!));
  };

  return (
    <div
      ref={scroller}
      className="record-list mono"
      role="listbox"
      aria-label={label}
      aria-activedescendant={openedIndex < 0 ? undefined : id + openedIndex}
      tabIndex={0}
      onScroll={onScroll}
      onKeyDown={onKeyDown}
    >
      <div style={{ height: virtualizer.getTotalSize() }}>
        {virtualizer.getVirtualItems().map(({ index, start }) => {
          const row = rows[index]!;
          return (
            <div
              key={row.number}
              id={id + index}
              className="record"
              role="option"
              aria-selected={index === openedIndex}
              style={{ top: start, height: ROW_HEIGHT }}
              onClick={() => onOpen(row)}
            >
              <Line record={row.record} />
            </div>
          );
        })}
      </div>
    </div>
  );
}
