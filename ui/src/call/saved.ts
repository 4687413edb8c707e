// The project's saved calls.

import { create } from "zustand";

import { commands, type SavedCallList } from "../backend/bindings.ts";
import { send } from "../backend/useCommand.ts";
import type { Session } from "../session/session.ts";
import { useSession } from "../session/store.ts";

export const useSavedCalls = create<SavedCallList>(() => ({ count: 0, calls: [], problems: [] }));

export async function loadSavedCalls(): Promise<void> {
  const { output } = await send(commands.listSavedCalls, {});
  if (output) useSavedCalls.setState(output);
}

function lastChange({ activity }: Session): number | undefined {
  const changes = ["save_call", "delete_saved_call"];
  return activity.rows.findLast(({ record }) => record.state === "DONE" && changes.includes(record.tool))?.number;
}

/** They are files, which another client or an editor can change. */
export function followSavedCalls(): void {
  addEventListener("focus", () => void loadSavedCalls());
  useSession.subscribe((now, before) => {
    const changed = now.activity !== before.activity && lastChange(now) !== lastChange(before);
    if (changed || now.beganAt !== before.beganAt) void loadSavedCalls();
  });
}
