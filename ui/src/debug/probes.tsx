// Fast probes rewrite a class in the JVM, so the person reads what will be done and agrees to it each time.

import { commands, type Outcome, type Probed } from "../backend/bindings.ts";
import { send } from "../backend/useCommand.ts";
import { type Entries, FormDialog } from "../controls/Dialog.tsx";
import { Check, Choice, Field } from "../controls/fields.tsx";
import { notify, openModal } from "../controls/overlay.ts";
import { forPeople } from "../text/wording.ts";
import { SUSPENDS } from "./BreakpointForm.tsx";
import { here } from "./workbench.ts";

async function withConsent(set: (userApproved: boolean) => Promise<Outcome<Probed>>) {
  const outcome = await set(false);
  const briefing = outcome.output?.consentRequired;
  if (briefing) {
    openModal(
      <FormDialog title="Rewrite this class in the running JVM?" verb="Rewrite it" onSubmit={() => set(true)}>
        <p>{forPeople(briefing)}</p>
      </FormDialog>,
    );
  }
  return outcome;
}

export async function restoreLeftover(id: number): Promise<void> {
  const { error } = await withConsent((userApproved) =>
    send(commands.jdwpRestoreFastLogpoints, { ...here(), id, userApproved }),
  );
  if (error) notify(error);
}

export function askForProbe(kind: "breakpoint" | "logpoint", className = "", line?: number): void {
  const submit = (entries: Entries) => {
    const place = { ...here(), className: entries.text("className"), lineNumber: entries.number("line") ?? 0 };
    const [condition, expression] = [entries.text("condition"), entries.text("expression")];
    const suspendPolicy = entries.text("suspend") === "thread" ? "thread" : "all";
    const stopping = { capture: expression, stopOnce: entries.checked("once"), suspendPolicy } as const;
    return withConsent((userApproved) =>
      kind === "breakpoint"
        ? send(commands.jdwpSetFastBreakpoint, { ...place, condition, ...stopping, userApproved })
        : send(commands.jdwpSetFastLogpoint, {
            ...place,
            condition,
            expression,
            bufferSize: entries.number("size"),
            userApproved,
          }),
    );
  };
  openModal(
    <FormDialog title={`New fast ${kind}`} verb="Next" onSubmit={submit}>
      <Field label="Class" name="className" defaultValue={className} required />
      <Field label="Line" name="line" type="number" min={1} defaultValue={line} required />
      <Field label="Condition" name="condition" required={kind === "breakpoint"} />
      {kind === "breakpoint" ? (
        <>
          <Field label="Capture" name="expression" placeholder="evaluated before other threads can change it" />
          <Choice label="Suspend" name="suspend" options={SUSPENDS} />
          <Check label="Stop only once" name="once" defaultChecked />
        </>
      ) : (
        <>
          <Field label="Log" name="expression" required />
          <Field label="Records kept" name="size" type="number" placeholder="4096; a power of two" />
        </>
      )}
      <p className="aside muted">
        It runs inside the JVM at full speed, for a hot line or a race. It lasts for this run.
      </p>
    </FormDialog>,
  );
}
