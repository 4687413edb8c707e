// Setting breakpoints from the editor, and keeping its marks current.

import type { KeptBreakpoint } from "../backend/bindings.ts";
import { openMenu } from "../controls/Menu.tsx";
import { editBreakpoint } from "../debug/BreakpointForm.tsx";
import { breakpointMenu, removeBreakpoint } from "../debug/breakpointMenu.tsx";
import { listBreakpoints, type Listed, newBreakpoint } from "../debug/breakpoints.ts";
import { useLooking } from "../debug/focus.ts";
import { askForProbe } from "../debug/probes.tsx";
import { currentDesk, keepOrNotify, useWorkbench } from "../debug/workbench.ts";
import { useSelection } from "../session/selection.ts";
import { useSession } from "../session/store.ts";
import { caretClass, editor, findSource, save, useDocuments } from "./documents.ts";
import { topLevel } from "./files.ts";
import { breakpointsByLine, type Marks, setMarks } from "./marks.ts";

function at(line: number): Listed[] {
  return breakpointsByLine(editor.state).get(line) ?? [];
}

/** The file is saved first, since the debugger counts lines in what is on disk. */
async function newAt(line: number): Promise<KeptBreakpoint | null> {
  const source = findSource();
  const className = source?.classes[0];
  if (!source || className === undefined || !(await save(source.origin))) return null;
  const place = { line, lambda: null };
  return newBreakpoint(
    source.file ? { kind: "line", file: source.origin, ...place } : { kind: "classLine", className, ...place },
  );
}

/** Another client's breakpoint is not removed by a click: the person gets one of their own beside it. */
export async function toggleBreakpoint(line: number): Promise<void> {
  const own = at(line).find(({ owner }) => owner.startsWith("you"));
  if (own) return removeBreakpoint(own);
  const breakpoint = await newAt(line);
  if (breakpoint) await keepOrNotify({ put: [breakpoint] });
}

export async function editBreakpointAt(line: number): Promise<void> {
  const breakpoint = at(line).find(({ kept }) => kept)?.kept ?? (await newAt(line));
  if (breakpoint) editBreakpoint(breakpoint);
}

function onGutter(line: number, event: MouseEvent): void {
  if (event.type === "click") return void (event.shiftKey ? editBreakpointAt(line) : toggleBreakpoint(line));
  const [first] = at(line);
  const probes = currentDesk()?.attached ? (["breakpoint", "logpoint"] as const) : [];
  const additions = [
    { title: "Add a breakpoint", keys: ["Mod+F8"], run: () => toggleBreakpoint(line) },
    { title: "Add one with a condition or log…", keys: ["Mod+Shift+F8"], run: () => editBreakpointAt(line) },
    ...probes.map((kind) => ({ title: `Add a fast ${kind}…`, run: () => askForProbe(kind, caretClass(), line) })),
  ];
  // The keys of a breakpoint's menu are those of the list.
  const own = first && breakpointMenu(first).map((item) => item && { ...item, keys: [] });
  if (caretClass()) openMenu(event, own ?? additions);
}

function marksOfActive(): Omit<Marks, "onGutter"> | null {
  const source = findSource();
  if (!source) return null;
  const isHere = ({ place, inCode }: Listed) =>
    inCode && ("file" in place ? place.file === source.origin : source.classes.includes(topLevel(place.className)));
  const { focus } = useLooking.getState();
  const line = focus?.source?.origin === source.origin ? focus.source.currentLine : null;
  const frame =
    focus && line ? { line, isTop: focus.frameIndex === 0, variables: focus.locals?.variables ?? [] } : null;
  return { breakpoints: listBreakpoints(useWorkbench.getState(), currentDesk()).filter(isHere), frame };
}

export function keepMarksCurrent(): void {
  let drawn = "";
  const draw = () => {
    const marks = marksOfActive();
    const now = JSON.stringify([useDocuments.getState().active, marks]);
    if (now === drawn) return;
    drawn = now;
    if (marks) editor.dispatch({ effects: setMarks.of({ ...marks, onGutter }) });
  };
  useWorkbench.subscribe(draw);
  useLooking.subscribe(draw);
  useSelection.subscribe(draw);
  useSession.subscribe((now, before) => now.connections !== before.connections && draw());
  useDocuments.subscribe((now, before) => now.active !== before.active && draw());
}
