import "./connections.css";

import { Pane } from "../controls/Pane.tsx";
import { useCurrentConnection } from "../session/selection.ts";
import { useSession } from "../session/store.ts";
import { BY_ADDRESS } from "./actions.ts";
import { ConnectionCard } from "./ConnectionCard.tsx";
import { LocalJvms } from "./LocalJvms.tsx";
import { RemoteTargets } from "./RemoteTargets.tsx";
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
        <RemoteTargets />
        <RunConfigurations />
        <LocalJvms />
        <section className="prospects elsewhere" aria-label="Elsewhere">
          <h3 className="caption">Elsewhere</h3>
          {Object.values(BY_ADDRESS).map(({ title, run }) => (
            <button key={title} type="button" className="link" onClick={run}>
              {title}
            </button>
          ))}
        </section>
      </div>
    </Pane>
  );
}
