// One entry of the timeline on one screen: the verdict, the stages, the edit and the call.

import { CircleCheck, CircleDot, CircleMinus, CircleX, TriangleAlert } from "lucide-react";

import { Problem } from "../controls/status.tsx";
import { select } from "../session/selection.ts";
import { type Entry, findEntry } from "../session/session.ts";
import { useSession } from "../session/store.ts";
import { clock } from "../text/format.ts";
import { CallView } from "./CallView.tsx";
import { EditView } from "./EditView.tsx";
import { judge, judgeReload } from "./judgement.ts";
import { Remarks } from "./Remarks.tsx";
import { Stages } from "./Stages.tsx";

const ICONS = { good: CircleCheck, warn: TriangleAlert, bad: CircleX, busy: CircleDot, plain: CircleMinus };

export function EntryView({ entry }: { entry: Entry }) {
  const { operation, run } = entry;
  const error = run?.error ?? operation.error;
  // Compile errors and stack traces say the same as the error, and in full.
  const toldElsewhere = operation.diagnostics.length > 0 || run?.invokeResult?.throwable;
  return (
    <article className="entry" aria-label="The open operation" tabIndex={0}>
      <Verdict entry={entry} />
      <Stages steps={run?.steps ?? operation.steps} />
      {error && !toldElsewhere && <Problem error={error} />}
      <EditView entry={entry} />
      {run?.invokeResult && <CallView run={run} invocation={run.invokeResult} />}
    </article>
  );
}

function Verdict({ entry }: { entry: Entry }) {
  const { operation, run } = entry;
  const { label, tone, reason } = judge(entry);
  const Icon = ICONS[tone];
  const judged = useSession((session) => findEntry(session.timeline, run?.judgedOperationId ?? null))?.operation;
  const calledSince = operation.invocationIds.some((id) => id !== run?.invokeResult?.invocationId);
  const summed = run && calledSince && operation.verdict !== run.verdict ? judgeReload(operation) : null;
  return (
    <header className="verdict" data-tone={tone} aria-live="polite">
      <div className="line">
        <Icon className="toned" />
        <h3 className="toned">{label}</h3>
        <Remarks entry={entry} />
        <span className="fill clipped muted">
          {operation.sessionName} · {clock(operation.startedAt)}
        </span>
      </div>
      <p>{reason}</p>
      {judged && judged !== operation && (
        <p className="muted">
          Nothing had changed, so this judges{" "}
          <button type="button" className="link" onClick={() => select({ operationId: judged.operationId })}>
            the edit of {clock(judged.startedAt)}
          </button>
          .
        </p>
      )}
      {summed && <p className="muted">Counting later calls too, this edit is {summed.label}.</p>}
      {operation.lost && <p className="muted">The JVM, or its class loader, has gone, and this swap with it.</p>}
    </header>
  );
}
