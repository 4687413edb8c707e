import "./hotswap.css";

import { useState } from "react";

import { dismiss, useSending } from "../call/sending.ts";
import { Pane } from "../controls/Pane.tsx";
import { Split } from "../controls/Split.tsx";
import { Busy, Empty, Problem } from "../controls/status.tsx";
import { useCurrentConnection, useSelection } from "../session/selection.ts";
import { findEntry } from "../session/session.ts";
import { useSession } from "../session/store.ts";
import { EntryView } from "./EntryView.tsx";
import { ProveForm } from "./ProveForm.tsx";
import { Timeline } from "./Timeline.tsx";

export function HotSwapPanel() {
  const timeline = useSession((session) => session.timeline);
  const picked = useSelection((selection) => selection.operationId);
  const open = findEntry(timeline, picked) ?? timeline[0];
  const connection = useCurrentConnection();
  const replayProblem = useSession((session) => session.replaying.problem);
  return (
    <Pane title="Timeline" tools={<ProveForm />}>
      <Sending />
      {replayProblem && <Problem error={replayProblem} />}
      <HistoryProblem />
      {open ? (
        <div className="hotswap">
          <Split name="timeline" first={180} least={[140, 320]}>
            <Timeline entries={timeline} open={open} />
            <div className="entry-frame">
              <EntryView key={open.operation.operationId} entry={open} />
            </div>
          </Split>
        </div>
      ) : (
        <Empty title="Nothing has been swapped yet">
          {connection?.active
            ? "Edit a source file, name a method that reaches the edit, and press Prove."
            : "Start or attach to a JVM, then edit a source file and prove the edit here."}{" "}
          Swaps made by a coding agent or in the terminal appear here too.
        </Empty>
      )}
    </Pane>
  );
}

/** The window's own request: what it is doing, or why it was refused. */
export function Sending() {
  const { progress, refusal } = useSending();
  return (
    <>
      {refusal && <Problem error={refusal} onDismiss={dismiss} />}
      {progress && <Busy>{progress}</Busy>}
    </>
  );
}

function HistoryProblem() {
  const problem = useSession((session) => session.historyProblem);
  const [dismissed, setDismissed] = useState<string | null>(null);
  if (problem === null || problem === dismissed) return null;
  return (
    <p className="banner history-problem line" data-tone="warn" role="alert">
      <span className="fill">{problem}</span>
      <button type="button" className="link" onClick={() => setDismissed(problem)}>
        Dismiss
      </button>
    </p>
  );
}
