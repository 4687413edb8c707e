import "../controls/controls.css";
import "./layout.css";

import { ConnectionsPanel } from "../connections/ConnectionsPanel.tsx";
import { Split } from "../controls/Split.tsx";
import { Busy, Problem } from "../controls/status.tsx";
import { HotSwapPanel } from "../hotswap/HotSwapPanel.tsx";
import { LogsPanel } from "../logs/LogsPanel.tsx";
import { useSession } from "../session/store.ts";
import { SqlPanel } from "../sql/SqlPanel.tsx";
import { TitleBar } from "./TitleBar.tsx";
import { usePanelKeys } from "./usePanelKeys.ts";

export function App() {
  const opened = useSession((session) => session.project !== null);
  const offline = useSession((session) => session.offline);
  const problem = offline && <Problem error={offline} />;
  return (
    <div className="app">
      <TitleBar />
      {opened && problem}
      <main>{opened ? <Panels /> : <div className="opening">{problem ?? <Busy>Opening the project…</Busy>}</div>}</main>
    </div>
  );
}

function Panels() {
  usePanelKeys();
  return (
    <Split name="rows" orientation="vertical" first="68%" least={[200, 100]}>
      <Split name="connections panel" first={250} least={[200, 560]}>
        <ConnectionsPanel />
        <HotSwapPanel />
      </Split>
      <Split name="logs panel" first="50%" least={[380, 380]}>
        <LogsPanel />
        <SqlPanel />
      </Split>
    </Split>
  );
}
