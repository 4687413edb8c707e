// What lies over the panels: one dialog or menu at a time, and notices that need no answer.

import type { ReactNode } from "react";
import { create } from "zustand";

import type { ToolError } from "../backend/bindings.ts";
import { type Command, type Given, send } from "../backend/useCommand.ts";
import { giveFocus } from "../layout/panels.ts";

const MAX_NOTICES = 3;
const NOTICE_MILLIS = 10_000;

export interface Notice {
  id: number;
  content: ToolError | string;
}

interface Overlays {
  modal: { id: number; content: ReactNode } | null;
  notices: Notice[];
}

export const useOverlays = create<Overlays>(() => ({ modal: null, notices: [] }));
let lastId = 0;

export function openModal(content: ReactNode): void {
  closeModal();
  useOverlays.setState({ modal: { id: ++lastId, content } });
}

/** The focus is back where it was when this returns, so what follows may move it. */
export function closeModal(): void {
  document.querySelector<HTMLDialogElement>("dialog[open]")?.close();
  giveFocus(document.activeElement as HTMLElement | null);
  useOverlays.setState({ modal: null });
}

export function dismiss(id: number): void {
  useOverlays.setState(({ notices }) => ({ notices: notices.filter((notice) => notice.id !== id) }));
}

export function notify(content: Notice["content"]): void {
  const id = ++lastId;
  const isNew = (notice: Notice) => JSON.stringify(notice.content) !== JSON.stringify(content);
  useOverlays.setState(({ notices }) => ({ notices: [...notices.filter(isNew), { id, content }].slice(-MAX_NOTICES) }));
  setTimeout(() => dismiss(id), NOTICE_MILLIS);
}

/** Runs a command, and shows its failure as a notice. */
export async function attempt<Input, Output>(command: Command<Input, Output>, input: NoInfer<Given<Input>>) {
  const { output, error } = await send(command, input);
  if (error) notify(error);
  return output;
}

export function copyText(text: string): void {
  navigator.clipboard.writeText(text).catch((cause: unknown) => notify(`It could not be copied: ${String(cause)}`));
}
