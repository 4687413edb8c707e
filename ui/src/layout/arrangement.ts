// Where the panels stand: the default, and what the person made of it.

import type { AddPanelPositionOptions, DockviewApi, SerializedDockview } from "dockview-react";

import { allPanels, type Area, focusPanel } from "./panels.ts";

/** From this width on, there is room for the proof beside the source, and for the records beside the debugger. */
const WIDE = 1600;
const SETTLE_MILLIS = 150;

/** A small window and a large one each have a layout of their own. */
const storedName = () => `layout.v1 ${innerWidth >= WIDE ? "wide" : "narrow"}`;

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
function arrangeAsRemembered(dock: DockviewApi): void {
  try {
    const stored = JSON.parse(localStorage.getItem(storedName()) ?? "") as SerializedDockview;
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

/** Lays the panels out, and remembers each change. Returns what ends that. */
export function keepArranged(dock: DockviewApi): () => void {
  let name = storedName();
  arrangeAsRemembered(dock);
  const changes = dock.onDidLayoutChange(() => {
    if (name === storedName()) localStorage.setItem(name, JSON.stringify(dock.toJSON()));
  });

  let timer: ReturnType<typeof setTimeout> | undefined;
  const rearrange = () => {
    if (name === storedName()) return;
    const inUse = document.activeElement?.closest<HTMLElement>("[data-panel]")?.dataset.panel;
    name = storedName();
    arrangeAsRemembered(dock);
    if (inUse) setTimeout(() => focusPanel(inUse));
  };
  const onResize = () => {
    clearTimeout(timer);
    timer = setTimeout(rearrange, SETTLE_MILLIS);
  };
  addEventListener("resize", onResize);
  return () => {
    changes.dispose();
    clearTimeout(timer);
    removeEventListener("resize", onResize);
  };
}
