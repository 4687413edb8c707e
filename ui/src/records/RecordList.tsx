import { useVirtualizer } from "@tanstack/react-virtual";
import { type KeyboardEvent, memo, type ReactNode, type UIEvent, useId, useLayoutEffect, useRef } from "react";

import { moveByKey } from "../controls/listKeys.ts";
import { usePanelVisible } from "../layout/panels.ts";
import type { Row } from "../session/feed.ts";

const ROW_HEIGHT = 20;

type LineOf<T> = (props: { record: T }) => ReactNode;

interface Props<T> {
  label: string;
  rows: readonly Row<T>[];
  Line: LineOf<T>;
  /** -1 while none is open. */
  openedIndex: number;
  following: boolean;
  onOpen: (row: Row<T>) => void;
  onHold: () => void;
  onFollow: () => void;
}

function Content<T>({ Line, record }: { Line: LineOf<T>; record: T }) {
  return <Line record={record} />;
}

const KeptContent = memo(Content) as typeof Content;

/** Draws only the rows in view. Scrolling up stops it following, and scrolling to the end starts it again. */
export function RecordList<T>({ label, rows, Line, openedIndex, following, onOpen, onHold, onFollow }: Props<T>) {
  const id = useId();
  const scroller = useRef<HTMLDivElement>(null);
  const lastTop = useRef(0);
  const visible = usePanelVisible();
  const virtualizer = useVirtualizer({
    count: rows.length,
    getScrollElement: () => scroller.current,
    estimateSize: () => ROW_HEIGHT,
    overscan: 8,
  });
  const height = virtualizer.scrollRect?.height;

  // A panel that was behind another tab has lost its position.
  useLayoutEffect(() => {
    if (visible && scroller.current) scroller.current.scrollTop = lastTop.current;
  }, [visible]);

  useLayoutEffect(() => {
    if (!following || !visible || !scroller.current) return;
    scroller.current.scrollTop = scroller.current.scrollHeight;
    lastTop.current = scroller.current.scrollTop;
  }, [following, rows, height, visible]);

  useLayoutEffect(() => {
    if (openedIndex >= 0) virtualizer.scrollToIndex(openedIndex);
  }, [openedIndex, height, virtualizer]);

  const onScroll = ({ currentTarget: list }: UIEvent) => {
    const moved = list.scrollTop - lastTop.current;
    const atEnd = list.scrollHeight - list.scrollTop - list.clientHeight < 2;
    lastTop.current = list.scrollTop;
    if (moved < 0 && !atEnd) onHold();
    if (moved > 0 && atEnd && openedIndex < 0) onFollow();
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
      aria-activedescendant={openedIndex < 0 ? undefined : id + rows[openedIndex]!.number}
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
              id={id + row.number}
              className="record"
              role="option"
              aria-selected={index === openedIndex}
              style={{ top: start, height: ROW_HEIGHT }}
              onClick={() => onOpen(row)}
            >
              <KeptContent Line={Line} record={row.record} />
            </div>
          );
        })}
      </div>
    </div>
  );
}
