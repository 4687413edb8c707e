import { Bug, CircleDot, History, ListTree, SquareTerminal } from "lucide-react";

import { registerActions } from "../layout/actions.ts";
import { registerPanel } from "../layout/panels.ts";
import { onUpdate } from "../session/store.ts";
import { BreakpointsPanel } from "./BreakpointsPanel.tsx";
import { forgetObjects } from "./console.ts";
import { ConsolePanel } from "./ConsolePanel.tsx";
import { DebugPanel } from "./DebugPanel.tsx";
import { EventsPanel } from "./EventsPanel.tsx";
import { followStops } from "./focus.ts";
import { MOVES } from "./moving.tsx";
import { ThreadsPanel } from "./ThreadsPanel.tsx";
import { NEW_BREAKPOINTS, TOOLS } from "./tools.tsx";
import { followWorkbench } from "./workbench.ts";

const area = "debug";
registerPanel({ id: "debug", title: "Debug", icon: Bug, area, order: 1, digit: 5, Body: DebugPanel });
registerPanel({ id: "console", title: "Console", icon: SquareTerminal, area, order: 2, Body: ConsolePanel });
registerPanel({
  id: "breakpoints",
  title: "Breakpoints",
  icon: CircleDot,
  area,
  order: 3,
  digit: 0,
  Body: BreakpointsPanel,
});
registerPanel({ id: "threads", title: "Threads", icon: ListTree, area, order: 4, Body: ThreadsPanel });
registerPanel({ id: "events", title: "Events", icon: History, area, order: 5, Body: EventsPanel });

registerActions({ ...MOVES, ...TOOLS, ...NEW_BREAKPOINTS });
followWorkbench();
followStops();
onUpdate(({ kind }) => kind === "offline" && forgetObjects());
