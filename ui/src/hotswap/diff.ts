// The lines of an edit that are worth showing, and which of them ran.

import { Chunk } from "@codemirror/merge";
import { Text } from "@codemirror/state";

import type { ChangedMethod, FileEdit } from "../backend/bindings.ts";

const CONTEXT = 2;
const DIFF_LIMITS = { scanLimit: 5_000, timeout: 300 };

export type Mark = "ran" | "missed" | "uncounted";

export interface Span {
  from: number;
  to: number;
}

/** Its span is in the old text if it was removed, and otherwise in the new. */
export interface DiffLine extends Span {
  kind: "same" | "added" | "removed";
  number: number;
  /** The characters that differ. */
  changes: Span[];
}

/** A mark for each changed line of `file`, as its lines were at the swap. */
export function lineMarks(file: string, atSwap: ChangedMethod[], judged: ChangedMethod[]): Map<number, Mark> {
  const marks = new Map<number, Mark>();
  const rank: Mark[] = ["ran", "uncounted", "missed"];
  for (const method of atSwap.filter((each) => each.file === file)) {
    const now = judged.find(
      ({ className, methodName, descriptor }) =>
        className === method.className && methodName === method.methodName && descriptor === method.descriptor,
    );
    for (const line of method.changedLines) {
      // A line can hold several methods, as with a lambda. It ran only if all of them did.
      const mark = markOf(line, method, now);
      if (rank.indexOf(mark) >= rank.indexOf(marks.get(line) ?? "ran")) marks.set(line, mark);
    }
  }
  return marks;
}

function markOf(line: number, atSwap: ChangedMethod, now: ChangedMethod | undefined): Mark {
  const missed = now?.linesNotReached;
  if (!now || !missed) return "uncounted";
  if (now.changedLines.join() === atSwap.changedLines.join()) return missed.includes(line) ? "missed" : "ran";
  // A later edit has moved its lines, so only what holds for all of them can be said.
  if (missed.length === 0) return "ran";
  return now.ran === 0 ? "missed" : "uncounted";
}

/** Runs of neighbouring lines. With no old side, they are the changed methods. */
export function hunks({ newText, old, methodLines }: FileEdit, marks: ReadonlyMap<number, Mark>): DiffLine[][] {
  const after = textOf(newText);
  const lines = old ? compared(old.text, after) : linesOf(after, "same", 1, after.lines);
  const isWanted = ({ kind, number }: DiffLine) =>
    kind !== "same" || marks.has(number) || (!old && methodLines.some(([from, to]) => number >= from && number <= to));
  const wanted = lines.map(isWanted);
  const found: DiffLine[][] = [];
  let previous = -Infinity;
  lines.forEach((line, index) => {
    if (!wanted.slice(Math.max(0, index - CONTEXT), index + CONTEXT + 1).includes(true)) return;
    if (index > previous + 1) found.push([]);
    found.at(-1)!.push(line);
    previous = index;
  });
  return found;
}

/** It ends in a line break, so that a line added at the end leaves the one before it alone. */
function textOf(text: string): Text {
  return Text.of([...text.replace(/\n$/, "").split("\n"), ""]);
}

function compared(oldText: string, after: Text): DiffLine[] {
  if (oldText === "") return linesOf(after, "added", 1, after.lines);
  const before = textOf(oldText);
  const parts: DiffLine[][] = [];
  let next = 1;
  for (const { fromA, toA, endA, fromB, toB, endB, changes } of Chunk.build(before, after, DIFF_LIMITS)) {
    const first = after.lineAt(Math.min(fromB, after.length)).number;
    const last = toB > fromB ? after.lineAt(endB).number : first - 1;
    const isRewrite = toA > fromA && toB > fromB;
    const spans = isRewrite ? changes : [];
    const removed = spans.map((change) => ({ from: fromA + change.fromA, to: fromA + change.toA }));
    const added = spans.map((change) => ({ from: fromB + change.fromB, to: fromB + change.toB }));
    parts.push(linesOf(after, "same", next, first - 1));
    if (toA > fromA)
      parts.push(linesOf(before, "removed", before.lineAt(fromA).number, before.lineAt(endA).number, removed));
    parts.push(linesOf(after, "added", first, last, added));
    next = last + 1;
  }
  return [...parts.flat(), ...linesOf(after, "same", next, after.lines)];
}

function linesOf(text: Text, kind: DiffLine["kind"], first: number, last: number, spans: Span[] = []): DiffLine[] {
  return Array.from({ length: Math.max(0, Math.min(last, text.lines - 1) - first + 1) }, (_, index) => {
    const { number, from, to } = text.line(first + index);
    return { kind, number, from, to, changes: spans.filter((span) => span.from < to && span.to > from) };
  });
}
