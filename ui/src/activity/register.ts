import { Bot } from "lucide-react";

import { registerAction } from "../layout/actions.ts";
import { registerPanel } from "../layout/panels.ts";
import { useSession } from "../session/store.ts";
import { ActivityPanel, Working } from "./ActivityPanel.tsx";
import { setPaused } from "./pause.ts";

registerPanel({
  id: "agent",
  title: "Agent",
  icon: Bot,
  area: "records",
  order: 3,
  digit: 9,
  Body: ActivityPanel,
  Badge: Working,
});

const isPaused = () => useSession.getState().control.paused;

registerAction({
  title: "Pause the agent and take over",
  keys: ["Mod+Shift+H"],
  enabled: () => !isPaused(),
  run: () => setPaused(true),
});
registerAction({
  title: "Hand back to the agent",
  keys: ["Mod+Shift+H"],
  enabled: isPaused,
  run: () => setPaused(false),
});
