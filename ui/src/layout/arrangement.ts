// Where the panels stand: the default, and what the person made of it.

import { type DockviewApi, Orientation, type SerializedDockview } from "dockview-react";

import { allPanels, type Area, giveFocus, showPanel } from "./panels.ts";

/** From this width on, there is room for the proof beside the source, and for the records beside the debugger. */
const WIDE = 1600;
const SETTLE_MILLIS = 150;

/** A small window and a large one each have a layout of their own. */
const storedName = () => `layout.v1 ${innerWidth >= WIDE ? "wide" : "narrow"}`;

function defaultLayout(): SerializedDockview {
  const [width, height] = [innerWidth, innerHeight];
  const tabs = (size: number, ...areas: Area[]) => {
    const views = areas.flatMap((area) => allPanels().flatMap((panel) => (panel.area === area ? panel.id : [])));
    return { type: "leaf" as const, size, data: { id: areas.join("-"), views, activeView: views[0] } };
  };
  const wide = width >= WIDE;
  const [side, right, low] = [wide ? 270 : 250, Math.round(width * 0.45), Math.round(height * 0.37)];
  const upper = wide
    ? [tabs(side, "side"), tabs(width - side - right, "editor"), tabs(right, "proof")]
    : [tabs(side, "side"), tabs(width - side, "editor", "proof")];
  const lower = wide ? [tabs(width - right, "debug"), tabs(right, "records")] : [tabs(width, "debug", "records")];
  const rows = [
    { type: "branch" as const, size: height - low, data: upper },
    { type: "branch" as const, size: low, data: lower },
  ];
  return {
    grid: { width, height, orientation: Orientation.VERTICAL, root: { type: "branch", size: width, data: rows } },
    panels: Object.fromEntries(allPanels().map(({ id, title }) => [id, { id, title, contentComponent: "panel" }])),
  };
}

/** The panels keep their state, and those that were in use stay in front. */
function arrange(dock: DockviewApi, layout: SerializedDockview): void {
  const inFront = new Set(dock.groups.map((group) => group.activePanel?.id));
  const focused = document.activeElement as HTMLElement | null;
  const inUse = focused?.closest<HTMLElement>("[data-panel]")?.dataset.panel;
  dock.fromJSON(layout, { reuseExistingPanels: true });
  for (const { activePanel, panels } of dock.groups) {
    const shown = [activePanel, ...panels].find((panel) => panel && inFront.has(panel.id));
    if (shown) showPanel(shown.id);
  }
  if (inUse === undefined) return;
  showPanel(inUse);
  giveFocus(focused);
}

export function arrangeByDefault(dock: DockviewApi): void {
  arrange(dock, defaultLayout());
}

/** A stored layout is used only if it has exactly the panels that there are now. */
function arrangeAsRemembered(dock: DockviewApi): void {
  try {
    const stored = JSON.parse(localStorage.getItem(storedName()) ?? "") as SerializedDockview;
    const known = allPanels();
    if (Object.keys(stored.panels).length === known.length && known.every(({ id }) => id in stored.panels)) {
      return arrange(dock, stored);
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
    name = storedName();
    arrangeAsRemembered(dock);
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
