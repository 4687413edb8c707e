// Running a backend command from a component.

import { Channel } from "@tauri-apps/api/core";
import { useCallback, useRef, useState } from "react";

import type { Outcome, ToolError } from "./bindings.ts";

export type Command<Input, Output> = (input: Input, progress: Channel<string>) => Promise<Outcome<Output>>;

/** A command's input, in which every field that may be null may be left out. */
export type Given<Input> = Partial<Input> & {
  [Key in keyof Input as null extends Input[Key] ? never : Key]: Input[Key];
};

export interface CommandState<Output> extends Outcome<Output> {
  running: boolean;
  /** What the backend last said it was doing. */
  progress: string | null;
}

const IDLE = { running: false, progress: null, output: null, error: null };

function refusal(cause: unknown): Outcome<never> {
  const error: ToolError = {
    code: "INTERNAL_ERROR",
    message: `The window could not send the request: ${String(cause)}`,
    hint: null,
    availableOptions: [],
    retryable: false,
    nextAction: null,
    details: {},
  };
  return { output: null, error };
}

/** Runs a command outside a component. It never rejects: a failure is in the outcome. */
export function send<Input, Output>(
  command: Command<Input, Output>,
  input: NoInfer<Given<Input>>,
  onProgress?: (progress: string) => void,
): Promise<Outcome<Output>> {
  return command(input as Input, new Channel(onProgress)).catch(refusal);
}

/** The state of the latest run of `command`. Its output stays while the next run is under way. */
export function useCommand<Input, Output>(command: Command<Input, Output>) {
  const [state, setState] = useState<CommandState<Output>>(IDLE);
  const latest = useRef<object>(null);

  const run = useCallback(
    async (input: Given<Input>) => {
      const channel = new Channel<string>((progress) => {
        if (latest.current === channel) setState((now) => (now.running ? { ...now, progress } : now));
      });
      latest.current = channel;
      setState((now) => ({ ...IDLE, running: true, output: now.output }));
      const outcome = await command(input as Input, channel).catch(refusal);
      if (latest.current === channel) setState({ ...IDLE, ...outcome });
      return outcome;
    },
    [command],
  );
  const dismiss = useCallback(() => setState((now) => ({ ...now, error: null })), []);

  return { ...state, run, dismiss };
}
