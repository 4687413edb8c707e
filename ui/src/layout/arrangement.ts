// Where the panels stand: the default, and what the person made of it.

import type { AddPanelPositionOptions, DockviewApi, SerializedDockview } from "dockview-react";

import { allPanels, type Area } from "./panels.ts";

const STORED = "layout.v1";
/** From this width on, there is room for the proof beside the source, and for the records beside the debugger. */
const WIDE = 1600;

export function arrangeByDefault(dock: DockviewApi): void {
  const [width, height] = [innerWidth, innerHeight];
  const wide = width >= WIDE;
  const firsts = new Map<Area, string>();
  const beside = (area: Area, direction: "left" | "right" | "within"): AddPanelPositionOptions | undefined => {
    const referencePanel = firsts.get(area);
    return referencePanel === undefined ? undefined : { referencePanel, direction };
  };
  const fill = (area: Area, start: AddPanelPositionOptions | undefined) => {
    for (const { id, title } of allPanels().filter((panel) => panel.area === area)) {
      const position = beside(area, "within") ?? start;
      const inactive = position?.direction === "within";
      dock.addPanel({ id, title, component: "panel", inactive, ...(position && { position }) });
      if (!firsts.has(area)) firsts.set(area, id);
    }
  };
  const resize = (area: Area, size: { width?: number; height?: number }) =>
    dock.getPanel(firsts.get(area) ?? "")?.group.api.setSize(size);

  dock.clear();
  fill("editor", undefined);
  fill("proof", beside("editor", wide ? "right" : "within"));
  fill("side", beside("editor", "left"));
  fill("debug", { direction: "below" });
  fill("records", beside("debug", wide ? "right" : "within") ?? { direction: "below" });
  resize("debug", { height: Math.round(height * 0.33) });
  resize("side", { width: wide ? 280 : 250 });
  if (wide) resize("proof", { width: Math.round(width * 0.44) });
}

/** A stored layout is used only if it has exactly the panels that there are now. */
export function arrangeAsRemembered(dock: DockviewApi): void {
  try {
    const stored = JSON.parse(localStorage.getItem(STORED) ?? "") as SerializedDockview;
    const known = allPanels();
    if (Object.keys(stored.panels).length === known.length && known.every(({ id }) => id in stored.panels)) {
      dock.fromJSON(stored);
      return;
    }
  } catch {
    // There is none, or it cannot be read.
  }
  arrangeByDefault(dock);
}

export function remember(dock: DockviewApi): void {
  localStorage.setItem(STORED, JSON.stringify(dock.toJSON()));
}
