import { Flame } from "lucide-react";

import { PROVE, RELOAD, RELOAD_BUILT, revert, watch } from "../call/sending.ts";
import { registerAction } from "../layout/actions.ts";
import { registerPanel } from "../layout/panels.ts";
import { useSession } from "../session/store.ts";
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
registerAction(PROVE);
registerAction(RELOAD);
registerAction(RELOAD_BUILT);
registerAction({ title: "Revert the latest swap", run: () => revert(null) });
registerAction({
  title: "Stop watching for saves",
  enabled: () => useSession.getState().replaying.savedCall !== null,
  run: () => watch(null),
});
