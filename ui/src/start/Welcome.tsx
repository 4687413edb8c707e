import "./start.css";

import { FolderOpen, Store } from "lucide-react";

import type { ToolError } from "../backend/bindings.ts";
import { Problem } from "../controls/status.tsx";
import { fileName } from "../text/format.ts";
import { askForProject, openProject, openSample, useStartFacts } from "./projects.tsx";

/** What the window shows while it has no project. */
export function Welcome({ problem }: { problem: ToolError | null }) {
  const facts = useStartFacts();
  return (
    <div className="start-page">
      <div className="welcome">
        <h2>Prove that a change works in the running program</h2>
        {problem && <Problem error={problem} />}
        <div className="cards">
          <button type="button" onClick={askForProject}>
            <FolderOpen />
            <strong>Open a project</strong>
            <span className="muted">Maven, Gradle or a folder of sources</span>
          </button>
          <button type="button" onClick={() => void openSample()}>
            <Store />
            <strong>Try the sample shop</strong>
            <span className="muted">Spring Boot, with a wrong price to fix</span>
          </button>
        </div>
        <section aria-label="Recent projects">
          <h3 className="caption">Recent projects</h3>
          {facts?.recent.map((folder) => (
            <button
              key={folder}
              type="button"
              className="recent"
              title={folder}
              onClick={() => void openProject(folder)}
            >
              <span>{fileName(folder)}</span>
              <span className="muted clipped">{folder}</span>
            </button>
          ))}
          {facts?.recent.length === 0 && (
            <p className="muted">{facts.problem ?? "The projects that you open will be listed here."}</p>
          )}
        </section>
      </div>
    </div>
  );
}
