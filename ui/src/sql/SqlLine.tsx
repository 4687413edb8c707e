import "./sql.css";

import { Badge } from "../controls/status.tsx";
import { OnlyThisCall } from "../records/CallFilter.tsx";
import { CopyLink } from "../records/CopyLink.tsx";
import { Caller } from "../records/StackTrace.tsx";
import { count, duration, preciseClock } from "../text/format.ts";
import { millisOf, type Statement } from "./groups.ts";
import { SqlText, useFormatted } from "./SqlText.tsx";

/** More of a statement than fits on any screen, so that a huge one costs no layout. */
const LINE_CHARACTERS = 400;
const LISTED_OF_A_GROUP = 100;

/** The scale is fixed and logarithmic, full at one second, so that a bar keeps its length as others arrive. */
export function Took({ statement }: { statement: Statement }) {
  const millis = millisOf(statement);
  const share = Math.min(1, Math.max(0.04, Math.log10(1 + millis * 10) / 4));
  return (
    <>
      <span className="took muted">{duration(millis)}</span>
      <span className="duration-bar" data-tone={millis >= 1000 ? "bad" : millis >= 100 ? "warn" : "busy"}>
        <span style={{ width: `${share * 100}%` }} />
      </span>
    </>
  );
}

export function Flags({ statement: { group, repeated, batch, error } }: { statement: Statement }) {
  return (
    <>
      {(group ?? repeated) && <Badge tone="warn">N+1{group && ` ×${group.length}`}</Badge>}
      {batch && <Badge>{`batch ${batch.row}/${batch.size}`}</Badge>}
      {(group?.some((record) => record.error) ?? error) && <Badge tone="bad">failed</Badge>}
    </>
  );
}

export function SqlLine({ record }: { record: Statement }) {
  return (
    <>
      <span className="wide muted">{preciseClock(record.timestamp)}</span>
      <Took statement={record} />
      <Flags statement={record} />
      <span className="clipped fill">
        <SqlText sql={(record.group ? record.template : record.sql).slice(0, LINE_CHARACTERS)} />
      </span>
      {record.rows !== null && !record.group && <span className="wide muted">{count(record.rows, "row")}</span>}
    </>
  );
}

export function SqlDetail({ record }: { record: Statement }) {
  const { group, caller, error, dbType } = record;
  const sql = group ? record.template : record.sql;
  const text = useFormatted(sql, dbType);
  return (
    <>
      <p className="facts">
        <span>{duration(millisOf(record))}</span>
        {record.rows !== null && !group && <span>{count(record.rows, "row")}</span>}
        <span>thread {record.thread}</span>
        {caller && <Caller text={caller} />}
        <OnlyThisCall invocationId={record.invocationId} />
        <CopyLink text={group ? group.map((each) => `${each.sql};`).join("\n") : record.sql} />
      </p>
      {group && (
        <p className="toned" data-tone="warn">
          One call ran this {count(group.length, "time")} from one line. A join or a batch could do it once.
        </p>
      )}
      {error && (
        <pre className="toned" data-tone="bad">
          {error}
        </pre>
      )}
      <pre aria-label="Statement">
        <SqlText sql={text} />
      </pre>
      {record.via && record.via.length > 0 && (
        <p className="facts">
          Called from
          {record.via.map((frame, index) => (
            <Caller key={index} text={frame} />
          ))}
        </p>
      )}
      {group && (
        <ol className="mono" aria-label="Its runs">
          {group.slice(0, LISTED_OF_A_GROUP).map((each, index) => (
            <li key={index} className="line" title={each.error ?? each.sql}>
              <Took statement={each} />
              <span className="clipped fill">{each.parameters.join(", ") || each.sql.slice(0, LINE_CHARACTERS)}</span>
              {each.error && <Badge tone="bad">failed</Badge>}
            </li>
          ))}
          {group.length > LISTED_OF_A_GROUP && <li className="muted">and {group.length - LISTED_OF_A_GROUP} more</li>}
        </ol>
      )}
    </>
  );
}
