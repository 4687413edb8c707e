import { Ban, Check, Flame, Hand, LoaderCircle, X } from "lucide-react";
import { Fragment } from "react";

import type { Activity } from "../backend/bindings.ts";
import { Badge } from "../controls/status.tsx";
import { VERDICTS } from "../hotswap/judgement.ts";
import { showPanel } from "../layout/panels.ts";
import { select } from "../session/selection.ts";
import { clock, duration, simpleName } from "../text/format.ts";

const MARKS = {
  RUNNING: <LoaderCircle aria-label="running" className="spinner" />,
  DONE: <Check aria-label="done" className="muted" />,
  FAILED: <X aria-label="failed" className="toned" data-tone="bad" />,
  REFUSED: <Hand aria-label="refused" className="toned" data-tone="warn" />,
  CANCELLED: <Ban aria-label="cancelled" className="muted" />,
};

/** These values say what they are without their names. */
const PLAIN = new Set(["methodName", "argsJson", "expression", "savedCall", "test"]);

function summary({ parameters }: Activity): string {
  const shown = ([name, value]: [string, string]) =>
    name === "className" ? simpleName(value) : PLAIN.has(name) ? value : `${name}=${value}`;
  return parameters.map(shown).join(" ");
}

export function ActivityLine({ record }: { record: Activity }) {
  const { startedAt, by, tool, changes, state, verdict, callState, durationMillis } = record;
  return (
    <>
      <span className="muted">{clock(startedAt)}</span>
      <span className="client wide clipped muted">{by}</span>
      {MARKS[state]}
      <span className="tool" data-changes={changes}>
        {tool}
      </span>
      <span className="clipped fill muted">{summary(record)}</span>
      {verdict && <Badge tone={VERDICTS[verdict].tone}>{VERDICTS[verdict].label}</Badge>}
      {callState === "THREW" && <Badge tone="bad">threw</Badge>}
      {callState === "STOPPED" && <Badge tone="warn">stopped</Badge>}
      {state === "REFUSED" && <Badge tone="warn">refused</Badge>}
      <span className="took wide muted">{state !== "RUNNING" && duration(durationMillis)}</span>
    </>
  );
}

export function ActivityDetail({ record }: { record: Activity }) {
  const { tool, by, state, durationMillis, parameters, error, operationId } = record;
  const openEntry = () => {
    select({ operationId });
    showPanel("timeline");
  };
  return (
    <>
      <p className="facts">
        <code>{tool}</code>
        <span>by {by}</span>
        <span>{state === "RUNNING" ? "running" : `${state.toLowerCase()} after ${duration(durationMillis)}`}</span>
        {operationId && (
          <button type="button" className="link" onClick={openEntry}>
            <Flame />
            Show in the timeline
          </button>
        )}
      </p>
      {error && (
        <pre className="toned" data-tone={state === "REFUSED" ? "warn" : "bad"}>
          {error}
        </pre>
      )}
      <dl className="pairs mono" aria-label="Parameters">
        {parameters.map(([name, value]) => (
          <Fragment key={name}>
            <dt>{name}</dt>
            <dd>{value}</dd>
          </Fragment>
        ))}
      </dl>
    </>
  );
}
