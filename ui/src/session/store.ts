// The session as React state, fed by the shell.

import { Channel } from "@tauri-apps/api/core";
import { create } from "zustand";

import { commands, type Update } from "../backend/bindings.ts";
import { apply, NO_SESSION, type Session } from "./session.ts";

/** Updates that arrive within this time are drawn together. */
const BATCH_MILLIS = 40;

export const useSession = create<Session>(() => NO_SESSION);

export function useOnline(): boolean {
  return useSession((session) => session.project !== null && session.offline === null);
}

const listeners: ((update: Update) => void)[] = [];

/** For state that is kept elsewhere, and must not wait for a batch. */
export function onUpdate(listener: (update: Update) => void): void {
  listeners.push(listener);
}

export function followBackend(): void {
  const waiting: Update[] = [];
  const draw = () => useSession.setState((session) => waiting.splice(0).reduce(apply, session));
  void commands.watch(
    new Channel((update) => {
      listeners.forEach((listener) => listener(update));
      if (waiting.push(update) === 1) setTimeout(draw, BATCH_MILLIS);
    }),
  );
}
