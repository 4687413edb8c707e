// Every thread with what it waits for, and the deadlocks among them.

import { CircleDot, CirclePause, CirclePlay, Clock, Lock, RefreshCw } from "lucide-react";
import { useEffect, useState } from "react";

import { commands, type Thread } from "../backend/bindings.ts";
import { useCommand } from "../backend/useCommand.ts";
import { Check } from "../controls/fields.tsx";
import { IconButton } from "../controls/IconButton.tsx";
import type { MenuItems } from "../controls/Menu.tsx";
import { attempt } from "../controls/overlay.ts";
import { Pane } from "../controls/Pane.tsx";
import { Rows } from "../controls/Rows.tsx";
import { Badge, Problem } from "../controls/status.tsx";
import { focusPanel, usePanelVisible } from "../layout/panels.ts";
import { useCurrentConnection } from "../session/selection.ts";
import { count, simpleName, words } from "../text/format.ts";
import { lookAtThread } from "./focus.ts";
import { NothingStopped } from "./Frames.tsx";
import { Value } from "./ValueTree.tsx";
import { useDesk } from "./workbench.ts";

export function ThreadsPanel() {
  const connection = useCurrentConnection();
  const desk = useDesk();
  if (!desk?.attached || desk.connectionId === null) {
    return (
      <Pane title="Threads">
        <NothingStopped connection={connection} desk={desk} />
      </Pane>
    );
  }
  const holds = JSON.stringify([desk.stops.map(({ stopId }) => stopId), desk.heldThreads]);
  const stopped = desk.stops.map(({ threadId }) => threadId);
  return <Threads key={desk.connectionId} connectionId={desk.connectionId} holds={holds} stopped={stopped} />;
}

function Threads({ connectionId, holds, stopped }: { connectionId: string; holds: string; stopped: number[] }) {
  const [filter, setFilter] = useState("");
  const [includeSystemThreads, setSystem] = useState(false);
  const [includeVirtualThreads, setVirtual] = useState(false);
  const [refreshes, setRefreshes] = useState(0);
  const { run: list, output: listed, error } = useCommand(commands.jdwpGetThreads);
  const { run: dump, output: locks } = useCommand(commands.jdwpDumpLocks);
  const visible = usePanelVisible();

  // Looking pauses the JVM for a moment, so it is not done on a timer.
  useEffect(() => {
    if (!visible) return;
    void list({ connectionId, includeSystemThreads, includeVirtualThreads, filter, verbose: true });
  }, [list, connectionId, includeSystemThreads, includeVirtualThreads, filter, holds, refreshes, visible]);
  useEffect(() => {
    if (visible) void dump({ connectionId, includeSystemThreads });
  }, [dump, connectionId, includeSystemThreads, holds, refreshes, visible]);

  const deadlocked = new Set(locks?.deadlocks.flat());
  const isDeadlocked = (thread: Thread) => deadlocked.has(thread.name) && thread.blocked !== null;
  const urgency = (thread: Thread) => Number(isDeadlocked(thread)) * 2 + Number(thread.blocked !== null);
  const rows = (listed?.threads ?? []).map((thread) => ({ ...thread, key: String(thread.threadId) }));
  rows.sort((left, right) => urgency(right) - urgency(left));

  const show = ({ threadId }: Thread) => {
    lookAtThread(connectionId, threadId);
    focusPanel("debug");
  };
  const menu = (thread: Thread): MenuItems => [
    { title: "Show its frames", keys: ["Enter"], run: () => show(thread) },
    {
      title: thread.suspended ? "Resume this thread" : "Suspend this thread",
      keys: ["Space"],
      run: () =>
        attempt(thread.suspended ? commands.jdwpResumeThread : commands.jdwpSuspendThread, {
          connectionId,
          threadId: thread.threadId,
        }).then(() => setRefreshes((now) => now + 1)),
    },
  ];

  const tools = (
    <>
      <input
        aria-label="Filter threads"
        placeholder="Filter"
        value={filter}
        onChange={(it) => setFilter(it.target.value)}
      />
      <Check label="System" name="system" onChange={(event) => setSystem(event.target.checked)} />
      <Check label="Virtual" name="virtual" onChange={(event) => setVirtual(event.target.checked)} />
      <span className="fill" />
      <span className="muted clipped">
        {count(rows.length, "thread")}
        {listed?.omitted ? `, and ${listed.omitted} not shown` : ""}
        {locks?.deadlocks.length === 0 && " · no deadlock"}
      </span>
      <IconButton icon={RefreshCw} label="Refresh: Threads" onClick={() => setRefreshes(refreshes + 1)} />
    </>
  );
  return (
    <Pane title="Threads" tools={tools}>
      {error && <Problem error={error} />}
      {locks?.deadlocks.map((cycle, index) => (
        <p key={index} className="banner line" data-tone="bad" role="alert">
          <strong className="toned">Deadlock</strong> {[...cycle, cycle[0]].join(" → ")}
        </p>
      ))}
      <Rows label="All threads" rows={rows} onOpen={show} menu={menu}>
        {(thread) => {
          const { at, blocked, state } = thread;
          const isStopped = stopped.includes(thread.threadId);
          const moving = state === "RUNNING" ? CirclePlay : Clock;
          const Icon = isStopped ? CircleDot : blocked ? Lock : thread.suspended ? CirclePause : moving;
          return (
            <>
              <Icon
                className="toned"
                data-tone={isDeadlocked(thread) ? "bad" : isStopped || blocked ? "warn" : "plain"}
              />
              <span className="thread-name clipped" title={thread.name}>
                {thread.name}
              </span>
              <span className="thread-state muted">
                {isStopped ? "Stopped" : thread.suspended ? "Suspended" : words(state)}
              </span>
              {thread.isVirtual && <Badge>virtual</Badge>}
              {isDeadlocked(thread) && <Badge tone="bad">deadlocked</Badge>}
              <span className="clipped fill">
                {blocked && (
                  <>
                    waits for <Value value={blocked.lock} />
                    {blocked.ownerName && `, held by ${blocked.ownerName}`}
                    {" · "}
                  </>
                )}
                <span className="muted">
                  {at && `${simpleName(at.className)}.${at.methodName}${at.line ? `:${at.line}` : ""}`}
                </span>
              </span>
            </>
          );
        }}
      </Rows>
    </Pane>
  );
}
