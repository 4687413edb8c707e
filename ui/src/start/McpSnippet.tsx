import { CopyLink } from "../records/CopyLink.tsx";
import { useSession } from "../session/store.ts";
import { useStartFacts } from "./projects.tsx";

export function McpSnippet() {
  const command = JSON.stringify(useStartFacts()?.program ?? "hotproof");
  const path = JSON.stringify(useSession((session) => session.project?.path));
  const snippet = `{ "mcpServers": { "hotproof": {\n  "command": ${command},\n  "args": ["mcp", "--project", ${path}]\n} } }`;
  return (
    <section className="mcp" aria-label="MCP settings">
      <div className="line">
        <p className="muted fill">Put this in your coding agent's MCP settings. It shares this session.</p>
        <CopyLink text={snippet} />
      </div>
      <pre className="snippet">{snippet}</pre>
    </section>
  );
}
