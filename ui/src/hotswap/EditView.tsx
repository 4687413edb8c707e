// What an edit changed, and which parts of it have not run or are not in effect.

import type { Caveat, ChangedMethod, ClassResult, Diagnostic, Reenterable } from "../backend/bindings.ts";
import { Badge } from "../controls/status.tsx";
import type { Entry } from "../session/session.ts";
import { fileName, lineRanges, memberName, simpleName, words } from "../text/format.ts";
import { Part } from "./Part.tsx";

export function EditView({ entry: { operation, run } }: { entry: Entry }) {
  const { changedMethods, caveats } = run ?? operation;
  const unswapped = operation.classResults.filter(({ status }) => status !== "RELOADED" && status !== "SKIPPED");
  return (
    <>
      <Part title="Errors">{operation.diagnostics.map(diagnosticRow)}</Part>
      <Part title="Changed">{changedMethods.map(methodRow)}</Part>
      <Part title="Classes">{unswapped.map(classRow)}</Part>
      <Part title="Caveats">{caveats.map(caveatRow)}</Part>
      <Part title="Old frames">{operation.reenterable.map(frameRow)}</Part>
      <Part title="Outstanding">
        {(run?.outstanding ?? []).map((earlier) => (
          <div key={earlier.operationId}>
            {earlier.changedMethods.map(methodRow)}
            {earlier.caveats.map(caveatRow)}
          </div>
        ))}
      </Part>
    </>
  );
}

function diagnosticRow({ file, line, column, message }: Diagnostic, index: number) {
  return (
    <div key={index} className="diagnostic">
      <p className="mono muted">{line > 0 ? `${file}:${line}:${column}` : file}</p>
      <pre className="toned" data-tone="bad">
        {message}
      </pre>
    </div>
  );
}

function methodRow(method: ChangedMethod) {
  const { className, methodName, descriptor, file, line, ran, changedLines, linesNotReached } = method;
  const signature = `${className}.${methodName}${descriptor}`;
  const missed = linesNotReached ?? [];
  const allRan = Boolean(ran) && linesNotReached?.length === 0 && changedLines.length > 0;
  return (
    <p key={signature} className="fact">
      <code title={signature}>{memberName(method)}</code>
      <span className="muted" title={file}>
        {fileName(file)}
        {line > 0 && `:${line}`}
      </span>
      {ran === null && <Badge>not counted</Badge>}
      {ran === 0 && missed.length === 0 && <Badge tone="warn">not reached</Badge>}
      {ran !== null && ran > 0 && <Badge>entered {ran}×</Badge>}
      {allRan && <Badge tone="good">{lineRanges(changedLines)} ran</Badge>}
      {missed.length > 0 && <Badge tone="warn">{lineRanges(missed)} not reached</Badge>}
    </p>
  );
}

function classRow({ className, status, message }: ClassResult) {
  return (
    <p key={className} className="fact">
      <code title={className}>{simpleName(className)}</code>
      <Badge tone={status === "PENDING_LOAD" ? "plain" : "bad"}>{words(status)}</Badge>
      <span>{message}</span>
    </p>
  );
}

function frameRow({ threadId, threadName, frameIndex, className }: Reenterable) {
  return (
    <p key={`${threadId}/${frameIndex}`}>
      Frame {frameIndex} of the stopped thread {threadName} kept the old code of{" "}
      <code title={className}>{simpleName(className)}</code>. <code>jdwp_pop_frame</code> enters it anew.
    </p>
  );
}

function caveatRow({ kind, message }: Caveat, index: number) {
  return (
    <p key={index}>
      <Badge tone="warn">{words(kind)}</Badge> {message}
    </p>
  );
}
