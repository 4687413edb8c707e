// Narrowing Logs and SQL together to one call.

import { ListFilter } from "lucide-react";

import type { Connection, InvocationId } from "../backend/bindings.ts";
import { callName } from "../call/names.ts";
import { select, useSelection } from "../session/selection.ts";
import { invocationOf } from "../session/session.ts";
import { useSession } from "../session/store.ts";
import { clock } from "../text/format.ts";

export function CallFilter({ connection }: { connection: Connection | undefined }) {
  const picked = useSelection((selection) => selection.invocationId);
  const timeline = useSession((session) => session.timeline);
  const calls = useSession((session) => session.calls).flatMap((call) => {
    const invocation = invocationOf(call, timeline);
    return invocation && invocation.connectionId === connection?.connectionId
      ? { id: invocation.invocationId, name: `${clock(call.startedAt)} ${callName(invocation)}` }
      : [];
  });
  if (picked !== null && !calls.some((call) => call.id === picked)) calls.push({ id: picked, name: picked });
  return (
    <select
      className="call-filter"
      aria-label="Filter by call"
      data-narrowed={picked !== null}
      value={picked ?? ""}
      onChange={(event) => select({ invocationId: event.target.value || null })}
    >
      <option value="">All calls</option>
      {calls.map(({ id, name }) => (
        <option key={id} value={id}>
          {name}
        </option>
      ))}
    </select>
  );
}

/** For a record in full. It also reaches a browser's request, which the filter does not list. */
export function OnlyThisCall({ invocationId }: { invocationId: InvocationId | null }) {
  const picked = useSelection((selection) => selection.invocationId);
  if (invocationId === null || invocationId === picked) return null;
  return (
    <button type="button" className="link" onClick={() => select({ invocationId })}>
      <ListFilter />
      Only this call
    </button>
  );
}
