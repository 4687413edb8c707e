// The debugger's history: hits, what logpoints recorded, and results that came late.

import { Eraser } from "lucide-react";
import { useEffect, useState } from "react";

import { commands, type DeskState, type EventType, type HistoryEntry } from "../backend/bindings.ts";
import { send } from "../backend/useCommand.ts";
import { Dialog } from "../controls/Dialog.tsx";
import { IconButton } from "../controls/IconButton.tsx";
import { attempt, copyText, openModal } from "../controls/overlay.ts";
import { Pane } from "../controls/Pane.tsx";
import { Rows } from "../controls/Rows.tsx";
import { Empty, type Tone } from "../controls/status.tsx";
import { usePanelVisible } from "../layout/panels.ts";
import { count, preciseClock, words } from "../text/format.ts";
import { here, useDesk } from "./workbench.ts";

const PAGE = 100;
const MOST = 10_000;
/** A fast logpoint's records stay in the target until they are asked for. */
const DRAIN_MILLIS = 1_000;

function toneOf(type: EventType): Tone {
  if (/ERROR|DEATH|DROPPED|BROKEN/.test(type)) return "bad";
  if (type.includes("LOG")) return "busy";
  return /^(BREAKPOINT|FAST_BREAKPOINT|EXCEPTION|FIELD_(ACCESS|MODIFICATION))$/.test(type) ? "warn" : "plain";
}

function useEvents(desk: DeskState | undefined) {
  const [known, setKnown] = useState<{ events: HistoryEntry[]; earlier: number }>({ events: [], earlier: 0 });
  const visible = usePanelVisible();
  const { connectionId, lastEvent } = desk ?? {};
  const drains = desk?.attached && desk.breakpoints.some(({ kind }) => kind === "fast_logpoint");

  useEffect(() => {
    if (!visible || connectionId === undefined) return;
    let wanted = true;
    const read = async () => {
      const { output } = await send(commands.jdwpGetEvents, { connectionId, count: PAGE });
      if (!wanted || !output) return;
      const first = output.events[0];
      setKnown(({ events }) => {
        // Older ones stay only where they join on to these.
        const joint = events.findIndex(({ number, time }) => number === first?.number && time === first.time);
        const older = events.slice(Math.max(0, joint - Math.min(output.earlier, MOST)), Math.max(0, joint));
        return { events: [...older, ...output.events], earlier: output.earlier - older.length };
      });
    };
    void read();
    const timer = drains ? setInterval(read, DRAIN_MILLIS) : undefined;
    return () => {
      wanted = false;
      clearInterval(timer);
    };
  }, [connectionId, lastEvent, visible, drains]);

  const showEarlier = async () => {
    const before = known.events[0]?.number;
    const page = await attempt(commands.jdwpGetEvents, { connectionId, count: PAGE, before });
    if (!page) return;
    setKnown((now) => (now.events[0]?.number === before ? { ...page, events: [...page.events, ...now.events] } : now));
  };
  return { events: desk ? known.events : [], earlier: desk ? known.earlier : 0, showEarlier };
}

function view({ eventType, summary }: HistoryEntry): void {
  openModal(
    <Dialog title={words(eventType)}>
      <pre className="snippet" tabIndex={0}>
        {summary}
      </pre>
    </Dialog>,
  );
}

export function EventsPanel() {
  const desk = useDesk();
  const { events, earlier, showEarlier } = useEvents(desk);
  const [filter, setFilter] = useState("");
  const [selected, setSelected] = useState<string | null>(null);
  const textOf = (event: HistoryEntry) => `${words(event.eventType)} #${event.breakpointId} ${event.summary}`;
  const rows = events
    .filter((event) => textOf(event).toLowerCase().includes(filter.toLowerCase()))
    .map((event) => ({ ...event, key: String(event.number) }));
  const holdsStill = rows.slice(0, -1).some(({ key }) => key === selected);

  const tools = (
    <>
      <input
        aria-label="Filter events"
        placeholder="Filter"
        value={filter}
        onChange={(it) => setFilter(it.target.value)}
      />
      {earlier > 0 && (
        <button type="button" className="link" onClick={() => void showEarlier()}>
          Show earlier ({earlier.toLocaleString("en")})
        </button>
      )}
      <span className="fill" />
      {holdsStill && (
        <button type="button" className="link" onClick={() => setSelected(null)}>
          Follow the newest
        </button>
      )}
      <span className="muted">{count(rows.length, "event")}</span>
      <IconButton
        icon={Eraser}
        label="Clear the events"
        disabled={!desk}
        onClick={() => attempt(commands.jdwpClearEvents, here())}
      />
    </>
  );
  return (
    <Pane title="Events" tools={tools}>
      {rows.length === 0 ? (
        <Empty title="No events">
          Hits and steps are listed here, with what logpoints record. Give a breakpoint an expression to log, and it
          records without stopping.
        </Empty>
      ) : (
        <Rows
          label="History"
          rows={rows}
          selected={selected}
          follow={holdsStill ? undefined : rows.at(-1)?.number}
          onSelect={({ key }) => setSelected(key === rows.at(-1)?.key ? null : key)}
          onOpen={view}
          menu={(event) => [
            { title: "View in full", keys: ["Enter"], run: () => view(event) },
            { title: "Copy", keys: ["Mod+C"], run: () => copyText(event.summary) },
          ]}
        >
          {({ time, eventType, summary }) => (
            <>
              <span className="mono muted">{preciseClock(time)}</span>
              <span className="event-type toned clipped" data-tone={toneOf(eventType)}>
                {words(eventType)}
              </span>
              <span className="mono clipped fill" title={summary}>
                {summary}
              </span>
            </>
          )}
        </Rows>
      )}
    </Pane>
  );
}
