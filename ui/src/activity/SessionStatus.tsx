import "./activity.css";

import { Bot, Eye, Hand } from "lucide-react";

import { showPanel } from "../layout/panels.ts";
import { useSession } from "../session/store.ts";
import { count } from "../text/format.ts";
import { setPaused } from "./pause.ts";

/** For the title bar: what goes on without the person, and what they have halted. */
export function SessionStatus() {
  const { agents, paused } = useSession((session) => session.control);
  const watched = useSession((session) => session.replaying.savedCall);
  return (
    <>
      {watched !== null && (
        <button type="button" className="session-chip" data-tone="busy" onClick={() => showPanel("timeline")}>
          <Eye />
          <span className="clipped">Watching: {watched}</span>
        </button>
      )}
      {paused && (
        <button type="button" className="session-chip" data-tone="warn" onClick={() => setPaused(false)}>
          <Hand />
          Agent paused · Hand back
        </button>
      )}
      {!paused && agents > 0 && (
        <button type="button" className="session-chip" data-tone="plain" onClick={() => showPanel("agent")}>
          <Bot />
          {count(agents, "agent")}
        </button>
      )}
    </>
  );
}
