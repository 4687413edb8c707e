// The project's run configurations, and starting and stopping the programs made from them.

import { create } from "zustand";

import { commands, type Configuration, type Connection, type Outcome, type ToolError } from "../backend/bindings.ts";
import { send } from "../backend/useCommand.ts";
import { notify } from "../controls/overlay.ts";
import { currentConnection, select } from "../session/selection.ts";
import { saveAll } from "../source/documents.ts";

interface Launching {
  /** Null until they have been listed. */
  configurations: Configuration[] | null;
  notes: string[];
  error: ToolError | null;
  picked: string | null;
  /** The launch or restart that is under way. */
  starting: { name: string; progress: string } | null;
  /** The configuration whose launch has ended last, and how many have. */
  last: { name: string; number: number; failed: boolean } | null;
}

export const useLaunching = create<Launching>(() => ({
  configurations: null,
  notes: [],
  error: null,
  picked: null,
  starting: null,
  last: null,
}));

export async function listConfigurations(): Promise<void> {
  const { output, error } = await send(commands.listDebugToolsRunConfigurations, {});
  useLaunching.setState({ error, ...(output && { configurations: output.configurations, notes: output.notes }) });
}

export function pickedName({ configurations, picked } = useLaunching.getState()): string | undefined {
  return (configurations?.find(({ name }) => name === picked) ?? configurations?.[0])?.name;
}

async function whileStarting(
  name: string,
  begin: (onProgress: (progress: string) => void) => Promise<Outcome<unknown>>,
) {
  if (useLaunching.getState().starting) return;
  useLaunching.setState({ starting: { name, progress: `Starting ${name}…` } });
  const report = (progress: string) =>
    useLaunching.setState(({ starting }) => ({ starting: starting && { name, progress } }));
  select({ connectionId: null, invocationId: null });
  const { error } = (await saveAll()) ? await begin(report) : { error: null };
  useLaunching.setState(({ last }) => ({
    starting: null,
    last: { name, number: (last?.number ?? 0) + 1, failed: !!error },
  }));
  if (error) notify(error);
}

export function launch(configurationName: string, suspend = false): Promise<void> {
  useLaunching.setState({ picked: configurationName });
  return whileStarting(configurationName, async (report) => {
    const outcome = await send(commands.executeDebugToolsRunConfiguration, { configurationName, suspend }, report);
    if (outcome.output?.test) notify(outcome.output.message);
    return outcome;
  });
}

export async function restart({ connectionId, applicationName }: Connection, suspend = false): Promise<void> {
  // Its output is found by its configuration's name, which need not be the application's.
  const { output } = await send(commands.readProgramConsole, { connectionId, limit: 1 });
  return whileStarting(output?.configurationName ?? applicationName, (report) =>
    send(commands.controlLaunchedProgram, { action: "RESTART", connectionId, suspend }, report),
  );
}

export async function stop({ connectionId }: Connection): Promise<void> {
  const { error } = await send(commands.controlLaunchedProgram, { action: "STOP", connectionId });
  if (error) notify(error);
}

/** The current JVM, where Hotproof started it and it still runs. */
export function runningProgram(): Connection | undefined {
  const connection = currentConnection();
  return connection?.launched && connection.active ? connection : undefined;
}
