// What the person has picked. Panels share it, and null means "follow the newest".

import { create } from "zustand";

import type { Connection, ConnectionId, InvocationId, OperationId } from "../backend/bindings.ts";
import { type Captured, NOTHING_CAPTURED, type Session } from "./session.ts";
import { useSession } from "./store.ts";

interface Selection {
  connectionId: ConnectionId | null;
  operationId: OperationId | null;
  /** The call to which Logs and SQL are narrowed. */
  invocationId: InvocationId | null;
}

export const useSelection = create<Selection>(() => ({ connectionId: null, operationId: null, invocationId: null }));

export const select: (picked: Partial<Selection>) => void = useSelection.setState;

function choose({ connections }: Session, picked: ConnectionId | null): Connection | undefined {
  return (
    connections.find((connection) => connection.connectionId === picked) ??
    connections.findLast(({ active, runsTests }) => active && !runsTests) ??
    connections.findLast(({ active }) => active) ??
    connections.at(-1)
  );
}

/** The JVM that the form calls and whose records are shown. */
export function useCurrentConnection(): Connection | undefined {
  const picked = useSelection((selection) => selection.connectionId);
  return useSession((session) => choose(session, picked));
}

export function currentConnection(): Connection | undefined {
  return choose(useSession.getState(), useSelection.getState().connectionId);
}

export function useCaptured<Kind extends keyof Captured>(
  connection: Connection | undefined,
  kind: Kind,
): Captured[Kind] {
  return useSession(
    ({ captured }) => ((connection && captured.get(connection.connectionId)) ?? NOTHING_CAPTURED)[kind],
  );
}
