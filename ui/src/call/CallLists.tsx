// Saved calls and past calls. Picking one puts it in the form.

import type { PastCall } from "../backend/bindings.ts";
import { Rows } from "../controls/Rows.tsx";
import type { Tone } from "../controls/status.tsx";
import { judge } from "../hotswap/judgement.ts";
import { day } from "../hotswap/Timeline.tsx";
import { type Entry, findEntry, isLost } from "../session/session.ts";
import { useSession } from "../session/store.ts";
import { clock, simpleName, words } from "../text/format.ts";
import { draftOfPast, useDesk } from "./draft.ts";
import { draftOf, given } from "./input.ts";
import { draftName } from "./names.ts";
import { useSavedCalls } from "./saved.ts";
import { watch } from "./sending.ts";

const ROW_HEIGHT = 22;

export function CallLists({ shown }: { shown: PastCall | undefined }) {
  const { calls: saved, problems } = useSavedCalls();
  const savedName = useDesk((desk) => desk.savedName);
  const past = useSession((session) => session.calls);
  const timeline = useSession((session) => session.timeline);
  const beganAt = useSession((session) => session.beganAt);
  return (
    <div className="call-lists">
      <h4 className="caption">Saved</h4>
      {saved.length === 0 ? (
        <p className="muted">Save a call to replay it here, in the terminal, or after each edit.</p>
      ) : (
        <div className="saved-calls" style={{ height: saved.length * ROW_HEIGHT }}>
          <Rows
            label="Saved calls"
            rows={saved.map((call) => ({ key: call.name, call }))}
            selected={savedName}
            onSelect={({ call }) => useDesk.setState({ typed: draftOf(given(call.input)), savedName: call.name })}
            menu={({ key }) => [{ title: "Prove after each save", run: () => watch(key) }]}
          >
            {({ call: { name, description } }) => (
              <span className="clipped" title={description ?? name}>
                {name}
              </span>
            )}
          </Rows>
        </div>
      )}
      {problems.map((problem) => (
        <p key={problem} className="toned" data-tone="bad">
          {problem}
        </p>
      ))}
      <h4 className="caption">History</h4>
      {past.length === 0 && <p className="muted">Calls by you, an agent or the terminal appear here.</p>}
      <Rows
        label="Past calls"
        rows={past.map((call) => ({ key: call.id, call }))}
        selected={shown?.id ?? null}
        onSelect={({ call }) =>
          useDesk.setState({
            typed: draftOfPast(call, saved),
            savedName: null,
            pastId: call === past[0] ? null : call.id,
          })
        }
      >
        {({ call }) => {
          const { label, tone } = standing(call, timeline);
          const draft = draftOfPast(call, saved);
          const name = draftName(draft) || String(given(call.input).savedCall);
          const isOld = call.startedAt < beganAt && day(call.startedAt) !== day(beganAt);
          return (
            <>
              <span className="call-dot" role="img" aria-label={label} title={label} data-tone={tone} />
              <span className="clipped fill" title={`${name}, by ${call.by}`}>
                {draft.methodName || name} <span className="muted">{simpleName(draft.className)}</span>
              </span>
              <span className="muted">{isOld ? day(call.startedAt) : clock(call.startedAt).slice(0, 5)}</span>
            </>
          );
        }}
      </Rows>
    </div>
  );
}

function standing({ invocation, operationId }: PastCall, timeline: readonly Entry[]): { label: string; tone: Tone } {
  const entry = findEntry(timeline, operationId);
  if (entry?.run)
    return entry.run.error && entry.run.verdict === "PROVEN" ? { label: "Failed", tone: "bad" } : judge(entry);
  if (!invocation) return { label: "No longer kept", tone: "plain" };
  if (isLost(invocation)) return { label: "No result", tone: "bad" };
  const tones = { RETURNED: "plain", THREW: "bad", RUNNING: "busy", STOPPED: "busy" } as const;
  return { label: words(invocation.state), tone: tones[invocation.state] };
}
