import { Fragment, useEffect, useId } from "react";

import { moveByKey } from "../controls/listKeys.ts";
import { select } from "../session/selection.ts";
import type { Entry } from "../session/session.ts";
import { useSession } from "../session/store.ts";
import { clock } from "../text/format.ts";
import { judge, subject } from "./judgement.ts";
import { Remarks } from "./Remarks.tsx";

export const { format: day } = new Intl.DateTimeFormat("en", { month: "short", day: "numeric" });

/** The heading above what an earlier backend left. This session's entries have none. */
function headingOf(startedAt: number | undefined, beganAt: number): string | null {
  return startedAt !== undefined && startedAt < beganAt ? `Earlier · ${day(startedAt)}` : null;
}

export function Timeline({ entries, open }: { entries: readonly Entry[]; open: Entry }) {
  const id = useId();
  const openId = id + open.operation.operationId;
  const beganAt = useSession((session) => session.beganAt);
  // Picking the newest entry goes back to following whichever is newest.
  const pick = (index: number) => select({ operationId: index === 0 ? null : entries[index]!.operation.operationId });

  useEffect(() => {
    document.getElementById(openId)?.scrollIntoView({ block: "nearest" });
  }, [openId]);

  return (
    <div
      className="timeline"
      role="listbox"
      aria-label="Operations"
      aria-activedescendant={openId}
      tabIndex={0}
      onKeyDown={(event) => moveByKey(event, entries.indexOf(open), entries.length, pick)}
    >
      {entries.map((entry, index) => {
        const { operationId, startedAt, sessionName } = entry.operation;
        const { label, tone } = judge(entry);
        const heading = headingOf(startedAt, beganAt);
        return (
          <Fragment key={operationId}>
            {heading !== headingOf(entries[index - 1]?.operation.startedAt, beganAt) && (
              <p className="caption" role="presentation">
                {heading}
              </p>
            )}
            <div
              id={id + operationId}
              role="option"
              title={`${subject(entry)} in ${sessionName}`}
              aria-selected={entry === open}
              data-tone={tone}
              onClick={() => pick(index)}
            >
              <div className="line">
                <strong className="toned clipped fill">{label}</strong>
                <span className="muted">{clock(startedAt)}</span>
              </div>
              <div className="line">
                <span className="clipped fill">{subject(entry)}</span>
                <Remarks entry={entry} />
              </div>
            </div>
          </Fragment>
        );
      })}
    </div>
  );
}
