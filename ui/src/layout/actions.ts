// Everything that a person can do by name or by key. The palette lists these.

import { useEffect, useEffectEvent } from "react";

import { IS_MAC, keyLabel, shortcutOf } from "./keys.ts";

export interface Action {
  /** Unique, and shown in the palette. */
  title: string;
  /** Shortcuts such as "Mod+Shift+N" (in the order Mod, Alt, Shift). The first is the one shown. */
  keys?: readonly string[];
  enabled?: () => boolean;
  run: () => unknown;
}

const actions = new Map<string, Action>();

/** Returns what takes the action away again. */
export function registerAction(action: Action): () => void {
  actions.set(action.title, action);
  return () => void actions.delete(action.title);
}

/** Offers an action while its component is mounted, which a panel is even when another tab hides it. */
export function useAction(action: Action): void {
  const run = useEffectEvent(action.run);
  const enabled = useEffectEvent(() => isEnabled(action));
  const { title } = action;
  const keys = action.keys?.join(" ");
  useEffect(
    () => registerAction({ title, keys: keys?.split(" "), run: () => run(), enabled: () => enabled() }),
    [title, keys],
  );
}

export function registerActions(group: Record<string, Action>): void {
  Object.values(group).forEach(registerAction);
}

export function allActions(): Action[] {
  return [...actions.values()];
}

export function isEnabled(action: Action): boolean {
  return action.enabled?.() ?? true;
}

/** The title with its shortcut, for a tooltip. */
export function describe({ title, keys }: Pick<Action, "title" | "keys">): string {
  return keys?.[0] ? `${title} (${keyLabel(keys[0])})` : title;
}

/** On a Mac, Option and a digit types a character such as # or [ on many keyboards. */
function typesCharacter(event: KeyboardEvent): boolean {
  const typing = event.target instanceof HTMLElement && event.target.matches("input, textarea, [contenteditable]");
  return IS_MAC && typing && event.altKey && !event.metaKey && /^[^\d]$/u.test(event.key);
}

export function listenForKeys(): void {
  const onKey = (event: KeyboardEvent) => {
    const shortcut = shortcutOf(event);
    if (!shortcut || event.isComposing || typesCharacter(event) || document.querySelector("dialog[open]")) return;
    const bound = allActions().filter((action) => action.keys?.includes(shortcut));
    if (bound.length === 0) return;
    // Also when it is disabled: the web view has its own uses for keys such as F7.
    event.preventDefault();
    event.stopPropagation();
    bound.find(isEnabled)?.run();
  };
  addEventListener("keydown", onKey, { capture: true });
}
