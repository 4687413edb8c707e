// One entry of the timeline on one screen: the verdict, the stages, the edit and the call.

import { CircleCheck, CircleDot, CircleMinus, CircleX, TriangleAlert } from "lucide-react";
import type { ReactNode } from "react";

import { Problem } from "../controls/status.tsx";
import { select } from "../session/selection.ts";
import { type Entry, findEntry } from "../session/session.ts";
import { useSession } from "../session/store.ts";
import { clock } from "../text/format.ts";
import { CallView } from "./CallView.tsx";
import { EditView } from "./EditView.tsx";
import { isSwapLost, judge, judgeReload } from "./judgement.ts";
import { Part } from "./Part.tsx";
import { Remarks } from "./Remarks.tsx";
import { RevertButton } from "./RevertButton.tsx";
import { Stages } from "./Stages.tsx";

const ICONS = { good: CircleCheck, warn: TriangleAlert, bad: CircleX, busy: CircleDot, plain: CircleMinus };

export function EntryView({ entry }: { entry: Entry }) {
  const { operation, run } = entry;
  const error = run ? run.error : operation.error;
  // Compile errors and a call's outcome say the same as the error, and in full.
  const toldElsewhere = operation.diagnostics.length > 0 || run?.invokeResult?.error;
  return (
    <article className="entry" aria-label="The open operation" tabIndex={0}>
      <Verdict entry={entry}>
        <Stages steps={run?.steps ?? operation.steps} />
      </Verdict>
      {error && !toldElsewhere && <Problem error={error} />}
      <Part title="Restart">{[run?.restart && <p key="restart">{run.restart.message}</p>]}</Part>
      <EditView entry={entry} />
      {run?.invokeResult && <CallView run={run} invocation={run.invokeResult} />}
    </article>
  );
}

export function Verdict({ entry, children }: { entry: Entry; children: ReactNode }) {
  const { operation, run } = entry;
  const { label, tone, reason } = judge(entry);
  const Icon = ICONS[tone];
  const judgedId = run?.judgedOperationId === operation.operationId ? null : (run?.judgedOperationId ?? null);
  const judged = useSession((session) => findEntry(session.timeline, judgedId))?.operation;
  const calledSince = operation.invocationIds.some((id) => id !== run?.invokeResult?.invocationId);
  const summed =
    run && calledSince && !operation.revertedBy && operation.verdict !== run.verdict ? judgeReload(operation) : null;
  return (
    <header className="verdict" data-tone={tone}>
      <div className="headline">
        <div className="line" aria-live="polite">
          <Icon className="toned" />
          <h3 className="toned">{label}</h3>
          <Remarks entry={entry} />
        </div>
        {children}
      </div>
      <p>
        {reason}{" "}
        {judgedId && (
          <span className="muted">
            No code had changed, so this judges{" "}
            {judged ? (
              <button type="button" className="link" onClick={() => select({ operationId: judgedId })}>
                the edit of {clock(judged.startedAt)}
              </button>
            ) : (
              "an earlier edit"
            )}
            .{" "}
          </span>
        )}
        {summed && <span className="muted">Counting later calls too, this edit is {summed.label}. </span>}
        {isSwapLost(entry) && (
          <span className="muted">The JVM, or its class loader, has gone, and this swap with it.</span>
        )}
      </p>
      <RevertButton operation={operation} />
    </header>
  );
}
