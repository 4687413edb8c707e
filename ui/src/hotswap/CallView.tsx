// A proof's call: its result, with the logs and SQL of that call alone.

import type { Invocation, Run } from "../backend/bindings.ts";
import { CallFacts, Outcome, outcomeTitle } from "../call/Outcome.tsx";
import { Waterfall } from "../call/Waterfall.tsx";
import { fullText, Level } from "../logs/LogLine.tsx";
import { Caller, StackTrace } from "../records/StackTrace.tsx";
import { foldRepeats, type Statement } from "../sql/groups.ts";
import { Flags, Took } from "../sql/SqlLine.tsx";
import { SqlText } from "../sql/SqlText.tsx";
import { count } from "../text/format.ts";
import { ComparisonView } from "./ComparisonView.tsx";
import { Part } from "./Part.tsx";

export function CallView({ run, invocation }: { run: Run; invocation: Invocation }) {
  const hasEnded = invocation.state === "RETURNED" || invocation.state === "THREW";
  const statements = foldRepeats(run.sql.map((record, number) => ({ number, record })));
  return (
    <>
      {run.comparison && <ComparisonView comparison={run.comparison} />}
      <Part title={outcomeTitle(invocation)}>
        <Outcome invocation={invocation} />
        <CallFacts invocation={invocation} />
      </Part>
      <Part title="Trace">{[invocation.trace && <Waterfall key="trace" trace={invocation.trace} />]}</Part>
      <Part title="Logs">
        {run.logs.map((record, index) => (
          <div key={index} className="captured mono" title={record.logger}>
            <Level level={record.level} />
            <StackTrace text={fullText(record)} />
          </div>
        ))}
        {hasEnded && <Remainder shown={run.logs.length} dropped={run.droppedLogs} noun="log record" />}
      </Part>
      <Part title="SQL">
        {statements.map(({ number, record }) => (
          <Ran key={number} statement={record} />
        ))}
        {hasEnded && <Remainder shown={run.sql.length} dropped={run.droppedSql} noun="statement" />}
      </Part>
      <Part title="Capture">
        {run.captureNotes
          .filter((note) => !note.includes("invocationId"))
          .map((note) => (
            <p key={note}>{note}</p>
          ))}
      </Part>
    </>
  );
}

function Ran({ statement }: { statement: Statement }) {
  const { group, template, sql, error, caller } = statement;
  return (
    <div className="captured mono" title={caller ?? undefined}>
      <span className="line">
        <Took statement={statement} />
        <Flags statement={statement} />
      </span>
      <pre>
        <SqlText sql={group ? template : sql} /> {group && caller && <Caller text={caller} />}
        {error && <span className="toned" data-tone="bad">{`\n${error}`}</span>}
      </pre>
    </div>
  );
}

function Remainder({ shown, dropped, noun }: { shown: number; dropped: number; noun: string }) {
  if (dropped > 0) return <p className="muted">{count(dropped, `more ${noun}`)} did not fit here.</p>;
  return shown === 0 ? <p className="muted">No {noun} was captured.</p> : null;
}
