// The open tabs and their unsaved text, kept in the web view's storage so that closing the window loses neither.

import { commands } from "../backend/bindings.ts";
import { send } from "../backend/useCommand.ts";
import { notify } from "../controls/overlay.ts";
import { changesBetween, isEdited, textOf } from "./baseline.ts";
import { activate, adopt, dispatchTo, findSource, useDocuments } from "./documents.ts";

const STORE_MILLIS = 200;

interface Stored {
  active: string | null;
  tabs: { file: string; version: string; draft: string | null }[];
}

function store(key: string): void {
  const { sources, active } = useDocuments.getState();
  const tabs = sources.flatMap(({ origin, file, state }) =>
    file ? { file: origin, version: file.version, draft: isEdited(state) ? state.doc.toString() : null } : [],
  );
  try {
    localStorage.setItem(key, JSON.stringify({ active, tabs } satisfies Stored));
  } catch {
    notify("These unsaved edits are too large to outlast the window. Save them before you close it.");
  }
}

async function restore({ tabs, active }: Stored): Promise<void> {
  for (const { file, version, draft } of tabs) {
    const { output } = await send(commands.readSource, { file });
    if (findSource(file) || (!output && draft === null)) continue;
    const isSame = output?.file?.version === version;
    if (output && (draft === null || isSame)) adopt(output);
    // What the draft was based on has gone, so it stands against the file as a conflict.
    else
      adopt({
        origin: file,
        text: "",
        classes: [],
        file: { encoding: "", lineEnd: "", writable: true, ...output?.file, version },
      });
    if (draft === null) continue;
    dispatchTo(file, { changes: changesBetween(findSource(file)!.state.doc, textOf(draft)) });
    if (output) adopt(output);
  }
  const { sources, active: shown } = useDocuments.getState();
  if (shown === null) activate((findSource(active) ?? sources[0])?.origin ?? null);
}

export async function keepDrafts(projectPath: string): Promise<void> {
  const key = `sources.v1 ${projectPath}`;
  const stored = localStorage.getItem(key);
  try {
    if (stored !== null) await restore(JSON.parse(stored) as Stored);
  } catch (cause) {
    notify(`The files that were open could not be restored: ${String(cause)}`);
  }
  let timer: ReturnType<typeof setTimeout> | undefined;
  useDocuments.subscribe(() => {
    clearTimeout(timer);
    timer = setTimeout(() => store(key), STORE_MILLIS);
  });
  addEventListener("pagehide", () => store(key));
}
