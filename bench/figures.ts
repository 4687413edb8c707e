// How the benchmarks show their figures.

import { cpus } from "node:os";

import { JDK17 } from "../tests/harness/index.ts";

function median(numbers: number[]): number {
  return numbers.toSorted((a, b) => a - b)[numbers.length >> 1]!;
}

function shown(number: number): string {
  return number.toLocaleString("en", { maximumSignificantDigits: 3 });
}

export function spread(numbers: number[]): string {
  return `${shown(median(numbers))} (${shown(Math.min(...numbers))} to ${shown(Math.max(...numbers))})`;
}

export function machine(): string {
  return `JDK ${JDK17.name}, ${cpus().length} cores of ${cpus()[0]?.model}. Medians, with the range of rounds.`;
}
