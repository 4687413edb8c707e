// The one call that the Call panel and the timeline's toolbar both edit.

import { useMemo } from "react";
import { create } from "zustand";

import type { PastCall, SavedCall } from "../backend/bindings.ts";
import { useSession } from "../session/store.ts";
import { BLANK, type Draft, draftOf, given } from "./input.ts";
import { useSavedCalls } from "./saved.ts";

interface Desk {
  /** Null until the person types or picks a call. The form then shows the last call, whoever made it. */
  typed: Draft | null;
  /** The saved call that it came from. */
  savedName: string | null;
  /** The past call whose outcome is shown; null for the newest. */
  pastId: string | null;
}

export const useDesk = create<Desk>(() => ({ typed: null, savedName: null, pastId: null }));

export function draftOfPast(call: PastCall | undefined, saved: readonly SavedCall[]): Draft {
  if (!call) return BLANK;
  const input = given(call.input);
  return draftOf({ ...given(saved.find(({ name }) => name === input.savedCall)?.input), ...input });
}

export function useDraft(): Draft {
  const typed = useDesk((desk) => desk.typed);
  const last = useSession((session) => session.calls[0]);
  const saved = useSavedCalls((state) => state.calls);
  return useMemo(() => typed ?? draftOfPast(last, saved), [typed, last, saved]);
}

export function currentDraft(): Draft {
  return useDesk.getState().typed ?? draftOfPast(useSession.getState().calls[0], useSavedCalls.getState().calls);
}

/** What belonged to one target does not follow the form to another. */
export function editDraft(change: Partial<Draft>): void {
  const now = currentDraft();
  const differs = (name: keyof Draft) => name in change && change[name] !== now[name];
  const isOtherTarget = differs("kind") || differs("className") || differs("methodName");
  useDesk.setState({ typed: { ...now, ...(isOtherTarget && { parameterTypes: null, others: {} }), ...change } });
  if (isOtherTarget) useDesk.setState({ savedName: null });
}

/** What will be sent besides the target and its arguments. */
export function extrasOf(draft: Draft): string[] {
  const isMethod = draft.kind === "method";
  const extras = {
    rollback: isMethod && draft.rollback,
    trace: isMethod && draft.trace,
    script: isMethod && draft.script,
    bean: isMethod && draft.beanName,
    "job parameter": isMethod && draft.jobParam,
    "new JVM": draft.kind === "test" && draft.freshJvm,
    headers: draft.kind !== "test" && draft.headers.trim(),
    "evict caches": draft.kind !== "test" && draft.evictCaches,
    "runs twice": draft.kind !== "test" && draft.compare,
    "may restart": draft.kind !== "test" && draft.allowRestart,
    ...draft.others,
  };
  return Object.entries(extras).flatMap(([name, value]) => (value ? name : []));
}
