import { ArrowDownToDot, ArrowUpFromDot, Pause, RedoDot, StepForward, TextCursor } from "lucide-react";

import type { Connection, DeskState } from "../backend/bindings.ts";
import type { Tone } from "../controls/status.tsx";
import { ActionButton } from "../layout/ActionButton.tsx";
import { useCurrentConnection } from "../session/selection.ts";
import { useDocuments } from "../source/documents.ts";
import { count, simpleName } from "../text/format.ts";
import { type Focus, useLooking } from "./focus.ts";
import { MOVES } from "./moving.tsx";
import { useDesk } from "./workbench.ts";

function standing(
  connection: Connection | undefined,
  desk: DeskState | undefined,
  focus: Focus | null,
): [Tone, string] {
  if (!connection) return ["plain", "No JVM is connected"];
  if (!connection.active) return ["plain", `${connection.applicationName} has ended or disconnected`];
  const stop = focus?.stop ?? desk?.stops[0];
  if (stop) {
    const at = focus?.details?.summary.at;
    const place = at ? ` at ${simpleName(at.className)}:${at.line ?? "?"}` : "";
    const cause = stop.owner && !stop.byWindow ? ` by ${stop.owner}` : "";
    const others = (desk?.stops.length ?? 0) - 1;
    const more = others > 0 ? `, and ${count(others, "other thread")}` : "";
    return ["warn", stop.cause === "vm_start" ? "Waiting at its start" : `Stopped${place}${cause}${more}`];
  }
  if (desk?.heldThreads.length) return ["warn", `${count(desk.heldThreads.length, "thread")} suspended`];
  return ["good", `${connection.applicationName} is running`];
}

export function DebugControls() {
  const [tone, text] = standing(useCurrentConnection(), useDesk(), useLooking().focus);
  useDocuments(({ active }) => active);
  return (
    <>
      <div className="moves line" role="toolbar" aria-label="Move the program on">
        <ActionButton action={MOVES.resume} icon={StepForward} tone="good" />
        <ActionButton action={MOVES.pause} icon={Pause} />
        <ActionButton action={MOVES.over} icon={RedoDot} tone="busy" />
        <ActionButton action={MOVES.into} icon={ArrowDownToDot} tone="busy" />
        <ActionButton action={MOVES.out} icon={ArrowUpFromDot} tone="busy" />
        <ActionButton action={MOVES.toCaret} icon={TextCursor} tone="busy" />
      </div>
      <output className="standing line fill" aria-label="State of the program" data-tone={tone}>
        <span className="clipped">{text}</span>
      </output>
    </>
  );
}
