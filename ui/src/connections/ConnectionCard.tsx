import { Check, CircleHelp, Ellipsis, X } from "lucide-react";

import type { Capabilities, Connection } from "../backend/bindings.ts";
import { IconButton } from "../controls/IconButton.tsx";
import { openMenu } from "../controls/Menu.tsx";
import { Badge } from "../controls/status.tsx";
import { isEnabled } from "../layout/actions.ts";
import { select } from "../session/selection.ts";
import { RUN_ACTIONS } from "../start/actions.tsx";
import { forPeople } from "../text/wording.ts";
import { OF_CONNECTION } from "./actions.ts";

const CAPABILITIES: [Exclude<keyof Capabilities, "reasons">, string][] = [
  ["invokeJavaMethod", "Calls"],
  ["hotSwap", "Swaps"],
  ["proof", "Proof"],
  ["logs", "Logs"],
  ["sql", "SQL"],
  ["debugger", "Debugger"],
];

const MARKS = {
  AVAILABLE: <Check aria-label="available" className="toned" data-tone="good" />,
  UNAVAILABLE: <X aria-label="unavailable" className="toned" data-tone="warn" />,
  UNKNOWN: <CircleHelp aria-label="unknown" />,
};

export function ConnectionCard({ connection, current }: { connection: Connection; current: boolean }) {
  const { applicationName, connectionId, springReady, webPort } = connection;
  const connected = connection.state === "CONNECTED";
  const place = connection.pid ? `pid ${connection.pid}` : `${connection.host}:${connection.port}`;
  const showMenu = (button: Element) => {
    select({ connectionId });
    openMenu(button, [RUN_ACTIONS.restart, RUN_ACTIONS.stop, ...Object.values(OF_CONNECTION)].filter(isEnabled));
  };
  return (
    <label className="connection">
      <span className="line">
        <input
          type="radio"
          name="connection"
          data-tone={connected ? "good" : "plain"}
          checked={current}
          onChange={() => select({ connectionId, invocationId: null })}
        />
        <strong className="clipped fill" title={applicationName}>
          {applicationName}
        </strong>
        {!connected && <span className="muted">Disconnected</span>}
        <IconButton
          icon={Ellipsis}
          label={`More for ${applicationName}`}
          aria-haspopup="menu"
          onClick={(event) => showMenu(event.currentTarget)}
        />
      </span>
      <span className="muted">
        {place}
        {connection.javaVersion > 0 && ` · Java ${connection.javaVersion}`}
      </span>
      {connected && (springReady !== null || webPort !== null) && (
        <span className="traits">
          {springReady !== null && (
            <Badge tone={springReady ? "good" : "warn"}>{springReady ? "Spring ready" : "Spring starting"}</Badge>
          )}
          {webPort !== null && <Badge>web port {webPort}</Badge>}
        </span>
      )}
      {connected && current && <CapabilityList capabilities={connection.capabilities} />}
    </label>
  );
}

function CapabilityList({ capabilities }: { capabilities: Capabilities }) {
  const missing = CAPABILITIES.filter(([key]) => capabilities[key] !== "AVAILABLE");
  const reasons = new Set(missing.flatMap(([key]) => capabilities.reasons[key] ?? []));
  const lacking = (reason: string) => missing.filter(([key]) => capabilities.reasons[key] === reason);
  return (
    <>
      <span className="traits">
        {CAPABILITIES.map(([key, name]) => (
          <span key={key} className="capability">
            {MARKS[capabilities[key]]}
            {name}
          </span>
        ))}
      </span>
      {[...reasons].map((reason) => (
        <span key={reason} className="reason muted">
          {lacking(reason)
            .map(([, name]) => name)
            .join(", ")}
          : {forPeople(reason)}
        </span>
      ))}
    </>
  );
}
