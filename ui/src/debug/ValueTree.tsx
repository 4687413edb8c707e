import { CornerDownRight, Eye, type LucideIcon, Tag, Zap } from "lucide-react";
import { useRef, useState } from "react";

import type { ConnectionId } from "../backend/bindings.ts";
import type { MenuItems } from "../controls/Menu.tsx";
import { notify } from "../controls/overlay.ts";
import { Rows } from "../controls/Rows.tsx";
import { Badge } from "../controls/status.tsx";
import { lookAgain, useLooking } from "./focus.ts";
import { hasParts, pieces } from "./printed.ts";
import { assignmentTo, valueMenu } from "./valueMenu.tsx";
import { type Root, useValueRows, type ValueRow } from "./valueRows.ts";

const ICONS: Partial<Record<ValueRow["kind"], LucideIcon>> = {
  watch: Eye,
  mark: Tag,
  detail: Zap,
  result: CornerDownRight,
};

export function Value({ value }: { value: string }) {
  return pieces(value).map(({ kind, text }, index) => (
    <span key={index} className={`value-${kind}`}>
      {text}
    </span>
  ));
}

interface Props {
  label: string;
  connectionId: ConnectionId | null;
  roots: readonly Root[];
  follow?: unknown;
  /** Items that come before those of every value. */
  menu?: (row: ValueRow) => MenuItems;
}

export function ValueTree({ label, connectionId, roots, follow, menu }: Props) {
  const focus = useLooking((looking) => looking.focus);
  const { rows, toggle, toggleRaw, showMore } = useValueRows(connectionId, roots, focus);
  const [editing, setEditing] = useState<string | null>(null);
  const holder = useRef<HTMLDivElement>(null);

  const endEditing = () => holder.current?.querySelector<HTMLElement>('[role="tree"]')?.focus();
  const assign = async (row: ValueRow, text: string) => {
    const error = (await assignmentTo(row)?.(text))?.error;
    if (error) return notify(error);
    endEditing();
    await lookAgain();
  };
  const edit = (row: ValueRow) => assignmentTo(row) && setEditing(row.key);
  const itemsOf = (row: ValueRow): MenuItems => [
    ...(menu?.(row) ?? []),
    assignmentTo(row) && { title: "Set the value", keys: ["F2"], run: () => edit(row) },
    ...valueMenu(row),
    row.expanded !== undefined &&
      (row.raw || / size[=>]/.test(row.value)) && {
        title: row.raw ? "Show its elements" : "Show its own fields",
        run: () => toggleRaw(row),
      },
  ];

  const content = (row: ValueRow) => {
    if (row.kind === "note") return <span className="muted clipped">{row.value}</span>;
    if (row.kind === "more") return <span className="more">{row.value}</span>;
    const Icon = ICONS[row.kind];
    const mark = row.kind !== "mark" && focus?.locals?.marks.find(({ objectId }) => objectId === row.objectId);
    return (
      <>
        {Icon && <Icon className="muted" />}
        <span className="value-name clipped" data-changed={row.changed} title={row.name}>
          {row.name}
        </span>
        {row.value !== "" && <span className="equals muted"> = </span>}
        {mark && <Badge tone="busy">${mark.label}</Badge>}
        {editing === row.key ? (
          <input
            ref={selectAll}
            className="mono fill"
            aria-label={`New value of ${row.name}`}
            spellCheck={false}
            defaultValue={hasParts(row.value) ? "" : row.value}
            onBlur={() => setEditing(null)}
            onDoubleClick={(event) => event.stopPropagation()}
            onKeyDown={(event) => {
              if (event.key === "Enter") void assign(row, event.currentTarget.value);
              if (event.key === "Escape") endEditing();
            }}
          />
        ) : (
          <span className="value-text clipped fill" data-failed={row.failed} title={row.value}>
            {row.failed ? row.value.split("\n")[0] : <Value value={row.value} />}
          </span>
        )}
      </>
    );
  };

  return (
    <div ref={holder} className="value-tree">
      <Rows
        label={label}
        className="mono"
        rows={rows}
        follow={follow}
        onToggle={toggle}
        onClick={(row) => row.kind === "more" && showMore(row)}
        onOpen={(row) => (row.kind === "more" ? showMore(row) : edit(row))}
        menu={(row) => (row.kind === "more" || row.kind === "note" ? [] : itemsOf(row))}
      >
        {content}
      </Rows>
    </div>
  );
}

function selectAll(input: HTMLInputElement | null): void {
  input?.focus();
  input?.select();
}
