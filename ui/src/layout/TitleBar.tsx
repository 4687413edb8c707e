import { Moon, Sun } from "lucide-react";

import icon from "../../../src-tauri/icons/icon.svg";
import { IconButton } from "../controls/IconButton.tsx";
import { useSession } from "../session/store.ts";
import { useTheme } from "./useTheme.ts";

export function TitleBar() {
  const project = useSession((session) => session.project);
  const { other, toggle } = useTheme();
  return (
    <header className="title-bar line">
      <img src={icon} alt="" width={20} height={20} />
      <h1>{project?.name ?? "Hotproof"}</h1>
      <span className="muted clipped fill">{project?.path}</span>
      <IconButton icon={other === "dark" ? Moon : Sun} label={`Use the ${other} theme`} onClick={toggle} />
    </header>
  );
}
