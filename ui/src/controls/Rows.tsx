// A list or tree of one-line rows, of any length, that the keyboard drives.
/* oxlint-disable jsx-a11y/no-static-element-interactions -- the rule cannot see roles that are chosen at run time */

import { useVirtualizer } from "@tanstack/react-virtual";
import { ChevronDown, ChevronRight } from "lucide-react";
import { type KeyboardEvent, type ReactNode, useEffect, useId, useRef, useState } from "react";

import { shortcutOf } from "../layout/keys.ts";
import { usePanelVisible } from "../layout/panels.ts";
import { moveByKey } from "./listKeys.ts";
import { type MenuItems, openMenu } from "./Menu.tsx";

const HEIGHT = 22;
const INDENT = 14;

export interface Row {
  key: string;
  /** In a tree, from 0. */
  depth?: number;
  /** Left out for a row that has no children. */
  expanded?: boolean;
}

interface Props<T> {
  label: string;
  rows: readonly T[];
  /** The key of the selected row, where that is kept outside. */
  selected?: string | null;
  onSelect?: (row: T) => void;
  /** Enter, or a double click. */
  onOpen?: (row: T) => void;
  onClick?: (row: T) => void;
  /** Makes it a tree. */
  onToggle?: (row: T) => void;
  /** Its items' keys work without opening it. */
  menu?: (row: T) => MenuItems;
  /** Scrolls to the last row whenever this changes. */
  follow?: unknown;
  className?: string;
  children: (row: T) => ReactNode;
}

export function Rows<T extends Row>(props: Props<T>) {
  const { label, rows, onSelect, onOpen, onClick, onToggle, menu, follow, className = "", children } = props;
  const id = useId();
  const scroller = useRef<HTMLDivElement>(null);
  const [picked, setPicked] = useState<string | null>(null);
  const selected = props.selected === undefined ? picked : props.selected;
  const index = rows.findIndex((row) => row.key === selected);
  const getScrollElement = () => scroller.current;
  const list = useVirtualizer({ count: rows.length, estimateSize: () => HEIGHT, overscan: 12, getScrollElement });
  const visible = usePanelVisible();

  useEffect(() => {
    if (index >= 0 && visible) list.scrollToIndex(index);
  }, [list, index, visible]);
  useEffect(() => {
    if (follow !== undefined && visible) scroller.current!.scrollTop = scroller.current!.scrollHeight;
  }, [follow, visible]);

  const pick = (row: T | undefined) => {
    if (!row) return;
    setPicked(row.key);
    onSelect?.(row);
  };
  const open = (row: T) => (row.expanded === undefined ? onOpen : onToggle)?.(row);

  const onKeyDown = (event: KeyboardEvent<HTMLElement>) => {
    if (event.target !== event.currentTarget) return;
    const row = rows[index];
    const shortcut = shortcutOf(event) ?? "";
    const showMenu = () =>
      openMenu(document.getElementById(`${id}-${index}`) ?? event.currentTarget, menu?.(row!) ?? []);
    const parent = () => rows.slice(0, index).findLast(({ depth = 0 }) => depth < (row?.depth ?? 0));
    const moves: Record<string, () => unknown> = row
      ? {
          Enter: () => open(row),
          ArrowRight: () => (row.expanded === false ? onToggle?.(row) : row.expanded && pick(rows[index + 1])),
          ArrowLeft: () => (row.expanded ? onToggle?.(row) : pick(parent())),
          ContextMenu: showMenu,
          "Shift+F10": showMenu,
        }
      : { ArrowDown: () => pick(rows[0]) };
    const items = row && menu ? menu(row).filter((item) => !!item) : [];
    const move = items.find((item) => item.keys?.includes(shortcut))?.run ?? moves[shortcut];
    if (!move) return moveByKey(event, index, rows.length, (next) => pick(rows[next]));
    event.preventDefault();
    move();
  };

  return (
    <div
      ref={scroller}
      className={`rows ${className}`}
      role={onToggle ? "tree" : "listbox"}
      tabIndex={0}
      aria-label={label}
      aria-activedescendant={index < 0 ? undefined : `${id}-${index}`}
      onKeyDown={onKeyDown}
    >
      <div role="presentation" style={{ height: list.getTotalSize() }}>
        {list.getVirtualItems().map(({ index: at, start }) => {
          const row = rows[at]!;
          const depth = row.depth ?? 0;
          return (
            <div
              key={row.key}
              id={`${id}-${at}`}
              className="row line"
              role={onToggle ? "treeitem" : "option"}
              aria-selected={at === index}
              aria-expanded={row.expanded}
              aria-level={onToggle && depth + 1}
              style={{ top: start, paddingLeft: (onToggle ? 4 : 10) + depth * INDENT }}
              onClick={() => {
                pick(row);
                onClick?.(row);
              }}
              onDoubleClick={() => open(row)}
              onContextMenu={(event) => {
                event.preventDefault();
                pick(row);
                openMenu(event, menu?.(row) ?? []);
              }}
            >
              {onToggle && <Twisty expanded={row.expanded} onToggle={() => onToggle(row)} />}
              {children(row)}
            </div>
          );
        })}
      </div>
    </div>
  );
}

function Twisty({ expanded, onToggle }: { expanded: boolean | undefined; onToggle: () => void }) {
  if (expanded === undefined) return <span className="twisty" />;
  return (
    <span className="twisty" aria-hidden onClick={onToggle} onDoubleClick={(event) => event.stopPropagation()}>
      {expanded ? <ChevronDown /> : <ChevronRight />}
    </span>
  );
}
