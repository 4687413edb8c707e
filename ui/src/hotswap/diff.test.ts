import { expect, test } from "vitest";

import type { ChangedMethod, FileEdit } from "../backend/bindings.ts";
import { hunks, lineMarks } from "./diff.ts";

const SIGNS = { same: " ", added: "+", removed: "-" };
const text = (letters: string) => [...letters].map((letter) => `${letter.repeat(8)}\n`).join("");

/** Each letter is a line. */
function drawn(before: string | null, after: string, more: { marked?: number; method?: [number, number] } = {}) {
  const old = before === null ? null : { text: text(before), origin: { kind: "SNAPSHOT" as const } };
  const edit: FileEdit = { file: "A.java", newText: text(after), old, methodLines: more.method ? [more.method] : [] };
  const found = hunks(edit, new Map(more.marked ? [[more.marked, "ran"]] : []));
  const letter = (kind: string, from: number) => (kind === "removed" ? old!.text : edit.newText)[from];
  return found.map((hunk) => hunk.map(({ kind, from }) => `${SIGNS[kind]}${letter(kind, from)}`).join(""));
}

test.each([
  ["abcdefghijk", "aXcdefghijY", [" a-b+X c d", " i j-k+Y"]],
  ["abcde", "abde", [" a b-c d e"]],
  ["abc", "Xabc", ["+X a b"]],
  ["abc", "abcX", [" b c+X"]],
  ["abcd", "abc", [" b c-d"]],
  ["", "ab", ["+a+b"]],
])("%s to %s", (before, after, expected) => {
  expect(drawn(before, after)).toEqual(expected);
});

test("a line whose code changed while its text did not is shown, as when a constant changes", () => {
  expect(drawn("abcdefg", "abcdefg", { marked: 6 })).toEqual([" d e f g"]);
});

test("with no old side, the changed method is shown and nothing is called added", () => {
  expect(drawn(null, "abcdefghi", { method: [4, 5] })).toEqual([" b c d e f g"]);
});

const method = (changedLines: number[], linesNotReached: number[] | null, ran = 1, methodName = "m") =>
  ({
    file: "A.java",
    className: "A",
    methodName,
    descriptor: "()V",
    changedLines,
    linesNotReached,
    ran,
  }) as ChangedMethod;

test.each<[string, ChangedMethod[], string[]]>([
  ["in place", [method([3, 5], [5])], ["ran", "missed"]],
  ["not counted", [method([3, 5], null)], ["uncounted", "uncounted"]],
  ["gone", [], ["uncounted", "uncounted"]],
  ["moved, and all ran", [method([5, 7], [])], ["ran", "ran"]],
  ["moved, and never entered", [method([5, 7], [5, 7], 0)], ["missed", "missed"]],
  ["moved, and some ran", [method([5, 7], [7])], ["uncounted", "uncounted"]],
])("a line is marked as run only when that is known: %s", (_, judged, expected) => {
  expect([...lineMarks("A.java", [method([3, 5], [3, 5], 0)], judged).values()]).toEqual(expected);
});

test("a line with a lambda that did not run has not run", () => {
  const methods = [method([3], [3], 0, "lambda$m$0"), method([3], [])];
  expect(lineMarks("A.java", methods, methods).get(3)).toBe("missed");
});
