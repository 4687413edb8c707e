// Finding stack frames in a program's text.

export interface Frame {
  /** Of the part in parentheses, such as `Orders.java:12`. */
  from: number;
  to: number;
  className: string;
  line: number;
}

/** Longer lines are no frames, and are not searched. */
const LINE_CHARACTERS = 1_000;
const PLACE = /\.[^\s.()]+\(([^\s():]+\.\w+:(\d{1,9}))\)/;
const LIBRARY =
  /^(java|javax|jakarta|jdk|sun|com\.sun|kotlin|reactor|io\.netty|org\.(apache|hibernate|junit|springframework))\./;

export function frameIn(line: string): Frame | null {
  const match = line.length > LINE_CHARACTERS ? null : PLACE.exec(line);
  if (!match) return null;
  // Before the class there may be "at", a class loader and a module.
  const className = line.slice(0, match.index).split(/[\s/]/).at(-1);
  const to = match.index + match[0].length - 1;
  return className ? { from: to - match[1]!.length, to, className, line: Number(match[2]) } : null;
}

export function isLibrary({ className }: Frame): boolean {
  return LIBRARY.test(className);
}
