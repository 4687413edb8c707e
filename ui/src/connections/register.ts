import { Plug } from "lucide-react";

import { registerPanel } from "../layout/panels.ts";
import { ConnectionsPanel } from "./ConnectionsPanel.tsx";

registerPanel({
  id: "connections",
  title: "Connections",
  icon: Plug,
  area: "side",
  order: 1,
  digit: 4,
  Body: ConnectionsPanel,
});
