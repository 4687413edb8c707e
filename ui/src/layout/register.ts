import { Command } from "lucide-react";

import { best } from "../text/match.ts";
import { allActions, isEnabled, registerActions } from "./actions.ts";
import { arrangeByDefault } from "./arrangement.ts";
import { keyLabel } from "./keys.ts";
import { openPalette } from "./Palette.tsx";
import { currentDock } from "./panels.ts";
import { registerScope } from "./scopes.ts";
import { followTheme, switchTheme } from "./theme.ts";

const DOUBLE_TAP_MILLIS = 350;

function toggleMaximized(): void {
  const dock = currentDock();
  const focused = dock?.groups.find((group) => group.element.contains(document.activeElement)) ?? dock?.activeGroup;
  if (dock?.hasMaximizedGroup()) dock.exitMaximizedGroup();
  else focused?.api.maximize();
}

function resizeFocused(width: number, height: number): void {
  const group = currentDock()?.groups.find(({ element }) => element.contains(document.activeElement));
  group?.api.setSize(width === 0 ? { height: group.height + height } : { width: group.width + width });
}

const hasDock = () => currentDock() !== null;
const resizing = (title: string, arrow: string, width: number, height: number) => ({
  title: `Make this panel ${title}`,
  keys: [`Mod+Alt+Shift+Arrow${arrow}`],
  run: () => resizeFocused(width, height),
});

registerActions({
  search: { title: "Search everywhere", keys: ["Mod+K"], run: () => openPalette() },
  actions: { title: "Find an action", keys: ["Mod+Shift+A"], run: () => openPalette("Actions") },
  theme: { title: "Switch between the light and dark themes", run: switchTheme },
  maximize: {
    title: "Let this panel fill the window",
    keys: ["Mod+Shift+F12"],
    enabled: hasDock,
    run: toggleMaximized,
  },
  layout: {
    title: "Reset the layout",
    keys: ["Shift+F12"],
    enabled: hasDock,
    run: () => arrangeByDefault(currentDock()!),
  },
  wider: resizing("wider", "Right", 40, 0),
  narrower: resizing("narrower", "Left", -40, 0),
  taller: resizing("taller", "Up", 0, 40),
  shorter: resizing("shorter", "Down", 0, -40),
});

registerScope({
  name: "Actions",
  hint: "Anything that Hotproof can do",
  order: 9,
  inAll: () => true,
  find: (query, most) =>
    best(query, allActions(), ({ title }) => title, Infinity)
      .map((action) => ({
        icon: Command,
        title: action.title,
        keys: action.keys?.[0] && keyLabel(action.keys[0]),
        disabled: !isEnabled(action),
        run: action.run,
      }))
      // What was asked for by name stays first though it is disabled, or Enter would run some other action.
      .sort((left, right) => (query === "" ? Number(left.disabled) - Number(right.disabled) : 0))
      .slice(0, most * 2),
});

followTheme();

let shiftTappedAt = -Infinity;
addEventListener("mousedown", () => (shiftTappedAt = -Infinity), { capture: true });
addEventListener(
  "keydown",
  (event) => {
    const isTap = event.key === "Shift" && !event.repeat && !event.ctrlKey && !event.altKey && !event.metaKey;
    const isSecond = isTap && event.timeStamp - shiftTappedAt < DOUBLE_TAP_MILLIS;
    shiftTappedAt = isTap ? event.timeStamp : -Infinity;
    if (isSecond && !document.querySelector("dialog[open]")) openPalette();
  },
  { capture: true },
);

// The web view's own menu offers Back and Reload, which mean nothing here. Over text it has Copy and Paste.
addEventListener("contextmenu", (event) => {
  const inField = event.target instanceof Element && event.target.closest("input, textarea, [contenteditable]");
  if (!inField && getSelection()?.isCollapsed) event.preventDefault();
});
