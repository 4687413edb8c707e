// A call's result, with the logs and SQL of that call alone.

import type { Invocation, Run } from "../backend/bindings.ts";
import { Level } from "../logs/LogLine.tsx";
import { select } from "../session/selection.ts";
import { count, duration, memberName, simpleName } from "../text/format.ts";
import { Part } from "./Part.tsx";

export function CallView({ run, invocation }: { run: Run; invocation: Invocation }) {
  const { invocationId, connectionId, receiver, parameterTypes } = invocation;
  return (
    <>
      <Part title="Call">
        <p className="fact">
          <code title={parameterTypes.join(", ")}>{memberName(invocation)}</code>
          {receiver && <span className="muted">{receiver.description}</span>}
          <button type="button" className="link" onClick={() => select({ connectionId, invocationId })}>
            Filter Logs and SQL
          </button>
        </p>
        {invocation.argumentsAfter.map(({ name, value }) => (
          <pre key={name}>
            <span className="muted">{name} became</span> {value}
          </pre>
        ))}
      </Part>
      <Part title={invocation.state === "THREW" ? "Threw" : "Result"}>
        <Result invocation={invocation} />
        {invocation.resultFetchError && <p className="muted">{invocation.resultFetchError}</p>}
      </Part>
      <Part title="Logs">
        {run.logs.map((record, index) => (
          <div key={index} className="captured mono" title={record.logger}>
            <Level level={record.level} />
            <pre>{[record.message, record.throwable].filter(Boolean).join("\n")}</pre>
          </div>
        ))}
        <Remainder shown={run.logs.length} dropped={run.droppedLogs} noun="log record" />
      </Part>
      <Part title="SQL">
        {run.sql.map((record, index) => (
          <div key={index} className="captured mono" title={record.caller ?? undefined}>
            <span className="took muted">{duration(record.consumeTimeMillis)}</span>
            <pre>
              {record.sql}
              {record.error && <span className="toned" data-tone="bad">{`\n${record.error}`}</span>}
            </pre>
          </div>
        ))}
        <Remainder shown={run.sql.length} dropped={run.droppedSql} noun="statement" />
      </Part>
      <Part title="Capture">
        {run.captureNotes.map((note) => (
          <p key={note}>{note}</p>
        ))}
      </Part>
    </>
  );
}

function Result({ invocation }: { invocation: Invocation }) {
  const { state, throwable, result, resultJson, resultClassType } = invocation;
  if (state === "RUNNING") return <p className="muted">The call had not ended when the wait for it did.</p>;
  if (state === "STOPPED") {
    const at = invocation.stop?.summary.at;
    const place = at && ` at ${simpleName(at.className)}:${at.line ?? "?"}`;
    return <p className="muted">The call stopped in the debugger{place} before it had a result.</p>;
  }
  if (throwable) {
    return (
      <pre className="result" data-tone="bad">
        {throwable}
      </pre>
    );
  }
  if (resultClassType === "VOID") return <p className="muted">The method returns nothing.</p>;
  const text = resultClassType === "NULL" ? "null" : (resultJson ?? result);
  return text === null ? <p className="muted">The result was not rendered.</p> : <pre className="result">{text}</pre>;
}

function Remainder({ shown, dropped, noun }: { shown: number; dropped: number; noun: string }) {
  if (dropped > 0) return <p className="muted">{count(dropped, `more ${noun}`)} did not fit here.</p>;
  return shown === 0 ? <p className="muted">No {noun} was captured.</p> : null;
}
