// The remote targets, kept up to date while their panel is hidden too, since a restart must not go unnoticed.

import { create } from "zustand";

import { commands, type Connection, type RemoteTarget, type RemoteTargetList } from "../backend/bindings.ts";
import { send } from "../backend/useCommand.ts";
import { RELOAD } from "../call/sending.ts";
import { attempt, notify } from "../controls/overlay.ts";
import type { Action } from "../layout/actions.ts";
import { select, useSelection } from "../session/selection.ts";
import { useSession } from "../session/store.ts";
import { count } from "../text/format.ts";

export const useRemotes = create<RemoteTargetList>(() => ({ targets: [], problem: null }));

export const addressOf = ({ host, port }: RemoteTarget) => `${host}:${port}`;
const lostIds = (targets: RemoteTarget[]) => targets.flatMap((it) => it.lostSwaps.map((swap) => swap.operationId));

let latest = 0;

async function refresh(): Promise<void> {
  const own = ++latest;
  const { output } = await send(commands.listRemoteTargets, {});
  if (!output || own !== latest) return;
  const known = lostIds(useRemotes.getState().targets);
  useRemotes.setState(output);

  const picked = useSession
    .getState()
    .connections.find((it) => it.connectionId === useSelection.getState().connectionId);
  for (const target of output.targets.filter(({ connectionId }) => connectionId !== null)) {
    // The panels follow a target into its next connection.
    if (picked?.active === false && picked.host === target.host && picked.port === target.port)
      select({ connectionId: target.connectionId, invocationId: null });
    if (lostIds([target]).some((id) => !known.includes(id))) {
      const lost = count(target.lostSwaps.length, "swap");
      notify(
        `${target.name ?? addressOf(target)} has restarted and lost ${lost}. Connections offers to apply the edits again.`,
      );
    }
  }
}

export function followRemotes(): void {
  useSession.subscribe((now, before) => {
    if (now.connections !== before.connections && now.offline === null) void refresh();
  });
  // Their file may be edited in another program.
  addEventListener("focus", () => void refresh());
}

export function applyAgain({ connectionId }: RemoteTarget): void {
  select({ connectionId, invocationId: null });
  RELOAD.run();
}

const withLosses = () => useRemotes.getState().targets.find((it) => it.connectionId && it.lostSwaps.length > 0);

export const APPLY_AGAIN: Action = {
  title: "Apply the swaps again that a restart lost",
  enabled: () => withLosses() !== undefined,
  run: () => applyAgain(withLosses()!),
};

export async function loadAgent({ host, port }: Connection): Promise<void> {
  notify("Sending the agent through the debug port…");
  await attempt(commands.attachRemoteJvm, { host, port, loadAgent: true });
}
