// Reading values as the debugger prints them. They stay text throughout, so a long keeps every digit.

export interface Piece {
  kind: "plain" | "literal" | "number" | "keyword" | "identity";
  text: string;
}

const PIECES = /"(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.[^']*)'|(?:Object|Array)#(\d+) \(([^()\s]+)\)/g;

/** `Object#12 (java.util.TreeMap)` is shortened to `TreeMap@12`, but never inside a string. */
export function pieces(value: string): Piece[] {
  if (/^(null|true|false)$/.test(value)) return [{ kind: "keyword", text: value }];
  if (/^-?(\d[\d.E-]*|NaN|Infinity)$/.test(value)) return [{ kind: "number", text: value }];
  const found: Piece[] = [];
  let end = 0;
  for (const { 0: text, 1: id, 2: type, index } of value.matchAll(PIECES)) {
    found.push({ kind: "plain", text: value.slice(end, index) });
    found.push(type ? { kind: "identity", text: `${type.replace(/^.*\./, "")}@${id}` } : { kind: "literal", text });
    end = index + text.length;
  }
  return [...found, { kind: "plain" as const, text: value.slice(end) }].filter(({ text }) => text !== "");
}

/** For beside a line of code, where an object's preview says more than its identity. */
export function brief(value: string, most: number): string {
  const [first, ...rest] = pieces(value);
  const shown = first?.kind === "identity" && rest.length > 0 ? rest : [first, ...rest];
  const characters = [
    ...shown
      .map((piece) => piece?.text)
      .join("")
      .trim(),
  ];
  return characters.length > most ? `${characters.slice(0, most).join("")}…` : characters.join("");
}

/** Whether there is more to see: an object, or a string that was cut. */
export function hasParts(value: string): boolean {
  return /^(Object|Array)#\d+ \((?!collected)/.test(value) || /Object#\d+\)$/.test(value);
}

export function typeOf(value: string): string | undefined {
  return /^Object#\d+ \(([^()\s]+)\)/.exec(value)?.[1];
}

export type Access = { kind: "field" | "element" | "item" | "entry"; read: string | null; key: string };

/** How the part `name` of an object is reached. `read` is the Java to put after the object, where there is any. */
export function accessOf(parentValue: string, name: string, raw: boolean): Access {
  const index = /^\[(\d+)\]$/.exec(name)?.[1];
  if (parentValue.startsWith("Array#")) return { kind: "element", read: name, key: name };
  if (index !== undefined) {
    const isList = /List|Vector|Stack/.test(typeOf(parentValue) ?? "");
    return { kind: "item", read: isList ? `.get(${index})` : null, key: index };
  }
  if (name.startsWith("[") || (!raw && /^Object#\d+ \(\S+\) size[=>]/.test(parentValue))) {
    return { kind: "entry", read: /^".*"$/.test(name) ? `.get(${name})` : null, key: name };
  }
  return { kind: "field", read: /^[\p{L}\d_$]+$/u.test(name) ? `.${name}` : null, key: name };
}
