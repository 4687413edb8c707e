// The open sources: reading, saving, and following changes that are made elsewhere.

import type { EditorState, TransactionSpec } from "@codemirror/state";
import { EditorView } from "@codemirror/view";
import { create } from "zustand";

import { commands, type FileFacts, type SourceDocument, type ToolError } from "../backend/bindings.ts";
import { send } from "../backend/useCommand.ts";
import { notify } from "../controls/overlay.ts";
import { here } from "../debug/workbench.ts";
import { focusPanel } from "../layout/panels.ts";
import { fileName } from "../text/format.ts";
import { baseline, changesBetween, editedLine, isEdited, setBaseline, textOf } from "./baseline.ts";
import type { SourcePlace } from "./open.ts";
import { newEditorState } from "./setup.ts";

const MAX_TABS = 12;

export interface OpenSource {
  origin: string;
  /** Null for a library's source, which cannot be edited. */
  file: FileFacts | null;
  /** The qualified names of its top-level classes, as far as they are known. */
  classes: string[];
  state: EditorState;
  /** What the file holds now, where that changed under unsaved edits. */
  theirs: SourceDocument | null;
  /** Why the file can no longer be read. */
  lost: string | null;
}

interface Documents {
  sources: OpenSource[];
  active: string | null;
  /** Why the place that was asked for last is not shown. */
  missing: ToolError | null;
}

export const useDocuments = create<Documents>(() => ({ sources: [], active: null, missing: null }));

export function findSource(origin = useDocuments.getState().active): OpenSource | undefined {
  return useDocuments.getState().sources.find((source) => source.origin === origin);
}

function patch(origin: string | null, change: Partial<OpenSource>): void {
  useDocuments.setState(({ sources }) => ({
    sources: sources.map((it) => (it.origin === origin ? { ...it, ...change } : it)),
  }));
}

/** One view shows the active source, and the others are states alone. */
export const editor = new EditorView({
  dispatchTransactions(transactions, view) {
    view.update(transactions);
    patch(useDocuments.getState().active, { state: view.state });
  },
});
const scrolls = new Map<string, ReturnType<EditorView["scrollSnapshot"]>>();

export function dispatchTo(origin: string, spec: TransactionSpec): void {
  if (origin === useDocuments.getState().active) editor.dispatch(spec);
  else patch(origin, { state: findSource(origin)?.state.update(spec).state });
}

export function activate(origin: string | null): void {
  const { active } = useDocuments.getState();
  const source = findSource(origin);
  if (active === origin) return useDocuments.setState({ missing: null });
  if (active !== null) scrolls.set(active, editor.scrollSnapshot());
  if (source) editor.setState(source.state);
  useDocuments.setState({ active: origin, missing: null });
  if (source) editor.dispatch({ effects: scrolls.get(source.origin) ?? EditorView.scrollIntoView(0) });
}

function classesOf({ origin, text, classes }: SourceDocument): string[] {
  if (classes.length > 0 || !origin.endsWith(".java")) return classes;
  const prefix = /^\s*package\s+([^\s;]+)/m.exec(text)?.[1]?.concat(".") ?? "";
  const declared = [...text.matchAll(/^(?:\w+ )*(?:class|interface|enum|record) ([\p{L}\d_$]+)/gmu)].map(
    ([, name]) => name,
  );
  return [...new Set([fileName(origin).slice(0, -".java".length), ...declared])].map((name) => prefix + name);
}

export function adopt(read: SourceDocument): void {
  if (findSource(read.origin)) return takeFromDisk(read);
  const { origin, file } = read;
  const source = { origin, file, classes: classesOf(read), state: newEditorState(read), theirs: null, lost: null };
  const { sources, active } = useDocuments.getState();
  const spare = sources.length >= MAX_TABS && sources.find((it) => it.origin !== active && !isEdited(it.state));
  useDocuments.setState({ sources: [...sources.filter((it) => it !== spare), source] });
}

let lastPlace: SourcePlace | null = null;

export async function show(place: SourcePlace): Promise<void> {
  lastPlace = place;
  let origin = "file" in place && findSource(place.file) ? place.file : null;
  if (origin === null) {
    const what = "file" in place ? { file: place.file } : { className: place.className };
    const { output, error } = await send(commands.readSource, { ...here(), ...what });
    if (place !== lastPlace) return;
    if (!output) return useDocuments.setState({ missing: error });
    adopt(output);
    origin = output.origin;
  }
  activate(origin);
  const line = place.line ? editedLine(editor.state, place.line) : null;
  // A person who is typing keeps their caret.
  const keepsCaret = place.passive && editor.hasFocus && isEdited(editor.state);
  if (line) {
    const column = place.column ? place.column - 1 : line.length - line.text.trimStart().length;
    const anchor = Math.min(line.from + column, line.to);
    const box = editor.scrollDOM.getBoundingClientRect();
    const top = editor.coordsAtPos(anchor)?.top ?? -1;
    const y = top > box.top && top < box.bottom ? "nearest" : "center";
    const effects = EditorView.scrollIntoView(line.from, { y, yMargin: Math.min(56, box.height / 3) });
    editor.dispatch({ effects, ...(!keepsCaret && { selection: { anchor } }) });
  }
  // The editor is in the document only once React has drawn it.
  if (!place.passive) setTimeout(() => focusPanel("source"));
}

export function close(origin: string): void {
  const { sources, active } = useDocuments.getState();
  const index = sources.findIndex((source) => source.origin === origin);
  if (active === origin) activate((sources[index + 1] ?? sources[index - 1])?.origin ?? null);
  scrolls.delete(origin);
  useDocuments.setState((now) => ({ sources: now.sources.filter((source) => source.origin !== origin) }));
}

/** Puts the file's text in the editor, as an edit that can be undone. */
export function takeTheirs(read: SourceDocument): void {
  const source = findSource(read.origin);
  if (!source) return;
  const text = textOf(read.text);
  dispatchTo(read.origin, { changes: changesBetween(source.state.doc, text), effects: setBaseline.of(text) });
  patch(read.origin, { file: read.file, classes: classesOf(read), theirs: null, lost: null });
}

/** Leaves the editor's text as it is, and lets the next save replace `read`. */
export function rebase(read: SourceDocument): void {
  dispatchTo(read.origin, { effects: setBaseline.of(textOf(read.text)) });
  patch(read.origin, { file: read.file, theirs: null, lost: null });
}

export function takeFromDisk(read: SourceDocument): void {
  const source = findSource(read.origin);
  if (!source?.file || !read.file) return;
  const { state } = source;
  const isKnown = read.file.version === source.file.version || textOf(read.text).eq(state.field(baseline).saved);
  if (isKnown) patch(read.origin, { file: read.file, theirs: null, lost: null });
  else if (!isEdited(state) || textOf(read.text).eq(state.doc)) takeTheirs(read);
  else patch(read.origin, { theirs: read, lost: null });
}

/** Reads and saves take turns, so that none acts on what an earlier one is about to outdate. */
let turns: Promise<unknown> = Promise.resolve();

function inTurn<T>(work: () => Promise<T>): Promise<T> {
  const done = turns.then(work);
  turns = done.catch(() => {});
  return done;
}

export function reread(origin: string): Promise<void> {
  return inTurn(async () => {
    if (!findSource(origin)?.file) return;
    const { output, error } = await send(commands.readSource, { file: origin });
    if (output) takeFromDisk(output);
    else if (error?.code === "INVALID_ARGUMENT") patch(origin, { lost: error.message });
  });
}

/** Whether the file now holds what the editor did. */
export function save(origin: string): Promise<boolean> {
  return inTurn(async () => {
    const source = findSource(origin);
    if (!source?.file || !isEdited(source.state)) return true;
    const input = { file: origin, text: source.state.doc.toString(), version: source.file.version };
    const { output, error } = await send(commands.saveFile, input);
    if (output) rebase(output);
    if (error) notify(error);
    if (error?.details.conflict) void reread(origin);
    return output !== null;
  });
}

export async function saveAll(): Promise<boolean> {
  const saved = await Promise.all(useDocuments.getState().sources.map(({ origin }) => save(origin)));
  return saved.every(Boolean);
}

export function caretPlace() {
  const source = findSource();
  const className = source?.classes[0];
  if (!source || className === undefined) return null;
  const line = source.state.doc.lineAt(source.state.selection.main.head).number;
  return source.file ? { file: source.origin, line } : { className, line };
}

export function caretClass(): string {
  return findSource()?.classes[0] ?? "";
}

export function selectedText(): string {
  const state = findSource()?.state;
  return state?.sliceDoc(state.selection.main.from, state.selection.main.to).trim() ?? "";
}
