// Opening another project.

import { useEffect, useState } from "react";

import { commands, type StartFacts, type ToolError } from "../backend/bindings.ts";
import { FormDialog } from "../controls/Dialog.tsx";
import { notify, openModal } from "../controls/overlay.ts";
import { useSession } from "../session/store.ts";

/** The page starts again, so nothing of the old project is left in it. */
async function afterOpening(opening: Promise<ToolError | null>) {
  const error = await opening;
  if (!error) location.reload();
  return { error };
}

function launchedNames(): string[] {
  const running = useSession.getState().connections.filter(({ launched, active }) => launched && active);
  return running.map(({ applicationName }) => applicationName);
}

const stopping = () =>
  `Leaving this project stops ${launchedNames().join(" and ")}, unless another client is connected.`;

async function leaveFor(open: () => Promise<ToolError | null>): Promise<void> {
  if (launchedNames().length > 0) {
    return openModal(
      <FormDialog title="Open another project?" verb="Open" onSubmit={() => afterOpening(open())}>
        <p>{stopping()}</p>
      </FormDialog>,
    );
  }
  const { error } = await afterOpening(open());
  if (error) notify(error);
}

export const openProject = (folder: string) => leaveFor(() => commands.openProject(folder));
export const openSample = () => leaveFor(commands.openSample);

export function askForProject(): void {
  openModal(<ProjectForm />);
}

function ProjectForm() {
  const [folder, setFolder] = useState("");
  const browse = async () => setFolder((await commands.chooseFolder()) ?? folder);
  return (
    <FormDialog title="Open a project" verb="Open" onSubmit={() => afterOpening(commands.openProject(folder.trim()))}>
      <div className="line">
        <input
          className="mono fill"
          aria-label="Folder"
          placeholder="The folder with its pom.xml, build.gradle or sources"
          required
          value={folder}
          onChange={(event) => setFolder(event.target.value)}
        />
        <button type="button" onClick={() => void browse()}>
          Browse…
        </button>
      </div>
      <p className="muted">{launchedNames().length > 0 ? stopping() : "Opening a project runs none of its code."}</p>
    </FormDialog>
  );
}

export function useStartFacts(): StartFacts | null {
  const [facts, setFacts] = useState<StartFacts | null>(null);
  useEffect(() => void commands.getStartFacts().then(setFacts), []);
  return facts;
}
