// The debugger's state as the backend sends it, and the desk of the JVM that the person has picked.

import { create } from "zustand";

import { commands, type DeskState, type KeepInput, type ThreadRef, type Workbench } from "../backend/bindings.ts";
import { send } from "../backend/useCommand.ts";
import { notify } from "../controls/overlay.ts";
import { currentConnection, useCurrentConnection } from "../session/selection.ts";
import { onUpdate } from "../session/store.ts";

const NOTHING: Workbench = { revision: 0, desks: [], kept: [], muted: false, watches: [], problem: null, stamps: [] };

export const useWorkbench = create<Workbench>(() => NOTHING);

/** Parts that have not changed stay the same objects, so that what shows them is not drawn again. */
function take(next: Workbench | null): void {
  const now = useWorkbench.getState();
  if (!next || next.revision <= now.revision) return;
  const changed = Object.entries(next).filter(
    ([part, value]) => JSON.stringify(value) !== JSON.stringify(now[part as keyof Workbench]),
  );
  useWorkbench.setState(Object.fromEntries(changed));
}

export function followWorkbench(): void {
  onUpdate(({ kind, data }) => {
    if (kind === "event" && data.kind === "workbench") take(data.data);
    if (kind === "offline") useWorkbench.setState({ desks: [] });
    if (kind === "snapshot") {
      useWorkbench.setState({ revision: 0 });
      void send(commands.getWorkbench, {}).then(({ output }) => take(output));
    }
  });
}

export async function keep(change: Partial<KeepInput>) {
  const outcome = await send(commands.keepInWorkbench, change);
  take(outcome.output);
  return outcome;
}

export async function keepOrNotify(change: Partial<KeepInput>): Promise<void> {
  const { error } = await keep(change);
  if (error) notify(error);
}

export function deskOf(connectionId: string | null | undefined): DeskState | undefined {
  return useWorkbench.getState().desks.find((desk) => desk.connectionId === (connectionId ?? null));
}

export function currentDesk(): DeskState | undefined {
  return deskOf(currentConnection()?.connectionId);
}

export function useDesk(): DeskState | undefined {
  const connectionId = useCurrentConnection()?.connectionId ?? null;
  return useWorkbench(({ desks }) => desks.find((desk) => desk.connectionId === connectionId));
}

/** The part of an input that names the current JVM. */
export function here() {
  return { connectionId: currentConnection()?.connectionId ?? null };
}

export function isSuspended(desk: DeskState | undefined, threadId: ThreadRef): boolean {
  const stopped = desk?.stops.some((stop) => stop.allThreads || stop.threadId === threadId);
  return Boolean(stopped || desk?.heldThreads.includes(threadId));
}
