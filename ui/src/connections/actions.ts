// What can be done with the current connection, and the ways to make one by address.

import { commands, type Connection } from "../backend/bindings.ts";
import { attempt, notify } from "../controls/overlay.ts";
import { deskOf } from "../debug/workbench.ts";
import type { Action } from "../layout/actions.ts";
import { currentConnection, select } from "../session/selection.ts";
import { askForDebugPort, askForDebugTools, askForSettings, showHealth } from "./dialogs.tsx";
import { loadAgent } from "./remotes.ts";

export const BY_ADDRESS = {
  debugPort: { title: "Attach by host and port…", keys: ["Mod+Alt+F5"], run: askForDebugPort },
  debugTools: { title: "Connect to a DebugTools agent…", run: askForDebugTools },
} satisfies Record<string, Action>;

function ofCurrent(
  title: string,
  applies: (connection: Connection) => unknown,
  run: (connection: Connection) => unknown,
) {
  const enabled = () => {
    const connection = currentConnection();
    return connection !== undefined && Boolean(applies(connection));
  };
  return { title, enabled, run: () => run(currentConnection()!) };
}

const desk = ({ connectionId }: Connection) => deskOf(connectionId);

async function reconnect({ connectionId }: Connection): Promise<void> {
  const attached = await attempt(commands.jdwpReconnect, { connectionId });
  if (attached) select({ connectionId: attached.connectionId });
}

async function detach({ connectionId }: Connection): Promise<void> {
  const dropped = await attempt(commands.jdwpDisconnect, { connectionId });
  if (dropped?.shared)
    notify("Another client is connected, so the debugger stays. Your breakpoints and stops are out of this JVM.");
}

export const OF_CONNECTION = {
  settings: ofCurrent("Set headers and the class loader…", ({ active }) => active, askForSettings),
  loadAgent: ofCurrent(
    "Load the agent through the debug port",
    ({ pid, capabilities }) => !pid && capabilities.debugger === "AVAILABLE" && capabilities.proof !== "AVAILABLE",
    loadAgent,
  ),
  health: ofCurrent("Check the debugger's health", desk, showHealth),
  reset: ofCurrent(
    "Clear this JVM's breakpoints and stops",
    (connection) => desk(connection)?.attached,
    ({ connectionId }) => attempt(commands.jdwpReset, { connectionId }),
  ),
  reconnect: ofCurrent("Reconnect the debugger", (connection) => desk(connection) && !connection.launched, reconnect),
  detach: ofCurrent("Detach the debugger", (connection) => desk(connection)?.attached, detach),
} satisfies Record<string, Action>;
