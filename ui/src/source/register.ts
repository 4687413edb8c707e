import { FileCode, FolderTree } from "lucide-react";

import { useLooking } from "../debug/focus.ts";
import { useWorkbench } from "../debug/workbench.ts";
import { registerActions } from "../layout/actions.ts";
import { openPalette } from "../layout/Palette.tsx";
import { registerPanel, showPanel } from "../layout/panels.ts";
import { registerScope } from "../layout/scopes.ts";
import { onUpdate, useSession } from "../session/store.ts";
import { activate, caretPlace, findSource, reread, saveAll, show, useDocuments } from "./documents.ts";
import { keepDrafts } from "./drafts.ts";
import { refreshFiles } from "./files.ts";
import { FilesPanel } from "./FilesPanel.tsx";
import { editBreakpointAt, keepMarksCurrent, toggleBreakpoint } from "./gutter.ts";
import { useWantedPlace } from "./open.ts";
import { SCOPES } from "./scopes.ts";
import { askToClose, SourcePanel } from "./SourcePanel.tsx";

registerPanel({ id: "files", title: "Files", icon: FolderTree, area: "side", order: 2, digit: 1, Body: FilesPanel });
registerPanel({ id: "source", title: "Source", icon: FileCode, area: "editor", order: 1, digit: 2, Body: SourcePanel });
SCOPES.forEach(registerScope);

function showNeighbour(step: number): void {
  const { sources, active } = useDocuments.getState();
  const index = sources.findIndex(({ origin }) => origin === active);
  activate(sources.at((index + step) % sources.length)?.origin ?? null);
  showPanel("source");
}

const isOpen = () => findSource() !== undefined;
const inClass = () => caretPlace() !== null;

registerActions({
  file: { title: "Go to a file", keys: ["Mod+Shift+N", "Mod+E"], run: () => openPalette("Files") },
  class: { title: "Go to a class", keys: ["Mod+N"], run: () => openPalette("Classes") },
  url: { title: "Go to a URL", keys: ["Mod+\\"], run: () => openPalette("URLs") },
  save: { title: "Save all files", keys: ["Mod+S"], enabled: isOpen, run: saveAll },
  close: { title: "Close this file", keys: ["Mod+F4"], enabled: isOpen, run: () => askToClose(findSource()!.origin) },
  next: { title: "Show the next file", keys: ["Mod+PageDown"], enabled: isOpen, run: () => showNeighbour(1) },
  previous: { title: "Show the previous file", keys: ["Mod+PageUp"], enabled: isOpen, run: () => showNeighbour(-1) },
  toggle: {
    title: "Toggle a breakpoint on this line",
    keys: ["Mod+F8"],
    enabled: inClass,
    run: () => toggleBreakpoint(caretPlace()!.line),
  },
  edit: {
    title: "Edit this line's breakpoint…",
    keys: ["Mod+Shift+F8"],
    enabled: inClass,
    run: () => editBreakpointAt(caretPlace()!.line),
  },
});

useWantedPlace.subscribe(({ place }) => place && void show(place));
keepMarksCurrent();
// That a frame has no source is no news once the program has moved on.
useLooking.subscribe(({ focus }, before) => !focus && before.focus && useDocuments.setState({ missing: null }));

useWorkbench.subscribe(({ stamps }, before) => {
  if (stamps === before.stamps) return;
  const known = new Map(before.stamps.map(({ file, stamp }) => [file, stamp]));
  for (const { file, stamp } of stamps) if (known.get(file) !== stamp) void reread(file);
});

let isRestored = false;
onUpdate(({ kind, data }) => {
  if (kind !== "snapshot") return;
  void refreshFiles();
  // A new backend does not know which files to follow.
  for (const { origin } of useDocuments.getState().sources) void reread(origin);
  if (!isRestored) void keepDrafts(data.project.path);
  isRestored = true;
});
// An agent may have added files while the window had the focus.
useSession.subscribe(
  (now, before) =>
    now.timeline[0]?.operation.operationId !== before.timeline[0]?.operation.operationId && void refreshFiles(),
);
addEventListener("focus", () => isRestored && void refreshFiles());
