// What the source editor is made of.

import { closeBrackets, closeBracketsKeymap } from "@codemirror/autocomplete";
import { copyLineDown, indentLess, indentMore } from "@codemirror/commands";
import { java } from "@codemirror/lang-java";
import { json } from "@codemirror/lang-json";
import { indentOnInput, indentUnit } from "@codemirror/language";
import { gotoLine, highlightSelectionMatches, search, searchKeymap } from "@codemirror/search";
import { EditorState } from "@codemirror/state";
import { highlightActiveLine, highlightActiveLineGutter, keymap } from "@codemirror/view";

import type { SourceDocument } from "../backend/bindings.ts";
import { codeLook, editing, readOnly } from "../controls/code.ts";
import { fileName } from "../text/format.ts";
import { baseline } from "./baseline.ts";
import { marks } from "./marks.ts";
import { valuesOnHover } from "./hover.ts";

const KEYS = keymap.of([
  { key: "Mod-g", run: gotoLine },
  { key: "Mod-d", run: copyLineDown },
  // Escape and then Tab leaves the editor.
  { key: "Tab", run: indentMore, shift: indentLess },
  ...closeBracketsKeymap,
  ...searchKeymap,
]);

export function newEditorState({ origin, text, file }: SourceDocument): EditorState {
  const indent = /^(\t| {2,4})(?=[^\s*])/m.exec(text)?.[1] ?? "    ";
  const language = origin.endsWith(".java") ? [java(), valuesOnHover] : origin.endsWith(".json") ? json() : [];
  return EditorState.create({
    doc: text,
    extensions: [
      baseline,
      marks,
      KEYS,
      codeLook(`Source of ${fileName(origin)}`),
      editing,
      language,
      file?.writable ? [] : readOnly,
      indentUnit.of(indent),
      indentOnInput(),
      closeBrackets(),
      search({ top: true }),
      highlightSelectionMatches({ minSelectionLength: 2 }),
      highlightActiveLine(),
      highlightActiveLineGutter(),
    ],
  });
}
