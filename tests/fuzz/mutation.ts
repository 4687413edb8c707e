// Seeded damage to good inputs. HOTPROOF_FUZZ=N makes N times as many.

const TIMES = Number(process.env.HOTPROOF_FUZZ ?? 1);
const MAX_REPEATED = 16_384;
const WORDS = ["", "0", "-1", "4294967296", "1e999", "null", '"', "'", "\\", "\ud800", "\0", "\n", "é", "😀"];
const VALUES = [null, true, -1, 2 ** 31, 1e300, "", "\ud800", "[", "a.", [], [null], [[]], {}, [{}], { name: {} }];

/** For a test that takes this long at the usual number of rounds. */
export function patience(millis: number): number {
  return Math.min(millis * TIMES, 2 ** 31 - 1);
}

export class Mutator {
  #state = 1;

  below(limit: number): number {
    this.#state = (Math.imul(this.#state, 1_664_525) + 1_013_904_223) >>> 0;
    return Math.floor((this.#state / 2 ** 32) * limit);
  }

  pick<T>(items: readonly T[]): T {
    return items[this.below(items.length)] as T;
  }

  *many<T>(rounds: number, make: () => T): Generator<T> {
    for (let round = 0; round < rounds * TIMES; round++) yield make();
  }

  text(seeds: readonly string[]): string {
    let text = this.pick(seeds);
    for (let edits = 1 + this.below(3); edits > 0; edits--) {
      const [before, part, after] = this.#cut(text);
      const borrowed = this.#cut(this.pick(seeds))[1];
      const repeated = part.repeat((MAX_REPEATED >> this.below(14)) / (part.length + 1) + 2);
      const middle = this.pick(["", borrowed, part + borrowed, borrowed + part, repeated, this.pick(WORDS)]);
      text = before + middle + (this.below(10) === 0 ? "" : after);
    }
    return text;
  }

  bytes(seed: Buffer): Buffer {
    const bytes = Buffer.from(seed);
    bytes[this.below(bytes.length)] = this.pick([0, 0x7f, 0xff, this.below(256)]);
    return bytes;
  }

  /** Still JSON, with one part damaged or of another type. */
  value(value: unknown): unknown {
    if (typeof value === "string" && this.below(2) === 0) return this.text([value]);
    const parts = typeof value === "object" && value !== null ? Object.entries(value) : [];
    if (parts.length === 0 || this.below(8) === 0) return this.pick(VALUES);
    const [key, part] = this.pick(parts);
    return Object.assign(structuredClone(value as object), { [key]: this.value(part) });
  }

  #cut(text: string): [string, string, string] {
    const start = this.below(text.length + 1);
    const end = start + 1 + this.below(1 << this.below(5));
    return [text.slice(0, start), text.slice(start, end), text.slice(end)];
  }
}
