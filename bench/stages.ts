// Where the time of a proof goes.

import type { Step } from "../ui/src/backend/bindings.ts";
import { spread } from "./figures.ts";

/** The milliseconds of some proofs, in all and by the steps that their replies list. */
export class Stages {
  readonly totals: number[] = [];
  readonly #steps = new Map<string, number[]>();

  add(total: number, steps: Step[]): void {
    this.totals.push(total);
    const rest = steps.reduce((left, step) => left - step.durationMillis, total);
    for (const { name, durationMillis } of [...steps, { name: "the rest", durationMillis: rest }]) {
      this.#steps.set(name, [...(this.#steps.get(name) ?? []), durationMillis]);
    }
  }

  shown(): Record<string, string> {
    return Object.fromEntries([...this.#steps].map(([name, millis]) => [name, spread(millis)]));
  }
}

export async function timed<T>(work: () => Promise<T>): Promise<[millis: number, outcome: T]> {
  const began = performance.now();
  const outcome = await work();
  return [performance.now() - began, outcome];
}
