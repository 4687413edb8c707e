// Random programs, edited at random. Every statement that a call runs writes its own number into the result, so the
// result itself says whether the edit ran.

import { expect, test } from "vitest";

import { JDKS } from "../harness/index.ts";
import { Rig } from "./rig.ts";

const EDITS = 30;
const INPUTS = [0, 1, 2, 3, 5, 6];

type Block = Statement[];
type Statement = { mark: number } | { parts: string[]; blocks: Block[] };

class Programs {
  #state: number;
  #marks = 100;

  constructor(seed: number) {
    this.#state = seed;
  }

  below(limit: number): number {
    this.#state = (Math.imul(this.#state, 1664525) + 1013904223) >>> 0;
    return (this.#state >>> 8) % limit;
  }

  mark() {
    return { mark: this.#marks++ };
  }

  block(depth: number): Block {
    return Array.from({ length: 1 + this.below(3) }, () =>
      depth > 0 && this.below(3) > 0 ? this.#compound(depth) : this.mark(),
    );
  }

  #compound(depth: number): Statement {
    const test = `(x & ${1 + this.below(7)}) ${this.below(2) ? "==" : "!="} 0`;
    const shapes = [
      [`if (${test}) {`, "}"],
      [`if (${test}) {`, "} else {", "}"],
      [`for (int i${depth} = 0; i${depth} < x % 3; i${depth}++) {`, "}"],
      ["switch (x % 4) { case 0:", "break; case 1:", "case 2:", "break; default:", "}"],
      [`try { fail(${test});`, `} catch (IllegalStateException e${depth}) {`, "}"],
      ["try {", "} finally {", "}"],
    ];
    const parts = shapes[this.below(shapes.length)];
    return { parts, blocks: parts.slice(1).map(() => this.block(depth - 1)) };
  }
}

function source(block: Block): string {
  const text = (statement: Statement): string =>
    "mark" in statement
      ? `trace.append(${statement.mark}).append(' ');`
      : statement.parts.flatMap((part, index) => [part, ...(statement.blocks[index] ?? []).map(text)]).join("\n");
  return `public class Subject {
    static void fail(boolean now) { if (now) throw new IllegalStateException(); }
    static String run(int x) {
      StringBuilder trace = new StringBuilder();
      ${block.map(text).join("\n")}
      return trace.toString();
    }
  }`;
}

function blocksOf(block: Block): Block[] {
  return [block, ...block.flatMap((statement) => ("mark" in statement ? [] : statement.blocks.flatMap(blocksOf)))];
}

test.each(JDKS)("a call is PROVEN exactly when the edit shows in its result, on JDK $name", async (jdk) => {
  const programs = new Programs(Number(jdk.name));
  let program: Block = [];
  const rig = await Rig.forTest(jdk, { classes: { Subject: source(program) } });
  const seen = new Set<string | null>();
  let results: unknown[] = [];

  for (let round = 0; round < EDITS; round++) {
    if (round % 10 === 0) {
      program = [...programs.block(3), ...programs.block(2)];
      rig.write("Subject", source(program));
      expect((await rig.reload()).status).toBe("SUCCESS");
      results = await Promise.all(INPUTS.map((x) => rig.invoke("Subject.run", x)));
    }
    const before = source(program);
    const blocks = blocksOf(program);
    const block = blocks[programs.below(blocks.length)];
    const place = programs.below(block.length);
    // Inserts a statement, replaces one, or deletes one where that leaves its block some code.
    const kind = "mark" in block[place] ? programs.below(block.length > 1 ? 3 : 2) : 0;
    block.splice(place, Math.min(kind, 1), ...(kind === 2 ? [] : [programs.mark()]));
    rig.write("Subject", source(program));

    for (const [index, x] of INPUTS.entries()) {
      const run = await rig.prove("Subject.run", x);
      const expected = run.result === results[index] ? "NOT_REACHED" : "PROVEN";
      expect(
        run.verdict,
        `x = ${x}, ${JSON.stringify(run.changedMethods)}, from\n${before}\nto\n${source(program)}`,
      ).toBe(expected);
      results[index] = run.result;
      seen.add(run.verdict);
    }
  }
  expect(seen).toEqual(new Set(["PROVEN", "NOT_REACHED"]));
});
