// The value under the pointer.

import { syntaxTree } from "@codemirror/language";
import { hoverTooltip } from "@codemirror/view";

import { commands } from "../backend/bindings.ts";
import { send } from "../backend/useCommand.ts";
import { currentSpot } from "../debug/focus.ts";
import { pieces } from "../debug/printed.ts";
import { editedLine } from "./baseline.ts";
import { memberAround } from "./inline.ts";
import { currentMarks } from "./marks.ts";

function tooltipOf(expression: string, value: string): HTMLElement {
  const part = (className: string, textContent: string) =>
    Object.assign(document.createElement("span"), { className, textContent });
  const dom = Object.assign(document.createElement("pre"), { className: "hovered-value" });
  dom.append(
    part("value-name", expression),
    " = ",
    ...pieces(value).map(({ kind, text }) => part(`value-${kind}`, text)),
  );
  return dom;
}

/** Only names and fields are evaluated, so pointing at code never calls it. */
export const valuesOnHover = hoverTooltip(async ({ state }, position, side) => {
  const spot = currentSpot();
  const frame = state.field(currentMarks).frame;
  const current = frame && editedLine(state, frame.line);
  const member = current && memberAround(state, current);
  const { name, from, to } = syntaxTree(state).resolveInner(position, side);
  if (!spot || !member || from < member.from || to > member.to || !/^(Identifier|Definition|this)$/.test(name))
    return null;
  const before = state.sliceDoc(state.doc.lineAt(from).from, to);
  const expression = /(?<![\p{L}\d_$.])[\p{L}_$][\p{L}\d_$.]*$/u.exec(before)?.[0];
  if (!expression || state.sliceDoc(to, to + 1) === "(") return null;
  const value = (await send(commands.jdwpEvaluateExpression, { ...spot, expression })).output?.value;
  if (!value) return null;
  return { pos: to - expression.length, end: to, above: true, create: () => ({ dom: tooltipOf(expression, value) }) };
});
