// What can be done with any value.

import { commands, type ObjectRef, type Outcome } from "../backend/bindings.ts";
import { send } from "../backend/useCommand.ts";
import { Dialog, type Entries, FormDialog } from "../controls/Dialog.tsx";
import { Check, Choice, Field } from "../controls/fields.tsx";
import type { MenuItems } from "../controls/Menu.tsx";
import { attempt, copyText, openModal } from "../controls/overlay.ts";
import { openSource } from "../source/open.ts";
import { FIELD_MODES } from "./breakpoints.ts";
import { callToString, listInstances } from "./console.ts";
import { currentSpot, lookAgain, useLooking } from "./focus.ts";
import { typeOf } from "./printed.ts";
import type { ValueRow } from "./valueRows.ts";
import { addWatch } from "./watches.ts";
import { here } from "./workbench.ts";

/** How to give this row a new value, where it can have one. */
export function assignmentTo(row: ValueRow): ((value: string) => Promise<Outcome<unknown>>) | null {
  const { parent, access, expression } = row;
  const spot = currentSpot();
  if (row.kind === "local" && row.name !== "this" && spot) {
    return (value) => send(commands.jdwpSetLocal, { ...spot, varName: row.name, value });
  }
  if (access?.kind === "field" && access.read && parent?.objectId) {
    const { objectId } = parent;
    return (value) => send(commands.jdwpSetField, { ...here(), objectId, fieldName: row.name, value });
  }
  if (!access || !parent?.expression || !expression || !spot) return null;
  const call = `${parent.expression}.${access.kind === "item" ? "set" : "put"}(${access.key}, `;
  const java = (value: string) => (access.kind === "element" ? `${expression} = ${value}` : `${call}${value})`);
  return (value) => send(commands.jdwpEvaluateExpression, { ...spot, expression: java(value) });
}

function askForMark(objectId: ObjectRef, oldLabel?: string): void {
  const submit = async (entries: Entries) => {
    const label = entries.text("label");
    const outcome = await (oldLabel
      ? send(commands.jdwpRenameMark, { ...here(), oldLabel, newLabel: label })
      : send(commands.jdwpMarkInstance, { ...here(), objectId, label, pin: entries.checked("pin") }));
    await lookAgain();
    return outcome;
  };
  openModal(
    <FormDialog title={oldLabel ? "Rename the mark" : "Mark this object"} verb="Mark" onSubmit={submit}>
      <Field label="Label" name="label" defaultValue={oldLabel} required />
      {!oldLabel && <Check label="Keep it from being collected" name="pin" defaultChecked />}
      <p className="aside muted">Expressions and conditions can then use it as $label, in any frame.</p>
    </FormDialog>,
  );
}

function askForFieldStop(className: string, objectId: ObjectRef, fieldName: string): void {
  const submit = (entries: Entries) =>
    send(commands.jdwpSetFieldBreakpoint, {
      ...here(),
      className,
      fieldName,
      mode: entries.text("mode"),
      condition: entries.text("condition"),
      objectFilterId: entries.checked("object") ? objectId : null,
      threadFilterId: entries.checked("thread") ? currentSpot()?.threadId : null,
    });
  openModal(
    <FormDialog title={`Stop at the field ${fieldName}`} verb="Set" onSubmit={submit}>
      <Choice label="When it is" name="mode" options={FIELD_MODES} />
      <Field label="Condition" name="condition" placeholder="$newValue > $oldValue" />
      <Check label="Of this object only" name="object" defaultChecked />
      <Check label="On this thread only" name="thread" disabled={!currentSpot()} />
      <p className="aside muted">It lasts for this run.</p>
    </FormDialog>,
  );
}

/** A list shows about 200 characters of a value, and evaluating it about 4,000. Only what calls nothing is run. */
async function inFull(row: ValueRow): Promise<string> {
  const spot = currentSpot();
  const { expression } = row;
  if (!spot || !expression || !row.value.includes("…") || !/^[\w$.[\]]+$/.test(expression)) return row.value;
  return (await send(commands.jdwpEvaluateExpression, { ...spot, expression })).output?.value ?? row.value;
}

async function view(row: ValueRow): Promise<void> {
  openModal(
    <Dialog title={row.name}>
      <pre className="snippet" tabIndex={0}>
        {await inFull(row)}
      </pre>
    </Dialog>,
  );
}

export function valueMenu(row: ValueRow): MenuItems {
  const { objectId, expression, parent } = row;
  const type = typeOf(row.value);
  const owner = row.access?.kind === "field" && row.access.read && parent ? typeOf(parent.value) : undefined;
  const mark = useLooking.getState().focus?.locals?.marks.find((each) => each.objectId === objectId);
  const unmark = (label: string) => attempt(commands.jdwpUnmarkInstance, { ...here(), label }).then(lookAgain);
  return [
    { title: "View in full", keys: ["F3"], run: () => view(row) },
    { title: "Copy the value", keys: ["Mod+C"], run: () => copyText(row.value) },
    expression !== null && row.kind !== "watch" && { title: "Add to watches", run: () => addWatch(expression) },
    objectId !== null && currentSpot() && { title: "Call toString()", run: () => callToString(row.name, objectId) },
    objectId !== null && {
      title: mark ? "Rename the mark…" : "Mark this object…",
      keys: ["F11"],
      run: () => askForMark(objectId, mark?.label),
    },
    mark && { title: "Remove the mark", run: () => unmark(mark.label) },
    owner !== undefined && {
      title: "Stop at this field…",
      run: () => parent?.objectId && askForFieldStop(owner, parent.objectId, row.name),
    },
    type !== undefined && { title: "Go to its class", keys: ["F4"], run: () => openSource({ className: type }) },
    type !== undefined && { title: "List the instances of its class", run: () => listInstances(type) },
  ];
}
