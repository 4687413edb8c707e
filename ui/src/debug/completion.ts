// Completion for expressions: the frame's names, and after a dot the members of the object that is really there.

import {
  acceptCompletion,
  autocompletion,
  type Completion,
  type CompletionContext,
  type CompletionResult,
  moveCompletionSelection,
  selectedCompletion,
} from "@codemirror/autocomplete";
import { java } from "@codemirror/lang-java";
import { type Extension, Prec } from "@codemirror/state";
import { type EditorView, keymap } from "@codemirror/view";

import { commands, type ObjectRef } from "../backend/bindings.ts";
import { send } from "../backend/useCommand.ts";
import { classNames } from "../source/files.ts";
import { simpleName } from "../text/format.ts";
import { currentSpot, useLooking } from "./focus.ts";
import { brief } from "./printed.ts";
import { currentDesk, here } from "./workbench.ts";

const WORD = /[\p{L}\d_$]*$/u;
/** Names with dots between them, which can be evaluated without calling anything. */
const PATH = /(?<![\p{L}\d_$.)\]"])((?:[\p{L}_$][\p{L}\d_$]*\.)+)$/u;

async function membersOf(objectId: ObjectRef | null | undefined): Promise<Completion[]> {
  if (!objectId) return [];
  const { output } = await send(commands.listObjectMembers, { ...here(), objectId });
  return (output?.members ?? []).map(({ name, parameterTypes, typeName }) =>
    parameterTypes
      ? {
          label: name,
          apply: parameterTypes.length > 0 ? `${name}(` : `${name}()`,
          detail: `(${parameterTypes.map(simpleName).join(", ")}) ${simpleName(typeName)}`,
        }
      : { label: name, detail: simpleName(typeName), boost: 1 },
  );
}

async function namesInFrame(): Promise<Completion[]> {
  const variables = useLooking.getState().focus?.locals?.variables ?? [];
  return [
    ...variables.map(({ name, value }) => ({ label: name, detail: brief(value, 30), boost: 3 })),
    ...(currentDesk()?.markLabels ?? []).map((label) => ({ label: `$${label}`, detail: "mark", boost: 2 })),
    ...(await membersOf(variables.find(({ name }) => name === "this")?.objectId)),
    ...classNames().map((label) => ({ label, detail: "class", boost: -9 })),
  ];
}

async function complete(context: CompletionContext): Promise<CompletionResult | null> {
  const before = context.state.sliceDoc(context.state.doc.lineAt(context.pos).from, context.pos);
  const word = WORD.exec(before)![0];
  const lead = before.slice(0, before.length - word.length);
  const inString = lead.replace(/\\./g, "").split('"').length % 2 === 0;
  const result = (options: Completion[]) => ({ from: context.pos - word.length, options, validFor: /^[\p{L}\d_$]*$/u });
  if (inString || /^\d/.test(word)) return null;
  if (!lead.endsWith(".")) return word || context.explicit ? result(await namesInFrame()) : null;
  const [spot, path] = [currentSpot(), PATH.exec(lead)?.[1]];
  if (!spot || !path) return null;
  const { output } = await send(commands.jdwpEvaluateExpression, { ...spot, expression: path.slice(0, -1) });
  return result(await membersOf(output?.objectId));
}

/** Enter takes a completion only once an arrow key has picked one; otherwise it sends the text as typed. */
export const EXPRESSION: Extension = [
  java(),
  autocompletion({ override: [complete], icons: false, selectOnOpen: false }),
  Prec.high(keymap.of([{ key: "Tab", run: takeCompletion }])),
];

function takeCompletion(view: EditorView): boolean {
  if (selectedCompletion(view.state) === null) moveCompletionSelection(true)(view);
  return acceptCompletion(view);
}
