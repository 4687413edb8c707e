import { Plug } from "lucide-react";

import { registerActions } from "../layout/actions.ts";
import { registerPanel } from "../layout/panels.ts";
import { BY_ADDRESS, OF_CONNECTION } from "./actions.ts";
import { ConnectionsPanel } from "./ConnectionsPanel.tsx";
import { APPLY_AGAIN, followRemotes } from "./remotes.ts";

registerPanel({
  id: "connections",
  title: "Connections",
  icon: Plug,
  area: "side",
  order: 1,
  digit: 4,
  Body: ConnectionsPanel,
});
registerActions({ ...BY_ADDRESS, ...OF_CONNECTION, applyAgain: APPLY_AGAIN });
followRemotes();
