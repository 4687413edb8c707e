import type { Connection } from "../backend/bindings.ts";
import { select, useSelection } from "../session/selection.ts";
import { useSession } from "../session/store.ts";
import { clock, memberName } from "../text/format.ts";

/** Narrows Logs and SQL together to one call of the timeline. */
export function CallFilter({ connection }: { connection: Connection | undefined }) {
  const picked = useSelection((selection) => selection.invocationId);
  const timeline = useSession((session) => session.timeline);
  const calls = timeline.flatMap(({ operation, run }) =>
    run?.invokeResult && run.connectionId === connection?.connectionId
      ? { id: run.invokeResult.invocationId, name: `${clock(operation.startedAt)} ${memberName(run)}` }
      : [],
  );
  if (picked !== null && !calls.some((call) => call.id === picked)) calls.push({ id: picked, name: "An earlier call" });
  return (
    <select
      className="call-filter"
      aria-label="Call"
      value={picked ?? ""}
      onChange={(event) => select({ invocationId: event.target.value || null })}
    >
      <option value="">Everything</option>
      {calls.map(({ id, name }) => (
        <option key={id} value={id}>
          {name}
        </option>
      ))}
    </select>
  );
}
