// The CodeMirror setup that every editor shares. Its colours are the theme's variables, so it follows a switch.

import { defaultKeymap, history, historyKeymap } from "@codemirror/commands";
import { bracketMatching, HighlightStyle, syntaxHighlighting } from "@codemirror/language";
import { EditorState, type Extension } from "@codemirror/state";
import { drawSelection, EditorView, highlightSpecialChars, keymap, tooltips } from "@codemirror/view";
import { tags } from "@lezer/highlight";

const colours = HighlightStyle.define([
  { tag: [tags.keyword, tags.bool, tags.null, tags.standard(tags.typeName)], color: "var(--code-keyword)" },
  { tag: [tags.string, tags.character], color: "var(--code-string)" },
  { tag: tags.number, color: "var(--code-number)" },
  { tag: tags.comment, color: "var(--code-comment)", fontStyle: "italic" },
  { tag: tags.propertyName, color: "var(--code-name)" },
  { tag: tags.function(tags.variableName), color: "var(--code-method)" },
  { tag: tags.annotation, color: "var(--code-annotation)" },
]);

const look = EditorView.theme({
  "&": { background: "var(--surface)", color: "var(--text)" },
  "&.cm-focused, .cm-content:focus-visible": { outline: "none" },
  ".cm-scroller": { font: "12px/18px var(--mono)" },
  ".cm-content": { padding: "2px 0" },
  ".cm-cursor": { borderLeftColor: "var(--text)" },
  ".cm-selectionBackground": { background: "var(--raised)" },
  "&.cm-focused > .cm-scroller > .cm-selectionLayer .cm-selectionBackground": { background: "var(--text-selection)" },
  ".cm-activeLine": { background: "var(--caret-line)" },
  ".cm-gutters": { border: "none", background: "var(--surface)", color: "var(--code-comment)" },
  ".cm-activeLineGutter": { background: "none", color: "var(--text)" },
  ".cm-placeholder": { color: "var(--muted)", opacity: 0.8 },
  "&.cm-focused .cm-matchingBracket, .cm-selectionMatch": { background: "var(--selected)" },
  ".cm-searchMatch": { background: "var(--warn-wash)", outline: "1px solid var(--warn)" },
  ".cm-panels": { background: "var(--chrome)", color: "var(--text)" },
  ".cm-panels-top": { borderBottom: "1px solid var(--border)" },
  ".cm-button, .cm-textfield": { border: "1px solid var(--border)", background: "var(--surface)", font: "inherit" },
  ".cm-tooltip": {
    border: "1px solid var(--border)",
    borderRadius: "5px",
    background: "var(--chrome)",
    boxShadow: "var(--shadow)",
    color: "var(--text)",
  },
  ".cm-tooltip.cm-tooltip-autocomplete > ul": { font: "12px/18px var(--mono)" },
  ".cm-tooltip-autocomplete ul li[aria-selected]": { background: "var(--selected)", color: "inherit" },
  ".cm-completionDetail": { color: "var(--muted)", fontStyle: "normal" },
});

const nonce = document.getElementById("nonce-bearer")?.nonce ?? "";

/** What any view needs to be drawn at all under the content security policy, and in the theme. */
export function codeLook(label: string): Extension {
  return [
    EditorView.cspNonce.of(nonce),
    EditorView.contentAttributes.of({ "aria-label": label }),
    look,
    syntaxHighlighting(colours),
    highlightSpecialChars(),
    // A panel clips what leaves it.
    tooltips({ parent: document.getElementById("tooltips") ?? undefined }),
  ];
}

export const editing: Extension = [
  history(),
  drawSelection(),
  bracketMatching(),
  keymap.of([...defaultKeymap, ...historyKeymap]),
];

/** Text that can be focused, selected and copied, but not changed. */
export const readOnly: Extension = EditorState.readOnly.of(true);
