import type { LogRecord } from "../backend/bindings.ts";
import { Badge, type Tone } from "../controls/status.tsx";
import { preciseClock, simpleName } from "../text/format.ts";

const TONES: Record<string, Tone> = { ERROR: "bad", WARN: "warn", INFO: "busy" };

/** More of a message than fits on any screen, so that a huge one costs no layout. */
const LINE_CHARACTERS = 400;

export function Level({ level }: { level: string }) {
  return (
    <span className="level toned" data-tone={TONES[level] ?? "plain"}>
      {level}
    </span>
  );
}

export function LogLine({ record }: { record: LogRecord }) {
  return (
    <>
      <span className="muted">{preciseClock(record.timestamp)}</span>
      <Level level={record.level} />
      <span className="logger clipped muted">{simpleName(record.logger)}</span>
      <span className="clipped fill">{record.message.slice(0, LINE_CHARACTERS)}</span>
      {record.throwable && <Badge tone="bad">stack trace</Badge>}
    </>
  );
}

export function LogDetail({ record }: { record: LogRecord }) {
  return (
    <>
      <pre>{record.message}</pre>
      <p className="muted">
        {record.logger} · thread {record.thread}
      </p>
      {record.throwable && <pre>{record.throwable}</pre>}
    </>
  );
}
