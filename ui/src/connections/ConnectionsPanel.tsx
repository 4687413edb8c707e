import "./connections.css";

import { Pane } from "../controls/Pane.tsx";
import { useCurrentConnection } from "../session/selection.ts";
import { useSession } from "../session/store.ts";
import { ConnectionCard } from "./ConnectionCard.tsx";
import { LocalJvms } from "./LocalJvms.tsx";
import { RunConfigurations } from "./RunConfigurations.tsx";

export function ConnectionsPanel() {
  const connections = useSession((session) => session.connections);
  const current = useCurrentConnection();
  return (
    <Pane title="Connections">
      <div className="connections">
        {connections.length === 0 ? (
          <p className="advice">No JVM is connected. Start a run configuration, or attach to a JVM that is running.</p>
        ) : (
          <fieldset aria-label="Connected JVMs">
            {connections.toReversed().map((connection) => (
              <ConnectionCard key={connection.connectionId} connection={connection} current={connection === current} />
            ))}
          </fieldset>
        )}
        <RunConfigurations />
        <LocalJvms />
      </div>
    </Pane>
  );
}
