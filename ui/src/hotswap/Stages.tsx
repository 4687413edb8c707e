import { Check, Minus, X } from "lucide-react";

import type { Step } from "../backend/bindings.ts";
import { duration, words } from "../text/format.ts";

const MARKS = {
  SUCCESS: <Check aria-label="done" className="toned" data-tone="good" />,
  SKIPPED: <Minus aria-label="skipped" className="muted" />,
  FAILED: <X aria-label="failed" className="toned" data-tone="bad" />,
};

export function Stages({ steps }: { steps: readonly Step[] }) {
  if (steps.length === 0) return null;
  return (
    <ol className="stages" aria-label="Stages">
      {steps.map((step, index) => (
        <li key={index} title={step.message}>
          {MARKS[step.status]}
          {words(step.name)}
          <span className="muted">{step.status === "SKIPPED" ? "skipped" : duration(step.durationMillis)}</span>
        </li>
      ))}
    </ol>
  );
}
