// The debugger's actions that do not move the program.

import { commands, type KeptTarget } from "../backend/bindings.ts";
import { FormDialog } from "../controls/Dialog.tsx";
import { Field } from "../controls/fields.tsx";
import { attempt, openModal } from "../controls/overlay.ts";
import type { Action } from "../layout/actions.ts";
import { focusPanel } from "../layout/panels.ts";
import { caretClass, caretPlace, selectedText } from "../source/documents.ts";
import { editBreakpoint } from "./BreakpointForm.tsx";
import { newBreakpoint } from "./breakpoints.ts";
import { assertThat, listInstances, useConsole } from "./console.ts";
import { currentSpot } from "./focus.ts";
import { askForProbe } from "./probes.tsx";
import { currentDesk, here, keepOrNotify, useWorkbench } from "./workbench.ts";

const isAttached = () => Boolean(currentDesk()?.attached);
const add = (target: KeptTarget) => editBreakpoint(newBreakpoint(target));
const probe = (kind: "breakpoint" | "logpoint"): Action => ({
  title: `Add a fast ${kind}…`,
  enabled: isAttached,
  run: () => askForProbe(kind, caretClass(), caretPlace()?.line),
});

export const NEW_BREAKPOINTS = {
  exception: {
    title: "Add an exception breakpoint…",
    run: () => add({ kind: "exception", className: "", caught: true, uncaught: true, thrownIn: "", notThrownIn: "" }),
  },
  field: {
    title: "Add a field breakpoint…",
    run: () =>
      add({
        kind: "field",
        className: caretClass(),
        fieldName: selectedText(),
        mode: "modification",
        excludeConstructors: false,
      }),
  },
  method: {
    title: "Add a method breakpoint…",
    run: () => add({ kind: "method", className: caretClass(), methodName: selectedText() }),
  },
  fastBreakpoint: probe("breakpoint"),
  fastLogpoint: probe("logpoint"),
} satisfies Record<string, Action>;

function openConsole(): void {
  if (selectedText()) useConsole.setState({ draft: selectedText() });
  focusPanel("console");
}

function askForAssertion(): void {
  openModal(
    <FormDialog
      title="Assert a value"
      verb="Assert"
      onSubmit={async (it) => void assertThat(it.text("text"), it.text("expected"))}
    >
      <Field label="Expression" name="text" defaultValue={selectedText()} required />
      <Field label="Prints as" name="expected" placeholder="a string without its quotes" />
    </FormDialog>,
  );
}

function askForInstances(): void {
  openModal(
    <FormDialog
      title="List instances"
      verb="List"
      onSubmit={async (entries) => void listInstances(entries.text("name"))}
    >
      <Field label="Class" name="name" defaultValue={caretClass()} required />
    </FormDialog>,
  );
}

function askToRemoveAll(): void {
  const removeAll = async () => {
    await keepOrNotify({ remove: useWorkbench.getState().kept.map(({ key }) => key) });
    const types = "breakpoint,exception_breakpoint,field_breakpoint,logpoint,fast_logpoint,fast_breakpoint";
    if (currentDesk()) await attempt(commands.jdwpClear, { ...here(), types });
  };
  openModal(
    <FormDialog title="Remove all your breakpoints?" verb="Remove" onSubmit={removeAll}>
      <p>Their conditions go with them. Those of a connected coding agent stay.</p>
    </FormDialog>,
  );
}

export const TOOLS = {
  evaluate: { title: "Evaluate an expression", keys: ["Alt+F8"], run: openConsole },
  assert: { title: "Assert a value…", enabled: () => currentSpot() !== null, run: askForAssertion },
  instances: { title: "List the instances of a class…", enabled: isAttached, run: askForInstances },
  locks: { title: "Show locks and deadlocks", run: () => focusPanel("threads") },
  mute: {
    title: "Mute or unmute your breakpoints",
    run: () => keepOrNotify({ muted: !useWorkbench.getState().muted }),
  },
  removeAll: { title: "Remove all your breakpoints…", run: askToRemoveAll },
} satisfies Record<string, Action>;
