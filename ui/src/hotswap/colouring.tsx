// Java in the editor's colours, for text that is no editor.

import { javaLanguage } from "@codemirror/lang-java";
import { highlightTree, tagHighlighter, tags } from "@lezer/highlight";
import type { ReactNode } from "react";

import type { Span } from "./diff.ts";

const CLASSES = tagHighlighter([
  { tag: [tags.keyword, tags.bool, tags.null, tags.standard(tags.typeName)], class: "code-keyword" },
  { tag: [tags.string, tags.character], class: "code-string" },
  { tag: tags.number, class: "code-number" },
  { tag: tags.comment, class: "code-comment" },
  { tag: tags.function(tags.variableName), class: "code-method" },
]);

/** Parses `text` once, and draws any span of it with `emphasised` parts marked. */
export function colouring(text: string): (span: Span, emphasised: Span[]) => ReactNode {
  const tree = javaLanguage.parser.parse(text);
  return ({ from, to }, emphasised) => {
    const tokens: (Span & { className: string })[] = [];
    highlightTree(tree, CLASSES, (start, end, className) => tokens.push({ from: start, to: end, className }), from, to);
    const edges = [...tokens, ...emphasised].flatMap((span) => [span.from, span.to]);
    const cuts = [...new Set([from, ...edges.filter((at) => at > from && at < to)])].toSorted((a, b) => a - b);
    return cuts.map((start, index) => {
      const covers = (span: Span) => span.from <= start && start < span.to;
      const Piece = emphasised.some(covers) ? "mark" : "span";
      return (
        <Piece key={start} className={tokens.find(covers)?.className}>
          {text.slice(start, cuts[index + 1] ?? to)}
        </Piece>
      );
    });
  };
}
