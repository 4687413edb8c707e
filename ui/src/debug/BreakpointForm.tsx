// The settings of a kept breakpoint, new or old.

import type { KeptBreakpoint, KeptTarget, Suspend } from "../backend/bindings.ts";
import { type Entries, FormDialog } from "../controls/Dialog.tsx";
import { Check, Choice, Field } from "../controls/fields.tsx";
import { openModal } from "../controls/overlay.ts";
import { FIELD_MODES, titleOf } from "./breakpoints.ts";
import { keep, useWorkbench } from "./workbench.ts";

export const SUSPENDS = [
  ["all", "All threads"],
  ["thread", "Only its thread"],
] as const;

const CONDITIONS = {
  line: "quantity > 10",
  classLine: "quantity > 10",
  method: "quantity > 10",
  exception: "$exception.getMessage() != null",
  field: "$newValue > $oldValue",
};

function TargetFields({ target }: { target: KeptTarget }) {
  if ("line" in target) return null;
  const example = target.kind === "exception" ? "IllegalStateException" : "com.example.Order";
  return (
    <>
      <Field label="Class" name="className" defaultValue={target.className} placeholder={example} required />
      {target.kind === "method" && <Field label="Method" name="methodName" defaultValue={target.methodName} required />}
      {target.kind === "field" && (
        <>
          <Field label="Field" name="fieldName" defaultValue={target.fieldName} required />
          <Choice label="When it is" name="mode" defaultValue={target.mode} options={FIELD_MODES} />
          <Check
            label="Not in its class's constructors"
            name="excludeConstructors"
            defaultChecked={target.excludeConstructors}
          />
        </>
      )}
      {target.kind === "exception" && (
        <>
          <Check label="Caught" name="caught" defaultChecked={target.caught} />
          <Check label="Uncaught" name="uncaught" defaultChecked={target.uncaught} />
          <Field label="Thrown in" name="thrownIn" defaultValue={target.thrownIn} placeholder="com.example.*" />
          <Field
            label="Not thrown in"
            name="notThrownIn"
            defaultValue={target.notThrownIn}
            placeholder="java.*, org.*"
          />
        </>
      )}
    </>
  );
}

function readTarget(target: KeptTarget, entries: Entries): KeptTarget {
  const className = entries.text("className");
  switch (target.kind) {
    case "line":
    case "classLine":
      return { ...target, lambda: entries.number("lambda") };
    case "method":
      return { ...target, className, methodName: entries.text("methodName") };
    case "field": {
      const excludeConstructors = entries.checked("excludeConstructors");
      return {
        ...target,
        className,
        fieldName: entries.text("fieldName"),
        mode: entries.text("mode"),
        excludeConstructors,
      };
    }
    case "exception": {
      const handling = { caught: entries.checked("caught"), uncaught: entries.checked("uncaught") };
      return {
        ...target,
        className,
        ...handling,
        thrownIn: entries.text("thrownIn"),
        notThrownIn: entries.text("notThrownIn"),
      };
    }
  }
}

export function editBreakpoint(breakpoint: KeptBreakpoint): void {
  const { key, target } = breakpoint;
  const others = useWorkbench.getState().kept.filter((each) => each.key !== key);
  const inCode = target.kind !== "exception" && target.kind !== "field";
  const submit = (entries: Entries) => {
    // Its line may have moved while the dialog was open.
    const now = useWorkbench.getState().kept.find((each) => each.key === key) ?? breakpoint;
    const edited: KeptBreakpoint = {
      key,
      enabled: true,
      target: readTarget(now.target, entries),
      condition: entries.text("condition"),
      expression: entries.text("expression"),
      suspendPolicy: (entries.text("suspend") || "thread") as Suspend,
      hitCount: entries.number("hitCount"),
      after: entries.number("after"),
      oneShot: entries.checked("oneShot"),
    };
    return keep({ put: [edited] });
  };
  const title = key === 0 && !("line" in target) ? `New ${target.kind} breakpoint` : `Breakpoint at ${titleOf(target)}`;
  const triggers = others.map((each) => [each.key, titleOf(each.target)] as const);
  openModal(
    <FormDialog title={title} verb="Save" onSubmit={submit}>
      <TargetFields target={target} />
      <Field
        label="Condition"
        name="condition"
        defaultValue={breakpoint.condition}
        placeholder={CONDITIONS[target.kind]}
      />
      <Field
        label="Log"
        name="expression"
        defaultValue={breakpoint.expression}
        placeholder="an expression to record, in place of stopping"
      />
      {target.kind !== "field" && (
        <Choice
          label="Suspend"
          name="suspend"
          defaultValue={breakpoint.suspendPolicy}
          options={inCode ? [...SUSPENDS, ["none", "Nothing: only count the hit"]] : SUSPENDS}
        />
      )}
      {inCode && (
        <Field
          label="From hit number"
          name="hitCount"
          type="number"
          min={1}
          defaultValue={breakpoint.hitCount ?? ""}
          placeholder="1"
        />
      )}
      {"line" in target && (
        <Field
          label="In lambda"
          name="lambda"
          type="number"
          min={0}
          defaultValue={target.lambda ?? ""}
          placeholder="any; 1 is the leftmost, 0 none"
        />
      )}
      {others.length > 0 && (
        <>
          <Choice
            label="Only after"
            name="after"
            defaultValue={breakpoint.after ?? ""}
            options={[["", "No other breakpoint"], ...triggers]}
          />
          <Check label="Wait for it again after each hit" name="oneShot" defaultChecked={breakpoint.oneShot} />
        </>
      )}
    </FormDialog>,
  );
}
