import { expect, test } from "vitest";

import { accessOf, brief, hasParts, pieces } from "./printed.ts";

const shown = (value: string) => pieces(value).reduce((text, piece) => text + piece.text, "");

test("only identities are shortened, and no character of a value changes", () => {
  for (const value of ["9007199254740993", "NaN", "-3.0E-7", "'\\''", '"😀\\u0000 \\" Object#1 (a.B)"', "MONDAY"]) {
    expect(shown(value)).toBe(value);
  }
  expect(shown(`Object#12 (a.Box) {quote='"', all=Array#13 (a.b.C[2]) [null, "x"]}`)).toBe(
    `Box@12 {quote='"', all=C[2]@13 [null, "x"]}`,
  );
});

test("a value beside code is cut between characters", () => {
  expect(brief("Object#12 (java.math.BigDecimal) 12.50", 20)).toBe("12.50");
  expect(brief('"😀😀😀"', 3)).toBe('"😀😀…');
});

test("objects and cut strings can be opened, and their parts are reached as Java would", () => {
  const values = ["Object#1 (a.B) {}", '"abc"… (length 5000, Object#2)', '"Object#3 (a.B)"', "Object#4 (collected)"];
  expect(values.map(hasParts)).toEqual([true, true, false, false]);
  expect(accessOf("Array#1 (int[2]) [1, 2]", "[1]", false).read).toBe("[1]");
  expect(accessOf("Object#1 (java.util.ArrayList) size=1 [1]", "[0]", false).read).toBe(".get(0)");
  expect(accessOf("Object#1 (java.util.HashSet) size=1 [1]", "[0]", false).read).toBeNull();
  expect(accessOf('Object#1 (java.util.HashMap) size=1 {"a"=1}', '"a"', false).read).toBe('.get("a")');
  expect(accessOf("Object#1 (java.util.HashMap) size=1 {MONDAY=1}", "MONDAY", false).kind).toBe("entry");
  expect(accessOf("Object#1 (java.util.HashMap) size=1 {}", "table", true).read).toBe(".table");
});
