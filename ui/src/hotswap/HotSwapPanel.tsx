import "./hotswap.css";

import { Pane } from "../controls/Pane.tsx";
import { Split } from "../controls/Split.tsx";
import { Busy, Empty, Problem } from "../controls/status.tsx";
import { useCurrentConnection, useSelection } from "../session/selection.ts";
import { findEntry } from "../session/session.ts";
import { useSession } from "../session/store.ts";
import { EntryView } from "./EntryView.tsx";
import { ProveForm } from "./ProveForm.tsx";
import { Timeline } from "./Timeline.tsx";
import { useActions } from "./useActions.ts";

export function HotSwapPanel() {
  const timeline = useSession((session) => session.timeline);
  const picked = useSelection((selection) => selection.operationId);
  const open = findEntry(timeline, picked) ?? timeline[0];
  const connection = useCurrentConnection();
  const actions = useActions(connection);
  return (
    <Pane title="HotSwap" tools={<ProveForm actions={actions} />}>
      {actions.refusal && <Problem error={actions.refusal} onDismiss={actions.dismiss} />}
      {actions.progress && <Busy>{actions.progress}</Busy>}
      {open ? (
        <div className="hotswap">
          <Split name="timeline" first={200} least={[150, 380]}>
            <Timeline entries={timeline} open={open} />
            <EntryView key={open.operation.operationId} entry={open} />
          </Split>
        </div>
      ) : (
        <Empty title="Nothing has been swapped yet">
          {connection?.active
            ? "Edit and save a source file, name a method that reaches the edit, and press Prove."
            : "Connect a JVM under Connections, then edit a source file and prove the edit here."}{" "}
          Swaps made by a coding agent or in the terminal appear here too.
        </Empty>
      )}
    </Pane>
  );
}
