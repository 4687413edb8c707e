// Modal dialogs, for `openModal`.

import { X } from "lucide-react";
import { type CSSProperties, type ReactNode, useLayoutEffect, useRef, useState } from "react";

import type { ToolError } from "../backend/bindings.ts";
import { IconButton } from "./IconButton.tsx";
import { closeModal, useOverlays } from "./overlay.ts";
import { Busy, Problem } from "./status.tsx";

interface ModalProps {
  label: string;
  className: string;
  style?: CSSProperties;
  /** Whether a click outside closes it. One in which the person types should stay. */
  fleeting?: boolean;
  children: ReactNode;
}

export function Modal({ label, className, style, fleeting, children }: ModalProps) {
  const dialog = useRef<HTMLDialogElement>(null);
  useLayoutEffect(() => {
    const element = dialog.current!;
    if (!element.open) element.showModal();
    const first = element.querySelector<HTMLElement>(
      "[data-autofocus], .fields :is(input, select, textarea), footer button",
    );
    first?.focus();
    if (first instanceof HTMLInputElement) first.select();
    const outside = (event: MouseEvent) => fleeting && event.target === element && closeModal();
    element.addEventListener("mousedown", outside);
    return () => element.removeEventListener("mousedown", outside);
  }, [fleeting]);
  return (
    <dialog ref={dialog} aria-label={label} className={className} style={style} onCancel={closeModal}>
      {children}
    </dialog>
  );
}

export function Dialog({ title, children }: { title: string; children: ReactNode }) {
  return (
    <Modal label={title} className="dialog">
      <header className="line">
        <h2 className="clipped fill">{title}</h2>
        <IconButton icon={X} label="Close" onClick={closeModal} />
      </header>
      {children}
    </Modal>
  );
}

/** What the person entered, by the name of each field. */
export class Entries {
  constructor(private readonly data: FormData) {}

  text(name: string): string {
    return String(this.data.get(name) ?? "").trim();
  }

  number(name: string): number | null {
    return this.text(name) === "" ? null : Number(this.text(name));
  }

  checked(name: string): boolean {
    return this.data.has(name);
  }
}

interface FormProps {
  title: string;
  verb: string;
  /** The dialog closes unless this gives an error, or has opened another. */
  onSubmit: (entries: Entries, onProgress: (progress: string) => void) => Promise<{ error: ToolError | null } | void>;
  children: ReactNode;
}

export function FormDialog({ title, verb, onSubmit, children }: FormProps) {
  const [progress, setProgress] = useState<string | null>(null);
  const [error, setError] = useState<ToolError | null>(null);
  const submit = async (form: HTMLFormElement) => {
    const own = useOverlays.getState().modal;
    setProgress("Working…");
    setError(null);
    const outcome = await onSubmit(new Entries(new FormData(form)), (text) => setProgress((now) => now && text));
    setProgress(null);
    if (outcome?.error) setError(outcome.error);
    else if (useOverlays.getState().modal === own) closeModal();
  };
  return (
    <Dialog title={title}>
      <form
        spellCheck={false}
        autoComplete="off"
        autoCapitalize="off"
        onSubmit={(event) => {
          event.preventDefault();
          void submit(event.currentTarget);
        }}
      >
        <div className="fields">{children}</div>
        {error && <Problem error={error} />}
        <footer className="line">
          <span className="clipped fill">{progress && <Busy>{progress}</Busy>}</span>
          <button type="button" onClick={closeModal}>
            Cancel
          </button>
          <button type="submit" className="primary" disabled={progress !== null}>
            {verb}
          </button>
        </footer>
      </form>
    </Dialog>
  );
}
