// Watches, and the watchers of the breakpoint that was hit, with their values in the current frame.

import { useEffect, useState } from "react";

import { commands, type Evaluated, type Outcome } from "../backend/bindings.ts";
import { send } from "../backend/useCommand.ts";
import { type Focus, useLooking } from "./focus.ts";
import type { Root } from "./valueRows.ts";
import { deskOf, keepOrNotify, useWorkbench } from "./workbench.ts";

export function addWatch(expression: string): void {
  const watches = new Set([...useWorkbench.getState().watches, expression.trim()]);
  void keepOrNotify({ watches: [...watches] });
}

/** An empty replacement removes it. */
export function replaceWatch(old: string, replacement: string): Promise<void> {
  const watches = useWorkbench.getState().watches.map((each) => (each === old ? replacement : each));
  return keepOrNotify({ watches: [...new Set(watches)].filter(Boolean) });
}

/** An expression that can stand before a dot. */
export function asOperand(expression: string): string | null {
  if (expression.startsWith("{")) return null;
  return /^[\w$.]+$/.test(expression) ? expression : `(${expression})`;
}

export function valueOf({ output, error }: Outcome<Evaluated>): Pick<Root, "value" | "objectId" | "failed"> {
  const why = error?.message ?? `It is still running, and its result will be under Events. ${output?.stillRunning}`;
  return { value: output?.value ?? why, objectId: output?.objectId ?? null, failed: typeof output?.value !== "string" };
}

const unevaluated = (expression: string): Root => ({
  key: `watch ${expression}`,
  kind: "watch",
  name: expression,
  expression: asOperand(expression),
  value: "",
  objectId: null,
});

async function evaluateAll(focus: Focus, watches: readonly string[], isWanted: () => boolean): Promise<Root[]> {
  const { connectionId, threadId, frameIndex } = focus;
  const roots: Root[] = [];
  // They share one thread, so they take turns.
  for (const expression of watches) {
    if (!isWanted()) return roots;
    const outcome = await send(commands.jdwpEvaluateExpression, { connectionId, threadId, frameIndex, expression });
    roots.push({ ...unevaluated(expression), ...valueOf(outcome) });
  }
  if (!isWanted() || !deskOf(connectionId)?.watchers.length) return roots;
  const { output } = await send(commands.jdwpEvaluateWatchers, { connectionId, threadId, scope: "full_stack" });
  for (const { watcher, value, error } of output?.results.filter((it) => it.frameIndex === frameIndex) ?? []) {
    const shown = { value: value ?? error ?? "", objectId: null, failed: value === null };
    roots.push({ key: watcher.watcherId, kind: "detail", name: watcher.label, expression: null, ...shown });
  }
  return roots;
}

/** A watch can call methods and keep the thread busy, so in another client's stop it waits to be asked for. */
export function useWatches(): { roots: Root[]; evaluate: (() => void) | null } {
  const watches = useWorkbench((workbench) => workbench.watches);
  const focus = useLooking((looking) => looking.focus);
  const [allowedIn, setAllowedIn] = useState<string | null>(null);
  const [values, setValues] = useState<Root[]>([]);
  const stopKey = `${focus?.connectionId} ${focus?.stop?.stopId}`;
  const isAllowed = !focus?.stop || focus.stop.byWindow || allowedIn === stopKey;
  const frame = focus?.locals && isAllowed ? focus : null;

  useEffect(() => {
    if (!frame) return;
    let wanted = true;
    void evaluateAll(frame, watches, () => wanted).then((roots) => wanted && setValues(roots));
    return () => void (wanted = false);
  }, [frame, watches]);

  const known = frame ? values : [];
  const roots = watches.map((text) => known.find((it) => it.kind === "watch" && it.name === text) ?? unevaluated(text));
  return {
    roots: [...roots, ...known.filter(({ kind }) => kind !== "watch")],
    evaluate: focus?.locals && !isAllowed && watches.length > 0 ? () => setAllowedIn(stopKey) : null,
  };
}
