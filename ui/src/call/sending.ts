// Calling, proving and reloading from the window. Their results come back as events, like anyone else's.

import { create } from "zustand";

import { commands, type OperationId, type Outcome, type RunInput, type ToolError } from "../backend/bindings.ts";
import { send } from "../backend/useCommand.ts";
import { showPanel } from "../layout/panels.ts";
import { currentConnection, select } from "../session/selection.ts";
import { useSession } from "../session/store.ts";
import { saveAll } from "../source/documents.ts";
import { currentDraft, useDesk, useDraft } from "./draft.ts";
import { given, inputOf } from "./input.ts";
import { useSavedCalls } from "./saved.ts";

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

export function useHasProgram(): boolean {
  return useSession(({ connections }) => connections.some(({ active, runsTests }) => active && !runsTests));
}

export function useCanSend(): boolean {
  const isTest = useDraft().kind === "test";
  return useHasProgram() || isTest;
}

/** With null, the backend takes the only program that there is, and never guesses among several. */
function connectionId(): string | null {
  const connection = currentConnection();
  return connection?.active && !connection.runsTests ? connection.connectionId : null;
}

/** The form's call, as the tools take it. */
export function draftedInput() {
  const input = inputOf(currentDraft());
  if (JSON.stringify(input).includes(MASK))
    throw new Error(`The history keeps no secrets. Replace each ${MASK} first.`);
  return input;
}

function request(): Partial<RunInput> {
  const { kind, withTypes, compare } = currentDraft();
  // A comparison has to wait for its first call.
  const timeoutMillis = compare ? null : PATIENCE_MILLIS;
  // A test runs in a JVM of its own.
  const target = kind === "test" ? {} : { connectionId: connectionId(), timeoutMillis };
  return { ...target, ...(kind === "method" && { resultView: withTypes ? "DEBUG" : "JSON" }), ...draftedInput() };
}

type Work = (progress: (text: string) => void) => Promise<Outcome<unknown>>;

/** A file that cannot be saved says why itself. Swapping without it would prove what the person does not see. */
function afterSaving(work: Work): Work {
  return async (progress) => ((await saveAll()) ? work(progress) : { output: null, error: null });
}

async function begin(work: Work): Promise<void> {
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
  void begin(afterSaving((progress) => send(commands.runAndInvoke, request(), progress)));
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

function reload(compileBeforeReload: boolean): void {
  showPanel("timeline");
  const input = { sessionName: connectionId(), compileBeforeReload };
  void begin(afterSaving((progress) => send(commands.compileAndReloadModifiedFiles, input, progress)));
}

export const RELOAD = {
  title: "Reload: swap the edit in and call nothing",
  keys: ["Mod+F9"],
  run: () => reload(true),
};

export const RELOAD_BUILT = { title: "Reload the class files that your own build wrote", run: () => reload(false) };

/** Null stands for the latest swap that is in effect. */
export function revert(operationId: OperationId | null): void {
  showPanel("timeline");
  const input = { operationId, sessionName: operationId === null ? connectionId() : null };
  void begin((progress) => send(commands.revertHotswap, input, progress));
}

/** Null turns watch mode off. */
export async function watch(savedCall: string | null): Promise<void> {
  select({ operationId: null });
  const isTest = "test" in given(useSavedCalls.getState().calls.find(({ name }) => name === savedCall)?.input);
  const { error } = await send(commands.replayOnSave, { savedCall, connectionId: isTest ? null : connectionId() });
  useSending.setState({ refusal: error });
}
