// What can be done with a breakpoint, from the list or from the gutter.

import { type Breakpoint, commands } from "../backend/bindings.ts";
import { send } from "../backend/useCommand.ts";
import { type Entries, FormDialog } from "../controls/Dialog.tsx";
import { Check, Choice, Field } from "../controls/fields.tsx";
import type { MenuItems } from "../controls/Menu.tsx";
import { attempt, openModal } from "../controls/overlay.ts";
import { editBreakpoint } from "./BreakpointForm.tsx";
import type { Listed } from "./breakpoints.ts";
import { currentSpot, lookAgain } from "./focus.ts";
import { restoreLeftover } from "./probes.tsx";
import { currentDesk, here, keepOrNotify } from "./workbench.ts";

export async function removeBreakpoint({ kept, live }: Listed): Promise<void> {
  if (kept) await keepOrNotify({ remove: [kept.key] });
  else if (live?.state === "RECOVERED") await restoreLeftover(live.breakpointId);
  else if (live) await attempt(commands.jdwpClearBreakpoint, { ...here(), breakpointId: live.breakpointId });
}

export function switchBreakpoint({ kept }: Listed): void {
  if (kept) void keepOrNotify({ put: [{ ...kept, enabled: !kept.enabled }] });
}

function askForTrigger({ breakpointId: dependentId, chain }: Breakpoint): void {
  const others = currentDesk()?.breakpoints.filter(({ breakpointId }) => breakpointId !== dependentId) ?? [];
  const submit = async (entries: Entries) => {
    const [triggerId, oneShot] = [entries.number("after"), entries.checked("oneShot")];
    if (triggerId !== null)
      return send(commands.jdwpSetBreakpointDependency, { ...here(), dependentId, triggerId, oneShot });
    if (chain) return send(commands.jdwpClearBreakpointDependency, { ...here(), dependentId });
  };
  const options = others.map(({ breakpointId, target }) => [breakpointId, target] as const);
  openModal(
    <FormDialog title="Wait for another breakpoint" verb="Save" onSubmit={submit}>
      <Choice
        label="Only after"
        name="after"
        defaultValue={chain?.triggerId ?? ""}
        options={[["", "No other breakpoint"], ...options]}
      />
      <Check label="Wait for it again after each hit" name="oneShot" defaultChecked={chain?.oneShot} />
    </FormDialog>,
  );
}

function askForWatcher({ breakpointId }: Breakpoint): void {
  const submit = async (entries: Entries) => {
    const expression = entries.text("expression");
    const watcher = { ...here(), breakpointId, expression, label: entries.text("label") || expression };
    return send(commands.jdwpAttachWatcher, watcher).finally(lookAgain);
  };
  openModal(
    <FormDialog title="Watch at this breakpoint" verb="Add" onSubmit={submit}>
      <Field label="Expression" name="expression" required />
      <Field label="Label" name="label" />
      <p className="aside muted">It is shown among the variables of a frame on this line, for this run.</p>
    </FormDialog>,
  );
}

export function breakpointMenu(listed: Listed): MenuItems {
  const { kept, live } = listed;
  const spot = currentSpot();
  const watchers = currentDesk()?.watchers.filter(({ breakpointId }) => breakpointId === live?.breakpointId) ?? [];
  return [
    kept && { title: "Edit the condition, log and more…", keys: ["F2"], run: () => editBreakpoint(kept) },
    kept && { title: kept.enabled ? "Switch off" : "Switch on", keys: ["Space"], run: () => switchBreakpoint(listed) },
    !kept && live && { title: "Wait for another breakpoint…", run: () => askForTrigger(live) },
    live?.chain?.armed && {
      title: "Wait for its trigger again",
      run: () => attempt(commands.jdwpDisarmUntilTrigger, { ...here(), dependentId: live.breakpointId }),
    },
    live && listed.inCode && { title: "Watch an expression here…", run: () => askForWatcher(live) },
    ...watchers.map(({ watcherId, label }) => ({
      title: `Stop watching ${label}`,
      run: () => attempt(commands.jdwpDetachWatcher, { ...here(), watcherId }),
    })),
    live?.state === "PENDING" &&
      spot && {
        title: "Load its class now",
        run: () =>
          attempt(commands.jdwpEvaluateExpression, {
            ...spot,
            expression: `Class.forName(${JSON.stringify(live.className)})`,
          }),
      },
    { title: "Remove", keys: ["Delete", "Backspace"], run: () => removeBreakpoint(listed) },
  ];
}
