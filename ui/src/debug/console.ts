// What has been evaluated in the console, and what it gave.

import { create } from "zustand";

import { commands, type ObjectRef } from "../backend/bindings.ts";
import { send } from "../backend/useCommand.ts";
import { showPanel } from "../layout/panels.ts";
import { count } from "../text/format.ts";
import { currentSpot, lookAgain } from "./focus.ts";
import type { Root } from "./valueRows.ts";
import { asOperand, valueOf } from "./watches.ts";
import { here } from "./workbench.ts";

const MAX_RESULTS = 500;
const MAX_INSTANCES = 200;

interface Console {
  results: Root[];
  /** The text that is being typed. */
  draft: string;
  /** Oldest first. */
  history: string[];
}

export const useConsole = create<Console>(() => ({ results: [], draft: "", history: [] }));
let lastKey = 0;

/** The next backend numbers its objects afresh, so an old id would open some other object. */
export function forgetObjects(): void {
  useConsole.setState(({ results }) => ({ results: results.map((each) => ({ ...each, objectId: null })) }));
}

/** Adds a line at once, and returns what fills it in, or puts more lines after it. */
function begin(name: string, expression: string | null = null) {
  const line: Root = { key: `${++lastKey}`, kind: "result", name, expression, value: "…", objectId: null };
  useConsole.setState(({ results }) => ({ results: [...results, line].slice(-MAX_RESULTS) }));
  showPanel("console");
  return (filled: Partial<Root>, more: Root[] = []) =>
    useConsole.setState(({ results }) => ({
      results: results.flatMap((each) => (each.key === line.key ? [{ ...line, ...filled }, ...more] : each)),
    }));
}

export async function evaluate(expression: string): Promise<void> {
  const earlier = useConsole.getState().history.filter((each) => each !== expression);
  useConsole.setState({ history: [...earlier, expression].slice(-MAX_RESULTS) });
  // A part is changed by evaluating its path again, which must not repeat a call.
  const end = begin(expression, expression.includes("(") ? null : asOperand(expression));
  end(valueOf(await send(commands.jdwpEvaluateExpression, { ...here(), ...currentSpot(), expression })));
  await lookAgain();
}

export async function callToString(name: string, objectId: ObjectRef): Promise<void> {
  const end = begin(`${name}.toString()`);
  end(valueOf(await send(commands.jdwpToString, { ...here(), threadId: currentSpot()?.threadId, objectId })));
}

export async function assertThat(expression: string, expected: string): Promise<void> {
  const end = begin(`assert ${expression} is ${expected}`);
  const { output, error } = await send(commands.jdwpAssertExpression, {
    ...here(),
    ...currentSpot(),
    expression,
    expected,
  });
  const shown = valueOf({ output: output?.result ?? null, error });
  end(shown.failed ? shown : output?.matches ? { value: "true" } : { value: `No, it is ${shown.value}`, failed: true });
}

export async function listInstances(className: string): Promise<void> {
  const end = begin(`instances of ${className}`);
  const { output, error } = await send(commands.jdwpGetInstances, { ...here(), className, limit: MAX_INSTANCES });
  if (!output) return end({ value: error?.message, failed: true });
  const found = output.instances.map((each): Root => ({
    ...each,
    key: `${++lastKey}`,
    kind: "instance",
    expression: null,
  }));
  end({ value: `${output.more ? "more than " : ""}${count(found.length, "instance")}` }, found);
}
