// What the debugger draws in an editor: breakpoints in the gutter, the current line, and values beside the code.

import { type EditorState, type Extension, RangeSet, StateEffect, StateField } from "@codemirror/state";
import { type BlockInfo, Decoration, EditorView, gutter, GutterMarker, lineNumbers } from "@codemirror/view";

import type { Variable } from "../backend/bindings.ts";
import { describeBreakpoint, dotOf, type Listed } from "../debug/breakpoints.ts";
import { baseline, editedLine } from "./baseline.ts";
import { inlineValues } from "./inline.ts";

export interface Marks {
  breakpoints: Listed[];
  /** The frame in view, when it is in this source. */
  frame: { line: number; isTop: boolean; variables: Variable[] } | null;
  onGutter: (line: number, event: MouseEvent) => void;
}

export const setMarks = StateEffect.define<Marks>();

export const currentMarks = StateField.define<Marks>({
  create: () => ({ breakpoints: [], frame: null, onGutter: () => {} }),
  update: (value, { effects }) => effects.findLast((effect) => effect.is(setMarks))?.value ?? value,
});

class Dot extends GutterMarker {
  constructor(readonly attributes: Record<string, string>) {
    super();
  }

  override eq(other: Dot): boolean {
    return JSON.stringify(other.attributes) === JSON.stringify(this.attributes);
  }

  override toDOM(): Node {
    const dot = Object.assign(document.createElement("span"), { className: "dot" });
    for (const [name, value] of Object.entries(this.attributes)) dot.setAttribute(name, value);
    return dot;
  }
}

/** By the number of their line in the editor. */
export function breakpointsByLine(state: EditorState): Map<number, Listed[]> {
  const lines = new Map<number, Listed[]>();
  for (const listed of state.field(currentMarks).breakpoints) {
    const number = editedLine(state, listed.place.line ?? 0)?.number;
    if (number) lines.set(number, [...(lines.get(number) ?? []), listed]);
  }
  return lines;
}

function dots({ state }: EditorView): RangeSet<GutterMarker> {
  const markers = [...breakpointsByLine(state)].map(([number, all]) =>
    new Dot({ ...dotOf(all[0]!), title: all.map(describeBreakpoint).join("\n\n") }).range(state.doc.line(number).from),
  );
  return RangeSet.of(markers, true);
}

const decorations = EditorView.decorations.compute([currentMarks, baseline], (state) => {
  const { frame } = state.field(currentMarks);
  const line = frame && editedLine(state, frame.line);
  if (!frame || !line) return Decoration.none;
  const highlight = Decoration.line({ class: frame.isTop ? "current-line" : "caller-line" }).range(line.from);
  return Decoration.set([highlight, ...inlineValues(state, line, frame.variables)], true);
});

function onGutter({ state }: EditorView, { from }: BlockInfo, event: Event): boolean {
  state.field(currentMarks).onGutter(state.doc.lineAt(from).number, event as MouseEvent);
  return true;
}

const domEventHandlers = { click: onGutter, contextmenu: onGutter };

export const marks: Extension = [
  currentMarks,
  decorations,
  lineNumbers({ domEventHandlers }),
  gutter({ class: "breakpoint-gutter", markers: dots, renderEmptyElements: true, domEventHandlers }),
];
