// What an edit changed, and which parts of it have not run or are not in effect.

import { useEffect } from "react";

import {
  type Caveat,
  type ChangedMethod,
  type ChangedResource,
  type ClassResult,
  commands,
  type Diagnostic,
  type Operation,
  type Reenterable,
} from "../backend/bindings.ts";
import { useCommand } from "../backend/useCommand.ts";
import { Badge, Problem } from "../controls/status.tsx";
import type { Entry } from "../session/session.ts";
import { useSession } from "../session/store.ts";
import { openSource } from "../source/open.ts";
import { fileName, lineRanges, memberName, simpleName, words } from "../text/format.ts";
import { FileDiff } from "./FileDiff.tsx";
import { Part } from "./Part.tsx";

export function EditView({ entry }: { entry: Entry }) {
  const { operation, run } = entry;
  const { caveats, changedResources = [] } = run ?? operation;
  const unswapped = operation.classResults.filter(({ status }) => status !== "RELOADED" && status !== "SKIPPED");
  const connected = useSession(({ connections }) =>
    connections.some(({ connectionId, active }) => active && connectionId === operation.connectionId),
  );
  return (
    <>
      <Part title="Errors">{operation.diagnostics.map(diagnosticRow)}</Part>
      <Changes entry={entry} />
      <Part title="Resources">{changedResources.map(resourceRow)}</Part>
      <Part title="Classes">{unswapped.map(classRow)}</Part>
      <Part title="Caveats">{caveats.map(caveatRow)}</Part>
      <Part title="Old frames">
        {operation.reenterable.map((frame) => (
          <OldFrame key={`${frame.threadId}/${frame.frameIndex}`} frame={frame} of={connected ? operation : null} />
        ))}
      </Part>
      <Part title="Outstanding">
        {(run?.outstanding ?? []).map((earlier) => (
          <div key={earlier.operationId}>
            {earlier.changedMethods.map(methodRow)}
            {earlier.changedResources?.map(resourceRow)}
            {earlier.caveats.map(caveatRow)}
          </div>
        ))}
      </Part>
    </>
  );
}

/** The edit that the verdict is about, which is an earlier one when nothing had changed. */
function Changes({ entry: { operation, run } }: { entry: Entry }) {
  const { changedMethods, changedResources = [] } = run ?? operation;
  const operationId = run?.judgedOperationId ?? operation.operationId;
  const hasEnded = operation.status !== "COMPILING" && operation.status !== "RELOADING";
  const { run: load, output: edit, running } = useCommand(commands.getEditText);
  useEffect(() => {
    if (hasEnded) void load({ operationId });
  }, [load, operationId, hasEnded]);

  const files = edit?.files ?? [];
  const hasDiff = (path: string) => files.some(({ file }) => file === path);
  const methods = changedMethods.filter(({ file }) => !hasDiff(file));
  const listed = new Set([...files, ...methods, ...changedResources].map(({ file }) => file));
  const others = operation.changedFiles.filter((path) => !listed.has(path));
  // Where not all fit, the files whose code ran come first.
  const wasEntered = (path: string) => changedMethods.some(({ file, ran }) => file === path && Boolean(ran));
  const ordered = files.toSorted((left, right) => Number(wasEntered(right.file)) - Number(wasEntered(left.file)));
  if (!edit && running) return null;
  return (
    <>
      {edit && files.length > 0 && (
        <section className="diffs" aria-label="Source diff">
          {ordered.map((edited) => (
            <FileDiff key={edited.file} edited={edited} atSwap={edit.changedMethods} judged={changedMethods}>
              {changedMethods.filter(({ file }) => file === edited.file).map(methodCount)}
            </FileDiff>
          ))}
        </section>
      )}
      <Part title={files.length > 0 ? "Also changed" : "Changed"}>
        {methods.map(methodRow)}
        {others.map((file) => (
          <p key={file}>
            <Place file={file} line={0} />
          </p>
        ))}
      </Part>
    </>
  );
}

function Place({ file, line, column }: { file: string; line: number; column?: number }) {
  return (
    <button
      type="button"
      className="link"
      title={file}
      onClick={() => openSource({ file, line: line || null, column })}
    >
      {[fileName(file), line, column].filter(Boolean).join(":")}
    </button>
  );
}

function diagnosticRow({ file, line, column, message }: Diagnostic, index: number) {
  return (
    <div key={index}>
      {file && <Place file={file} line={line} column={line > 0 ? column : undefined} />}
      <pre className="toned" data-tone="bad">
        {message}
      </pre>
    </div>
  );
}

const signatureOf = ({ className, methodName, descriptor }: ChangedMethod) => `${className}.${methodName}${descriptor}`;

function methodCount(method: ChangedMethod) {
  const { className, methodName, ran } = method;
  const names: Record<string, string> = { "<init>": `new ${simpleName(className)}`, "<clinit>": "static initialiser" };
  const name = names[methodName] ?? methodName.replace(/^lambda\$(.*)\$\d+$/, "lambda in $1");
  return (
    <span key={signatureOf(method)} title={signatureOf(method)}>
      <code>{name}</code>{" "}
      <span className="muted">{ran === null ? "not counted" : ran === 0 ? "not entered" : `entered ${ran}×`}</span>
    </span>
  );
}

function methodRow(method: ChangedMethod) {
  const { file, line, ran, changedLines, linesNotReached } = method;
  const missed = linesNotReached ?? [];
  const allRan = Boolean(ran) && linesNotReached?.length === 0 && changedLines.length > 0;
  return (
    <p key={signatureOf(method)} className="fact">
      <code title={signatureOf(method)}>{memberName(method)}</code>
      <Place file={file} line={line} />
      {ran === null && <Badge>not counted</Badge>}
      {ran === 0 && missed.length === 0 && <Badge tone="warn">not reached</Badge>}
      {ran !== null && ran > 0 && <Badge>entered {ran}×</Badge>}
      {allRan && <Badge tone="good">{lineRanges(changedLines)} ran</Badge>}
      {missed.length > 0 && <Badge tone="warn">{lineRanges(missed)} not reached</Badge>}
    </p>
  );
}

function resourceRow({ file, kind, part, read }: ChangedResource) {
  return (
    <p key={`${file} ${part}`} className="fact">
      <Place file={file} line={0} />
      {part && <code>{part}</code>}
      <span className="muted">{words(kind).toLowerCase()}</span>
      {read === null ? (
        <Badge>not counted</Badge>
      ) : (
        <Badge tone={read ? "good" : "warn"}>{read ? "read" : "not read"}</Badge>
      )}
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

/** `of` is null once its JVM has gone. */
function OldFrame({ frame, of }: { frame: Reenterable; of: Operation | null }) {
  const { threadId, threadName, frameIndex, className } = frame;
  const pop = useCommand(commands.jdwpPopFrame);
  const reenter = () => void pop.run({ threadId, frameIndex, connectionId: of?.connectionId });
  return (
    <>
      <p>
        Frame {frameIndex} of the stopped thread {threadName} kept the old code of{" "}
        <code title={className}>{simpleName(className)}</code>.{" "}
        {of && !pop.output && (
          <button type="button" className="link" disabled={pop.running} onClick={reenter}>
            Enter it anew
          </button>
        )}
      </p>
      {pop.error && <Problem error={pop.error} onDismiss={pop.dismiss} />}
    </>
  );
}

function caveatRow({ kind, message }: Caveat, index: number) {
  return (
    <p key={index}>
      <Badge tone="warn">{words(kind)}</Badge> {message}
    </p>
  );
}
