// Calling, proving and reloading from the window. Their results come back as events, like anyone else's.

import { create } from "zustand";

import { commands, type Outcome, type RunInput, type ToolError } from "../backend/bindings.ts";
import { send } from "../backend/useCommand.ts";
import { showPanel } from "../layout/panels.ts";
import { currentConnection, select, useCurrentConnection } from "../session/selection.ts";
import { currentDraft, useDesk, useDraft } from "./draft.ts";
import { inputOf } from "./input.ts";

/** What the stored history has in place of a secret. */
const MASK = "•••";
/** A call that takes longer is followed to its end, and leaves the form free meanwhile. */
const PATIENCE_MILLIS = 5_000;

interface Sending {
  progress: string | null;
  /** A failure that left no entry in a list to show it. */
  refusal: ToolError | null;
}

export const useSending = create<Sending>(() => ({ progress: null, refusal: null }));

export const dismiss = () => useSending.setState({ refusal: null });

export function refuse(cause: unknown): void {
  const message = cause instanceof Error ? cause.message : String(cause);
  const rest = { hint: null, availableOptions: [], retryable: false, nextAction: null, details: {} };
  useSending.setState({ refusal: { code: "INVALID_ARGUMENT", message, ...rest } });
}

export function useCanSend(): boolean {
  const isTest = useDraft().kind === "test";
  return useCurrentConnection()?.active === true || isTest;
}

function connectionId(): string | null {
  const connection = currentConnection();
  return connection?.active ? connection.connectionId : null;
}

/** The form's call, as the tools take it. */
export function draftedInput() {
  const input = inputOf(currentDraft());
  if (JSON.stringify(input).includes(MASK))
    throw new Error(`The history keeps no secrets. Replace each ${MASK} first.`);
  return input;
}

function request(): Partial<RunInput> {
  const { kind } = currentDraft();
  // A test runs in a JVM of its own.
  const target = kind === "test" ? {} : { connectionId: connectionId(), timeoutMillis: PATIENCE_MILLIS };
  return { ...target, ...(kind === "method" && { resultView: "JSON" }), ...draftedInput() };
}

async function begin(work: (progress: (text: string) => void) => Promise<Outcome<unknown>>): Promise<void> {
  if (useSending.getState().progress !== null) return;
  useSending.setState({ progress: "Working…", refusal: null });
  select({ operationId: null });
  useDesk.setState({ pastId: null });
  try {
    // A progress message can arrive after the reply.
    const { output, error } = await work((text) => useSending.setState((now) => ({ progress: now.progress && text })));
    useSending.setState({ refusal: output ? null : error });
  } catch (cause) {
    refuse(cause);
  }
  useSending.setState({ progress: null });
}

export function prove(): void {
  void begin((progress) => send(commands.runAndInvoke, request(), progress));
}

export const PROVE = {
  title: "Prove: swap the edit in and make the call",
  keys: ["Mod+Enter"],
  run: () => {
    if (!document.activeElement?.closest("#call")) showPanel("timeline");
    prove();
  },
};

export const CALL = {
  title: "Call the method, and swap nothing",
  keys: ["Mod+Shift+Enter"],
  enabled: () => currentDraft().kind === "method",
  run: () => {
    showPanel("call");
    void begin((progress) => send(commands.invokeJavaMethod, request(), progress));
  },
};

export const RELOAD = {
  title: "Reload: swap the edit in and call nothing",
  keys: ["Mod+F9"],
  run: () => {
    showPanel("timeline");
    void begin((progress) => send(commands.compileAndReloadModifiedFiles, { sessionName: connectionId() }, progress));
  },
};

/** Null turns watch mode off. */
export async function watch(savedCall: string | null): Promise<void> {
  select({ operationId: null });
  const { error } = await send(commands.replayOnSave, { savedCall, connectionId: connectionId() });
  useSending.setState({ refusal: error });
}
