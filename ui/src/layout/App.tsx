import "./layout.css";

import { X } from "lucide-react";
import { Fragment } from "react";

import { IconButton } from "../controls/IconButton.tsx";
import { dismiss, useOverlays } from "../controls/overlay.ts";
import { Busy, Problem } from "../controls/status.tsx";
import { useSession } from "../session/store.ts";
import { Welcome } from "../start/Welcome.tsx";
import { Dock } from "./Dock.tsx";
import { TitleBar } from "./TitleBar.tsx";

export function App() {
  const opened = useSession((session) => session.project !== null);
  const offline = useSession((session) => session.offline);
  const opening = (
    <div className="opening">
      <Busy>Opening the project…</Busy>
    </div>
  );
  return (
    <div className="app">
      <TitleBar />
      {opened && offline && <Problem error={offline} />}
      <main>
        {opened ? <Dock /> : offline ? <Welcome problem={offline.details.welcome ? null : offline} /> : opening}
      </main>
      <Overlays />
    </div>
  );
}

function Overlays() {
  const { modal, notices } = useOverlays();
  return (
    <>
      {modal && <Fragment key={modal.id}>{modal.content}</Fragment>}
      <div className="notices">
        {notices.map(({ id, content }) =>
          typeof content === "string" ? (
            <output key={id} className="line">
              <span className="fill">{content}</span>
              <IconButton icon={X} label="Dismiss" onClick={() => dismiss(id)} />
            </output>
          ) : (
            <Problem key={id} error={content} onDismiss={() => dismiss(id)} />
          ),
        )}
      </div>
    </>
  );
}
