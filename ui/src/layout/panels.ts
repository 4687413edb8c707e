// The panels that there are, and bringing one into view.

import { EditorView } from "@codemirror/view";
import type { DockviewApi } from "dockview-react";
import type { LucideIcon } from "lucide-react";
import { type ComponentType, createContext, useContext } from "react";

import { registerAction } from "./actions.ts";

/** Where a panel starts out. In a small window `proof` shares the tabs of `editor`, and `records` those of `debug`. */
export type Area = "side" | "editor" | "proof" | "debug" | "records";

export interface Panel {
  id: string;
  title: string;
  icon: LucideIcon;
  area: Area;
  /** Its place among the tabs of its area. */
  order: number;
  /** The digit that goes to it, with Alt. */
  digit?: number;
  Body: ComponentType;
  /** Drawn in the tab after the title: a count, or a dot. */
  Badge?: ComponentType;
}

const panels = new Map<string, Panel>();
let dock: DockviewApi | null = null;

export function registerPanel(panel: Panel): void {
  panels.set(panel.id, panel);
  const keys = panel.digit === undefined ? [] : [`Alt+${panel.digit}`];
  registerAction({ title: `Show ${panel.title}`, keys, run: () => focusPanel(panel.id) });
}

export function allPanels(): Panel[] {
  return [...panels.values()].sort((left, right) => left.order - right.order);
}

export function findPanel(id: string): Panel | undefined {
  return panels.get(id);
}

export function setDock(api: DockviewApi | null): void {
  dock = api;
}

export function currentDock(): DockviewApi | null {
  return dock;
}

/** Brings a panel's tab to the front, and leaves the focus where it is. */
export function showPanel(id: string): void {
  const panel = dock?.getPanel(id);
  if (!dock || !panel) return;
  if (dock.hasMaximizedGroup() && !panel.group.api.isMaximized()) dock.exitMaximizedGroup();
  if (panel.group.activePanel !== panel) panel.group.model.openPanel(panel, { skipSetGroupActive: true });
}

/** Shows a panel, and focuses what it marks with `data-autofocus`, or else its list, editor or first control. */
export function focusPanel(id: string): void {
  showPanel(id);
  dock?.getPanel(id)?.api.setActive();
  const body = document.querySelector(`[data-panel="${id}"]`);
  const wanted = ["[data-autofocus]", '[role="listbox"], [role="tree"]', ".cm-content", ":enabled", ".pane"];
  const target = wanted.map((selector) => body?.querySelector<HTMLElement>(selector)).find(Boolean);
  giveFocus(target?.querySelector<HTMLElement>(".cm-content") ?? target);
}

/** An editor that has been out of the document would get its caret at the start, so that is put back. */
export function giveFocus(element: HTMLElement | null | undefined): void {
  element?.focus({ preventScroll: true });
  const editor = element?.matches(".cm-content") && EditorView.findFromDOM(element);
  if (!editor) return;
  const { main } = editor.state.selection;
  const [anchor, head] = [editor.domAtPos(main.anchor), editor.domAtPos(main.head)];
  getSelection()?.setBaseAndExtent(anchor.node, anchor.offset, head.node, head.offset);
}

export const PanelVisible = createContext(true);

/** Whether the panel around this component is in front. A hidden one stays mounted, but out of the document. */
export function usePanelVisible(): boolean {
  return useContext(PanelVisible);
}
