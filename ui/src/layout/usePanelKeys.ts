import { useEffect } from "react";

const PANELS: Record<string, string> = { Digit1: "connections", Digit2: "hotswap", Digit3: "logs", Digit4: "sql" };

/** Alt and a digit moves the focus to a panel: to its list when it has one. */
export function usePanelKeys(): void {
  useEffect(() => {
    const onKey = (event: KeyboardEvent) => {
      const id = PANELS[event.code];
      if (!id || !event.altKey || event.ctrlKey || event.metaKey) return;
      // On a Mac, Option and a digit types a character such as # or [ on many keyboards.
      if (event.target instanceof HTMLInputElement && !/^\d$/.test(event.key)) return;
      event.preventDefault();
      const panel = document.getElementById(id);
      (panel?.querySelector<HTMLElement>('[role="listbox"]') ?? panel)?.focus();
    };
    addEventListener("keydown", onKey);
    return () => removeEventListener("keydown", onKey);
  }, []);
}
