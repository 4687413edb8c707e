import { commands } from "../backend/bindings.ts";
import { attempt, notify } from "../controls/overlay.ts";
import { Busy } from "../controls/status.tsx";
import { here, useDesk } from "./workbench.ts";

async function cancel(threadId: number): Promise<void> {
  const cancelled = await attempt(commands.jdwpCancelEvaluation, { ...here(), threadId });
  if (cancelled?.blocked) notify(`The evaluation has not ended. ${cancelled.blocked}`);
}

/** Appears only for one that takes a while: its style delays it. */
export function RunningEvaluations() {
  const threadId = useDesk()?.busyThreads[0];
  if (threadId === undefined) return null;
  return (
    <div className="running-evaluation line">
      <Busy>An evaluation is running</Busy>
      <button type="button" className="link" onClick={() => void cancel(threadId)}>
        Cancel
      </button>
    </div>
  );
}
