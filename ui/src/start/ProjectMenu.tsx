import { ChevronDown } from "lucide-react";

import { commands, type ProjectInfo } from "../backend/bindings.ts";
import { openMenu } from "../controls/Menu.tsx";
import { fileName } from "../text/format.ts";
import { PROJECT_ACTIONS } from "./actions.tsx";
import { openProject } from "./projects.tsx";

export function ProjectMenu({ project }: { project: ProjectInfo }) {
  const show = async (button: Element) => {
    const others = (await commands.getStartFacts()).recent.filter((folder) => folder !== project.path);
    const recent = others.map((folder) => ({
      title: `${fileName(folder)} · ${folder}`,
      run: () => openProject(folder),
    }));
    openMenu(button, [...Object.values(PROJECT_ACTIONS), ...recent]);
  };
  return (
    <button
      type="button"
      className="quiet"
      title={project.path}
      aria-haspopup="menu"
      onClick={(event) => void show(event.currentTarget)}
    >
      <span className="clipped">{project.name}</span>
      <ChevronDown className="muted" />
    </button>
  );
}
