import type { KeyboardEvent } from "react";

const PAGE = 10;

/** Moves a list's selection from `index` as the key says; -1 is no selection, from which it starts at the end. */
export function moveByKey(event: KeyboardEvent, index: number, length: number, pick: (index: number) => void): void {
  const from = index < 0 ? length : index;
  const targets: Record<string, number> = {
    ArrowUp: from - 1,
    ArrowDown: from + 1,
    PageUp: from - PAGE,
    PageDown: from + PAGE,
    Home: 0,
    End: length - 1,
  };
  const target = targets[event.key];
  if (target === undefined || length === 0) return;
  event.preventDefault();
  pick(Math.min(Math.max(target, 0), length - 1));
}
