import { Flame } from "lucide-react";

import { registerPanel } from "../layout/panels.ts";
import { HotSwapPanel } from "./HotSwapPanel.tsx";

registerPanel({
  id: "timeline",
  title: "Timeline",
  icon: Flame,
  area: "proof",
  order: 1,
  digit: 3,
  Body: HotSwapPanel,
});
