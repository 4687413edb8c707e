// A call before the swap beside the same call after it.

import "./comparison.css";

import { presentableDiff } from "@codemirror/merge";
import { Fragment, type ReactNode } from "react";

import type { Compared, Comparison, Row } from "../backend/bindings.ts";
import { count } from "../text/format.ts";
import { forPeople } from "../text/wording.ts";

export function ComparisonView({ comparison }: { comparison: Comparison }) {
  const { summary, notes, result, logs, sql } = comparison;
  const differing = Object.entries({ Result: result, Logs: logs, SQL: sql }).flatMap(([title, part]) =>
    part && !part.same ? [{ title, part }] : [],
  );
  return (
    <section className="comparison" aria-label="Comparison">
      <header>
        <p>{summary}</p>
        {notes.map((note) => (
          <p key={note} className="muted">
            {forPeople(note)}
          </p>
        ))}
      </header>
      {differing.length > 0 && (
        <div className="sides">
          <table>
            <thead>
              <tr>
                <td aria-label="Part" />
                <th className="caption">Before</th>
                <th className="caption">After</th>
              </tr>
            </thead>
            {differing.map(({ title, part }) => (
              <Differences key={title} title={title} part={part} />
            ))}
          </table>
        </div>
      )}
    </section>
  );
}

function Differences({ title, part }: { title: string; part: Compared }) {
  const lines: ReactNode[] = part.rows.flatMap((row) => [
    ...(row.skipped > 0 ? [gap(count(row.skipped, "equal line"))] : []),
    cells(row),
  ]);
  if (part.omitted > 0) lines.push(gap(`${count(part.omitted, "more differing line")} did not fit`));
  return (
    <tbody aria-label={`${title} compared`}>
      {lines.map((line, index) => (
        <tr key={index}>
          {index === 0 && (
            <th className="caption" scope="rowgroup" rowSpan={lines.length}>
              {title}
            </th>
          )}
          {line}
        </tr>
      ))}
    </tbody>
  );
}

function gap(text: string) {
  return (
    <td className="muted left-out" colSpan={2}>
      {text}
    </td>
  );
}

function cells({ before, after }: Row) {
  const changes = before === null || after === null ? [] : presentableDiff(before, after);
  const cell = (side: string, text: string | null, ranges: [number, number][]) => (
    <td className="mono" data-side={text === null ? "none" : before === after ? "both" : side}>
      {text !== null && marked(text, ranges)}
    </td>
  );
  return (
    <>
      {cell(
        "before",
        before,
        changes.map(({ fromA, toA }) => [fromA, toA]),
      )}
      {cell(
        "after",
        after,
        changes.map(({ fromB, toB }) => [fromB, toB]),
      )}
    </>
  );
}

function marked(text: string, ranges: [number, number][]) {
  return (
    <>
      {ranges.map(([from, to], index) => (
        <Fragment key={index}>
          {text.slice(ranges[index - 1]?.[1] ?? 0, from)}
          {to > from && <mark>{text.slice(from, to)}</mark>}
        </Fragment>
      ))}
      {text.slice(ranges.at(-1)?.[1] ?? 0)}
    </>
  );
}
