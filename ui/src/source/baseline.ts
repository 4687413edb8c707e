// What an editor's file holds on disk, and how the text has been edited since. The backend counts lines in the former.

import { diff } from "@codemirror/merge";
import { ChangeSet, type EditorState, StateEffect, StateField, Text } from "@codemirror/state";

export function textOf(content: string): Text {
  return Text.of(content.split("\n"));
}

export function changesBetween(from: Text, to: Text): ChangeSet {
  const after = to.toString();
  const changes = diff(from.toString(), after, { scanLimit: 2_000 });
  const specs = changes.map(({ fromA, toA, fromB, toB }) => ({
    from: fromA,
    to: toA,
    insert: after.slice(fromB, toB),
  }));
  return ChangeSet.of(specs, from.length);
}

export const setBaseline = StateEffect.define<Text>();

export const baseline = StateField.define<{ saved: Text; edits: ChangeSet }>({
  create: ({ doc }) => ({ saved: doc, edits: ChangeSet.empty(doc.length) }),
  update(value, { effects, changes, newDoc }) {
    const saved = effects.find((effect) => effect.is(setBaseline))?.value;
    if (saved) return { saved, edits: changesBetween(saved, newDoc) };
    return changes.empty ? value : { saved: value.saved, edits: value.edits.compose(changes) };
  },
});

export function isEdited(state: EditorState): boolean {
  return !state.doc.eq(state.field(baseline).saved);
}

/** The line of the editor on which a line of the saved file now stands. */
export function editedLine(state: EditorState, number: number) {
  const { saved, edits } = state.field(baseline);
  if (number < 1 || number > saved.lines) return null;
  const { from, text } = saved.line(number);
  // By its first character, so that it stays with the code when a line is put in before it.
  return state.doc.lineAt(edits.mapPos(from + text.length - text.trimStart().length, 1));
}
