// Small pieces that say how things stand.

import { CircleAlert, LoaderCircle, X } from "lucide-react";
import type { ReactNode } from "react";

import type { ToolError } from "../backend/bindings.ts";
import { forPeople } from "../text/wording.ts";
import { IconButton } from "./IconButton.tsx";

export type Tone = "good" | "warn" | "bad" | "busy" | "plain";

export function Badge({ tone = "plain", children }: { tone?: Tone; children: ReactNode }) {
  return (
    <span className="badge" data-tone={tone}>
      {children}
    </span>
  );
}

/** Stands in for content that is not there, and says what to do next. */
export function Empty({ title, children }: { title: string; children: ReactNode }) {
  return (
    <p className="empty">
      <strong>{title}</strong>
      {children}
    </p>
  );
}

export function Busy({ children }: { children: string }) {
  return (
    <output className="line muted" title={children}>
      <LoaderCircle className="spinner" />
      <span className="clipped">{children}</span>
    </output>
  );
}

export function Problem({ error, onDismiss }: { error: ToolError; onDismiss?: () => void }) {
  const options = error.availableOptions.map((option) => option.name);
  // Later lines quote code or output, and may point into it with a caret.
  const [message, ...detail] = error.message.split("\n");
  return (
    <div className="problem" role="alert">
      <CircleAlert />
      <div>
        <p>{message}</p>
        {detail.length > 0 && <pre>{detail.join("\n")}</pre>}
        {error.hint && <p className="muted">{forPeople(error.hint)}</p>}
        {options.length > 0 && <p className="muted">Choose from: {options.join(", ")}</p>}
      </div>
      {onDismiss && <IconButton icon={X} label="Dismiss" onClick={onDismiss} />}
    </div>
  );
}
