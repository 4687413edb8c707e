import "./call.css";

import { Flame, Send } from "lucide-react";

import type { PastCall } from "../backend/bindings.ts";
import { Pane } from "../controls/Pane.tsx";
import { Split } from "../controls/Split.tsx";
import { Empty, Problem } from "../controls/status.tsx";
import { CallView } from "../hotswap/CallView.tsx";
import { Verdict } from "../hotswap/EntryView.tsx";
import { Sending } from "../hotswap/HotSwapPanel.tsx";
import { Part } from "../hotswap/Part.tsx";
import { describe } from "../layout/actions.ts";
import { showPanel } from "../layout/panels.ts";
import { select } from "../session/selection.ts";
import { findEntry } from "../session/session.ts";
import { useSession } from "../session/store.ts";
import { CallForm } from "./CallForm.tsx";
import { CallLists } from "./CallLists.tsx";
import { editDraft, useDesk, useDraft } from "./draft.ts";
import { CallFacts, Outcome, outcomeTitle } from "./Outcome.tsx";
import { SaveCall } from "./SaveCall.tsx";
import { CALL, PROVE, prove, useCanSend } from "./sending.ts";
import { Waterfall } from "./Waterfall.tsx";

const KINDS = [
  ["method", "Method"],
  ["http", "URL"],
  ["test", "Test"],
] as const;

export function CallPanel() {
  const draft = useDraft();
  const canSend = useCanSend();
  const pastId = useDesk((desk) => desk.pastId);
  const shown = useSession(({ calls }) => calls.find(({ id }) => id === pastId) ?? calls[0]);
  const tools = (
    <>
      <div className="segments" role="group" aria-label="What to call">
        {KINDS.map(([kind, label]) => (
          <button key={kind} type="button" aria-pressed={kind === draft.kind} onClick={() => editDraft({ kind })}>
            {label}
          </button>
        ))}
      </div>
      <span className="fill" />
      <SaveCall />
      {draft.kind === "method" && (
        <button type="button" title={describe(CALL)} disabled={!canSend} onClick={CALL.run}>
          <Send />
          Call
        </button>
      )}
      <button type="button" className="primary" title={describe(PROVE)} disabled={!canSend} onClick={prove}>
        <Flame />
        Prove
      </button>
    </>
  );
  return (
    <Pane title="Call" tools={tools}>
      <Sending />
      <div className="hotswap">
        <Split name="list of calls" first={180} least={[120, 320]}>
          <CallLists shown={shown} />
          <div className="call-desk">
            <div>
              <CallForm draft={draft} />
              <div className="entry-frame">
                {shown ? (
                  <article key={shown.id} className="entry" aria-label="The outcome" tabIndex={0}>
                    <PastOutcome call={shown} />
                  </article>
                ) : (
                  <Empty title="Nothing has been called yet">
                    {canSend ? "Pick" : "Start or attach to a JVM, and pick"} a method, a URL or a test. Prove swaps
                    your edits in first.
                  </Empty>
                )}
              </div>
            </div>
          </div>
        </Split>
      </div>
    </Pane>
  );
}

function PastOutcome({ call: { invocation, operationId } }: { call: PastCall }) {
  const entry = useSession((session) => findEntry(session.timeline, operationId));
  if (invocation) {
    return (
      <>
        <Part title={outcomeTitle(invocation)}>
          <Outcome invocation={invocation} />
          <CallFacts invocation={invocation} />
        </Part>
        <Part title="Trace">{[invocation.trace && <Waterfall key="trace" trace={invocation.trace} />]}</Part>
      </>
    );
  }
  if (!entry?.run) return <p className="muted">The outcome of this call is no longer kept.</p>;
  const { run } = entry;
  const showEdit = () => {
    select({ operationId });
    showPanel("timeline");
  };
  return (
    <>
      <Verdict entry={entry}>
        <button type="button" className="link" onClick={showEdit}>
          Show in the timeline
        </button>
      </Verdict>
      {run.error && !run.invokeResult?.error && <Problem error={run.error} />}
      {run.invokeResult && <CallView run={run} invocation={run.invokeResult} />}
    </>
  );
}
