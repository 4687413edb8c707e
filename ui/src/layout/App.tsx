import "./layout.css";

import { Busy, Problem } from "../controls/status.tsx";
import { useSession } from "../session/store.ts";
import { Dock } from "./Dock.tsx";
import { TitleBar } from "./TitleBar.tsx";

export function App() {
  const opened = useSession((session) => session.project !== null);
  const offline = useSession((session) => session.offline);
  const problem = offline && <Problem error={offline} />;
  return (
    <div className="app">
      <TitleBar />
      {opened && problem}
      <main>{opened ? <Dock /> : <div className="opening">{problem ?? <Busy>Opening the project…</Busy>}</div>}</main>
    </div>
  );
}
