// Values beside the lines that name them.

import { ensureSyntaxTree, syntaxTree } from "@codemirror/language";
import type { EditorState, Line, Range } from "@codemirror/state";
import { Decoration, WidgetType } from "@codemirror/view";

import type { Variable } from "../backend/bindings.ts";
import { brief } from "../debug/printed.ts";

const PARSE_MILLIS = 100;
const INLINE_LENGTH = 48;
const MEMBERS = /^(MethodDeclaration|ConstructorDeclaration|CompactConstructorDeclaration|StaticInitializer)$/;

class Inline extends WidgetType {
  constructor(readonly text: string) {
    super();
  }

  override eq(other: Inline): boolean {
    return other.text === this.text;
  }

  toDOM(): HTMLElement {
    return Object.assign(document.createElement("span"), { className: "inline-value", textContent: this.text });
  }
}

/** The method around a line, as far as the source has been parsed. */
export function memberAround(state: EditorState, line: Line) {
  const tree = ensureSyntaxTree(state, line.to, PARSE_MILLIS) ?? syntaxTree(state);
  let node = tree.resolveInner(line.to - line.text.trimStart().length, 1);
  while (node.parent && !MEMBERS.test(node.name)) node = node.parent;
  return node.parent ? { tree, from: node.from, to: node.to } : null;
}

/** Each variable is shown where it was declared, and where the code up to `current` named it last. */
export function inlineValues(state: EditorState, current: Line, variables: readonly Variable[]): Range<Decoration>[] {
  const member = memberAround(state, current);
  const mentions = new Map<Variable, { declared?: number; last?: number }>();
  member?.tree.iterate({
    from: member.from,
    to: current.to,
    enter({ name, from, to }) {
      if ((name !== "Definition" && name !== "Identifier") || from < member.from || from >= current.to) return;
      const variable = variables.find((it) => it.name === state.sliceDoc(from, to));
      if (!variable || state.sliceDoc(from - 1, from) === "." || state.sliceDoc(to, to + 1) === "(") return;
      const last = state.doc.lineAt(from).to;
      mentions.set(variable, { declared: name === "Definition" ? last : mentions.get(variable)?.declared, last });
    },
  });
  const lines = new Map<number, string[]>();
  for (const [{ name, value }, { declared, last }] of mentions) {
    for (const end of new Set([declared, last])) {
      if (end !== undefined) lines.set(end, [...(lines.get(end) ?? []), `${name}: ${brief(value, INLINE_LENGTH)}`]);
    }
  }
  return [...lines].map(([end, texts]) =>
    Decoration.widget({ widget: new Inline(texts.join("   ")), side: 1 }).range(end),
  );
}
