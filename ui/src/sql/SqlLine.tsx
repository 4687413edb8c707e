import type { SqlRecord } from "../backend/bindings.ts";
import { Badge } from "../controls/status.tsx";
import { count, duration, preciseClock } from "../text/format.ts";

/** More of a statement than fits on any screen, so that a huge one costs no layout. */
const LINE_CHARACTERS = 400;

export function SqlLine({ record }: { record: SqlRecord }) {
  return (
    <>
      <span className="muted">{preciseClock(record.timestamp)}</span>
      <span className="took muted">{duration(record.consumeTimeMillis)}</span>
      <span className="clipped fill">{record.sql.slice(0, LINE_CHARACTERS)}</span>
      {record.error && <Badge tone="bad">failed</Badge>}
    </>
  );
}

export function SqlDetail({ record }: { record: SqlRecord }) {
  const facts = [
    duration(record.consumeTimeMillis),
    record.rows !== null && count(record.rows, "row"),
    record.caller,
    `thread ${record.thread}`,
  ];
  return (
    <>
      <pre>{record.sql}</pre>
      <p className="muted">{facts.filter(Boolean).join(" · ")}</p>
      {record.error && (
        <pre className="toned" data-tone="bad">
          {record.error}
        </pre>
      )}
    </>
  );
}
