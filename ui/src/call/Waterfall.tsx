import type { Trace, TraceNode } from "../backend/bindings.ts";
import { Badge } from "../controls/status.tsx";
import { openSource } from "../source/open.ts";
import { SqlText } from "../sql/SqlText.tsx";
import { count, duration, simpleName } from "../text/format.ts";
import { Outline } from "./Outline.tsx";

const LINE_CHARACTERS = 300;

function endOf({ startMillis, durationMillis, children }: TraceNode): number {
  return children.reduce((end, child) => Math.max(end, endOf(child)), startMillis + durationMillis);
}

function showSource({ kind, name }: TraceNode): void {
  if (kind !== "SQL") openSource({ className: name.slice(0, name.lastIndexOf(".")) });
}

/** What a call ran, each part as a bar on the call's own time line. */
export function Waterfall({ trace: { root, dropped } }: { trace: Trace }) {
  const span = endOf(root) - root.startMillis || 1;
  const percent = (millis: number) => `${(millis / span) * 100}%`;
  return (
    <>
      <Outline
        label="Call trace"
        roots={[root]}
        levels={8}
        onOpen={showSource}
        row={({ kind, name, thread, calls, thrown, startMillis, durationMillis }) => (
          <>
            <span className="clipped fill" title={name}>
              {kind === "SQL" ? <SqlText sql={name.slice(0, LINE_CHARACTERS)} /> : name.split(".").slice(-2).join(".")}
              {calls > 1 && <span className="muted"> ×{calls}</span>}
              {thread && <span className="muted"> on {thread}</span>}
            </span>
            {thrown && <Badge tone="bad">{kind === "SQL" ? "failed" : simpleName(thrown)}</Badge>}
            <span className="took muted">{duration(durationMillis)}</span>
            <span className="track" data-kind={kind} data-tone={thrown ? "bad" : "busy"}>
              <span style={{ left: percent(startMillis - root.startMillis), width: percent(durationMillis) }} />
            </span>
          </>
        )}
      />
      {dropped > 0 && <p className="muted">{count(dropped, "more call")} did not fit in the trace.</p>}
    </>
  );
}
