// How a call ended, or where it is.

import "./outcome.css";

import { ListFilter } from "lucide-react";

import { commands, type Invocation } from "../backend/bindings.ts";
import { useCommand } from "../backend/useCommand.ts";
import { Badge, Busy, Problem } from "../controls/status.tsx";
import { showPanel } from "../layout/panels.ts";
import { StackTrace } from "../records/StackTrace.tsx";
import { select } from "../session/selection.ts";
import { isLost } from "../session/session.ts";
import { useSession } from "../session/store.ts";
import { openSource } from "../source/open.ts";
import { duration, simpleName } from "../text/format.ts";
import { callName } from "./names.ts";
import { Response } from "./Response.tsx";
import { Tests } from "./Tests.tsx";
import { Value } from "./Value.tsx";

export function outcomeTitle({ test, state }: Invocation): string {
  return test ? "Tests" : state === "THREW" ? "Threw" : "Result";
}

export function Outcome({ invocation }: { invocation: Invocation }) {
  const { state, error, throwable, result, resultJson, resultClassType, response } = invocation;
  if (error && isLost(invocation)) return <Problem error={error} />;
  if (state === "RUNNING" || state === "STOPPED") return <Unended invocation={invocation} />;
  if (invocation.test) return <Tests report={invocation.test} />;
  const thrown = throwable && <StackTrace className="thrown" text={throwable} />;
  if (response || thrown) {
    return (
      <>
        {response && <Response response={response} />}
        {thrown}
      </>
    );
  }
  if (resultClassType === "VOID") return <p className="muted">The method returns nothing.</p>;
  const text = resultClassType === "NULL" ? "null" : (result ?? resultJson);
  return text === null ? (
    <p className="muted">The result was not rendered.</p>
  ) : (
    <Value text={text} json={resultJson} />
  );
}

function Unended({ invocation: { invocationId, stop } }: { invocation: Invocation }) {
  const cancel = useCommand(commands.getInvocation);
  const at = stop?.summary.at;
  return (
    <div className="facts">
      <Busy>{stop ? "Waiting for its end. It stopped in the debugger" : "It is still running."}</Busy>
      {at && (
        <button type="button" className="link" onClick={() => openSource({ className: at.className, line: at.line })}>
          at {simpleName(at.className)}:{at.line ?? "?"}
        </button>
      )}
      <button
        type="button"
        disabled={cancel.running}
        onClick={() => void cancel.run({ invocationId, cancel: true, waitMillis: 1_000 })}
      >
        Interrupt
      </button>
      {cancel.error && !cancel.output && <Problem error={cancel.error} onDismiss={cancel.dismiss} />}
    </div>
  );
}

/** Who received the call, and all that must be read beside its result. */
export function CallFacts({ invocation }: { invocation: Invocation }) {
  const { invocationId, connectionId, receiver, parameterTypes, state, cache, rollback } = invocation;
  const hasRecords = useSession((session) => session.captured.has(connectionId));
  const notes = invocation.notes.filter((note) => note !== invocation.test?.keptState);
  const narrow = () => {
    select({ connectionId, invocationId });
    showPanel("logs");
  };
  return (
    <>
      {invocation.argumentsAfter.map(({ name, value }) => (
        <pre key={name}>
          <span className="muted">{name} became</span> {value}
        </pre>
      ))}
      <p className="facts">
        <span title={[parameterTypes.join(", "), receiver?.description].filter(Boolean).join("\n")}>
          {callName(invocation)}
          {(state === "RETURNED" || state === "THREW") && ` in ${duration(invocation.durationMillis)}`}
        </span>
        {receiver && <span>{receiver.description}</span>}
        {cache?.servedFromCache && <Badge tone="warn">served from the cache {cache.hits.join(", ")}</Badge>}
        {cache && cache.evicted.length > 0 && <Badge>evicted {cache.evicted.join(", ")}</Badge>}
        {rollback && (
          <span className="line" title={rollback.notCovered}>
            <Badge tone={rollback.rolledBack ? "busy" : "bad"}>{rollback.rolledBack ? "" : "not "}rolled back</Badge>
          </span>
        )}
        {hasRecords && (
          <button type="button" className="link" onClick={narrow}>
            <ListFilter />
            Filter Logs and SQL
          </button>
        )}
      </p>
      {[invocation.resultFetchError, ...(rollback?.escaped ?? []), ...notes].filter(Boolean).map((note) => (
        <p key={note} className="toned" data-tone="warn">
          {note}
        </p>
      ))}
    </>
  );
}
