import { Moon, Search, Sun } from "lucide-react";

import icon from "../../../src-tauri/icons/icon.svg";
import { SessionStatus } from "../activity/SessionStatus.tsx";
import { IconButton } from "../controls/IconButton.tsx";
import { DebugControls } from "../debug/DebugControls.tsx";
import { useSession } from "../session/store.ts";
import { ProjectMenu } from "../start/ProjectMenu.tsx";
import { RunControls } from "../start/RunControls.tsx";
import { keyLabel } from "./keys.ts";
import { openPalette } from "./Palette.tsx";
import { switchTheme, useTheme } from "./theme.ts";

export function TitleBar() {
  const project = useSession((session) => session.project);
  const dark = useTheme((theme) => theme === "dark");
  return (
    <header className="title-bar line">
      <img src={icon} alt="" width={20} height={20} />
      <h1>{project ? <ProjectMenu project={project} /> : "Hotproof"}</h1>
      {project ? (
        <>
          <span className="gap" />
          <RunControls />
          <span className="gap" />
          <DebugControls />
          <SessionStatus />
          <button type="button" className="finder" onClick={() => openPalette()}>
            <Search />
            Search <kbd>{keyLabel("Mod+K")}</kbd>
          </button>
        </>
      ) : (
        <span className="fill" />
      )}
      <IconButton icon={dark ? Sun : Moon} label={`Use the ${dark ? "light" : "dark"} theme`} onClick={switchTheme} />
    </header>
  );
}
