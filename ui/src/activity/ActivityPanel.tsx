import "./activity.css";

import { Hand, LoaderCircle, Play } from "lucide-react";
import { useCallback, useState } from "react";

import type { Activity } from "../backend/bindings.ts";
import { Empty } from "../controls/status.tsx";
import { type RecordKind, RecordPanel } from "../records/RecordPanel.tsx";
import { useOnline, useSession } from "../session/store.ts";
import { ActivityDetail, ActivityLine } from "./ActivityLine.tsx";
import { setPaused } from "./pause.ts";

const CALLS: RecordKind<Activity> = {
  title: "Agent",
  noun: "tool call",
  searched: ({ tool, by, error, parameters }) => [tool, by, error, ...parameters.map(([, value]) => value)],
  Line: ActivityLine,
  Detail: ActivityDetail,
};

export function ActivityPanel() {
  const activity = useSession((session) => session.activity);
  const { agents, paused } = useSession((session) => session.control);
  const online = useOnline();
  const [onlyChanges, setOnlyChanges] = useState(false);
  const admits = useCallback(({ changes }: Activity) => changes || !onlyChanges, [onlyChanges]);
  const began = useSession((session) => session.beganAt);
  return (
    <RecordPanel
      key={began}
      kind={CALLS}
      feed={activity}
      admits={admits}
      tools={
        <>
          <label className="line">
            <input type="checkbox" checked={onlyChanges} onChange={() => setOnlyChanges(!onlyChanges)} />
            <span className="clipped">Hide reads</span>
          </label>
          <button
            type="button"
            className={paused ? "primary" : undefined}
            title={paused ? "Let the agent change things again" : "Until you hand back, the agent can only read"}
            disabled={!online}
            onClick={() => setPaused(!paused)}
          >
            {paused ? <Play /> : <Hand />}
            {paused ? "Hand back" : "Pause and take over"}
          </button>
        </>
      }
      nothing={
        <Empty title={agents > 0 ? "No tool calls yet" : "No agent is at work"}>
          {agents > 0 ? "Each" : "Add Hotproof to your coding agent as an MCP server. Each"} call it makes appears here
          as it happens, and so do terminal commands.
        </Empty>
      }
    />
  );
}

/** For the tab. */
export function Working() {
  const working = useSession(({ activity }) => activity.rows.some((row) => row.record.state === "RUNNING"));
  return working ? <LoaderCircle className="spinner" aria-label="at work" /> : null;
}
