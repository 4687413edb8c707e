import { commands } from "../backend/bindings.ts";
import { send } from "../backend/useCommand.ts";

/** The new state comes back as an event. */
export function setPaused(paused: boolean): void {
  void send(commands.pauseAgents, { paused });
}
