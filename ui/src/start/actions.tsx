import { Dialog } from "../controls/Dialog.tsx";
import { openModal } from "../controls/overlay.ts";
import type { Action } from "../layout/actions.ts";
import { useSession } from "../session/store.ts";
import { launch, pickedName, restart, runningProgram, stop, useLaunching } from "./launching.ts";
import { McpSnippet } from "./McpSnippet.tsx";
import { askForProject, openSample } from "./projects.tsx";

function showSnippet(): void {
  openModal(
    <Dialog title="Connect a coding agent">
      <McpSnippet />
    </Dialog>,
  );
}

export const PROJECT_ACTIONS = {
  open: { title: "Open a project…", keys: ["Mod+O"], run: askForProject },
  sample: { title: "Open the sample shop", run: openSample },
  snippet: {
    title: "Connect a coding agent…",
    enabled: () => useSession.getState().project !== null,
    run: showSnippet,
  },
} satisfies Record<string, Action>;

const isIdle = () => useLaunching.getState().starting === null && useSession.getState().offline === null;
const canStart = () => isIdle() && pickedName() !== undefined;
const canRestart = () => isIdle() && runningProgram() !== undefined;

function start(suspend: boolean): void {
  const name = pickedName();
  if (name !== undefined) void launch(name, suspend);
}

export const RUN_ACTIONS = {
  start: { title: "Start the program", keys: ["Shift+F9"], enabled: canStart, run: () => start(false) },
  startStopped: { title: "Start the program, stopped at main", enabled: canStart, run: () => start(true) },
  restart: {
    title: "Restart the program",
    keys: ["Mod+F5"],
    enabled: canRestart,
    run: () => restart(runningProgram()!),
  },
  restartStopped: {
    title: "Restart the program, stopped at main",
    enabled: canRestart,
    run: () => restart(runningProgram()!, true),
  },
  stop: {
    title: "Stop the program",
    keys: ["Mod+F2"],
    enabled: () => !!runningProgram(),
    run: () => stop(runningProgram()!),
  },
} satisfies Record<string, Action>;
