import { Fragment } from "react";

import type { LogRecord } from "../backend/bindings.ts";
import { Badge, type Tone } from "../controls/status.tsx";
import { OnlyThisCall } from "../records/CallFilter.tsx";
import { CopyLink } from "../records/CopyLink.tsx";
import { StackTrace } from "../records/StackTrace.tsx";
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

export function fullText({ message, throwable }: LogRecord): string {
  return throwable ? `${message}\n${throwable}` : message;
}

/** A class says enough by its own name, but a last word such as "core" or "out" does not. */
function shortLogger(logger: string): string {
  const last = simpleName(logger);
  return /^\p{Lu}/u.test(last) ? last : logger.split(".").slice(-2).join(".");
}

export function LogLine({ record }: { record: LogRecord }) {
  const { timestamp, level, logger, message, throwable } = record;
  return (
    <>
      <span className="muted">{preciseClock(timestamp)}</span>
      <Level level={level} />
      <span className="logger wide clipped muted">{shortLogger(logger)}</span>
      <span className="clipped fill">{message.slice(0, LINE_CHARACTERS)}</span>
      {throwable && <Badge tone="bad">stack trace</Badge>}
    </>
  );
}

export function LogDetail({ record }: { record: LogRecord }) {
  const context = Object.entries(record.mdc ?? {});
  return (
    <>
      <p className="facts">
        <span title={record.logger}>{record.logger}</span>
        <span>thread {record.thread}</span>
        <OnlyThisCall invocationId={record.invocationId} />
        <CopyLink text={fullText(record)} />
      </p>
      {context.length > 0 && (
        <dl className="pairs mono" aria-label="Diagnostic context">
          {context.map(([name, value]) => (
            <Fragment key={name}>
              <dt>{name}</dt>
              <dd>{value}</dd>
            </Fragment>
          ))}
        </dl>
      )}
      <StackTrace text={fullText(record)} />
    </>
  );
}
