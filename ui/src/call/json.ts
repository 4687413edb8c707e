// JSON as its text has it. JSON.parse would round a long and drop the zeros of 225.00.

import { jsonLanguage } from "@codemirror/lang-json";

/** Past these, a result is shown as the text that it is. */
const MAX_CHARACTERS = 2_000_000;
const MAX_DEPTH = 200;
const VALUES = new Set(["Object", "Array", "String", "Number", "True", "False", "Null"]);

type Syntax = ReturnType<typeof jsonLanguage.parser.parse>["topNode"];

export interface JsonNode {
  /** With its quotes. Null for the root, and for an item of an array. */
  name: string | null;
  /** The value, or the two brackets of one that has children. */
  text: string;
  children: JsonNode[];
}

const strict = jsonLanguage.parser.configure({ strict: true });

/** Null for text that is no JSON. */
export function readJson(text: string): JsonNode | null {
  const read = (value: Syntax, name: string | null, depth: number): JsonNode => {
    if (depth > MAX_DEPTH) throw new RangeError("too deep");
    const children: JsonNode[] = [];
    for (let child = value.firstChild; child; child = child.nextSibling) {
      const key = child.name === "Property" ? child.firstChild : null;
      if (key) children.push(read(child.lastChild!, text.slice(key.from, key.to), depth + 1));
      else if (VALUES.has(child.name)) children.push(read(child, null, depth + 1));
    }
    const brackets = { Object: "{}", Array: "[]" }[value.name];
    return { name, text: brackets ?? text.slice(value.from, value.to), children };
  };
  try {
    const root = text.length <= MAX_CHARACTERS ? strict.parse(text).topNode.firstChild : null;
    return root && read(root, null, 0);
  } catch {
    return null;
  }
}

/** A value that holds only plain ones stays on one line, if it has no more than `width` characters. */
export function pretty({ name, text, children }: JsonNode, indent = "", width = 0): string {
  const label = name === null ? indent : `${indent}${name}: `;
  if (children.length === 0) return label + text;
  const isFlat = width > 0 && children.every((child) => child.children.length === 0);
  const line = isFlat ? `${text[0]}${children.map((child) => pretty(child)).join(", ")}${text[1]}` : null;
  if (line && line.length <= width) return label + line;
  return `${label}${text[0]}\n${children.map((child) => pretty(child, `${indent}  `, width)).join(",\n")}\n${indent}${text[1]}`;
}
