// Going back to the code before an entry of the timeline.

import { Undo2 } from "lucide-react";

import type { Operation } from "../backend/bindings.ts";
import { revert, useSending } from "../call/sending.ts";
import { useSession } from "../session/store.ts";
import { count } from "../text/format.ts";

const isInEffect = ({ status, lost, revertedBy }: Operation) => status === "SUCCESS" && !lost && !revertedBy;

export function RevertButton({ operation }: { operation: Operation }) {
  const { operationId, connectionId, startedAt, reverts } = operation;
  const busy = useSending((sending) => sending.progress !== null);
  const connected = useSession(({ connections }) =>
    connections.some((each) => each.connectionId === connectionId && each.active && !each.runsTests),
  );
  const later = useSession(
    ({ timeline }) =>
      timeline.filter(
        ({ operation: other }) =>
          other.connectionId === connectionId && other.startedAt > startedAt && isInEffect(other) && !other.reverts,
      ).length,
  );
  if (!connected || !isInEffect(operation)) return null;
  return (
    <button
      type="button"
      className="revert"
      title="Bring back the code that the JVM ran before this. Your files are not touched."
      disabled={busy}
      onClick={() => revert(operationId)}
    >
      <Undo2 />
      {reverts ? "Undo the revert" : "Revert"}
      {later > 0 && `, with ${count(later, "later swap")}`}
    </button>
  );
}
