import { type EditorView, keymap } from "@codemirror/view";
import { ChevronRight, Eraser } from "lucide-react";

import { CodeField } from "../controls/CodeField.tsx";
import { IconButton } from "../controls/IconButton.tsx";
import { Pane } from "../controls/Pane.tsx";
import { Empty } from "../controls/status.tsx";
import { useCurrentConnection } from "../session/selection.ts";
import { EXPRESSION } from "./completion.ts";
import { evaluate, useConsole } from "./console.ts";
import { useLooking } from "./focus.ts";
import { RunningEvaluations } from "./RunningEvaluations.tsx";
import { ValueTree } from "./ValueTree.tsx";

function recall(view: EditorView, step: -1 | 1): boolean {
  const { history, draft } = useConsole.getState();
  const { doc, selection } = view.state;
  const known = history.indexOf(draft);
  const atEdge = doc.lineAt(selection.main.head).number === (step < 0 ? 1 : doc.lines);
  if (!atEdge || (known < 0 && draft !== "")) return false;
  useConsole.setState({ draft: history[Math.max(0, (known < 0 ? history.length : known) + step)] ?? "" });
  return true;
}

const PROMPT = [
  EXPRESSION,
  keymap.of([
    { key: "ArrowUp", run: (view) => recall(view, -1) },
    { key: "ArrowDown", run: (view) => recall(view, 1) },
  ]),
];

function submit(): void {
  const expression = useConsole.getState().draft.trim();
  useConsole.setState({ draft: "" });
  if (expression) void evaluate(expression);
}

export function ConsolePanel() {
  const { results, draft } = useConsole();
  const connectionId = useCurrentConnection()?.connectionId ?? null;
  const at = useLooking(({ focus }) => focus?.locals?.at);
  return (
    <Pane title="Console">
      <RunningEvaluations />
      {results.length > 0 ? (
        <ValueTree label="Results" connectionId={connectionId} roots={results} follow={results} />
      ) : (
        <Empty title="Run Java in the program">
          At a stop it runs in the frame that you have picked. With no stop it runs on a new thread, where bean("name")
          gives a Spring bean.
        </Empty>
      )}
      <div className="prompt line" data-autofocus>
        <ChevronRight className="muted" />
        <CodeField
          label="Expression"
          className="fill"
          placeholder="An expression or a { block }. Enter runs it, Tab completes, ↑ recalls."
          value={draft}
          extensions={PROMPT}
          onChange={(text) => useConsole.setState({ draft: text })}
          onSubmit={submit}
        />
        <span className="muted">{at ? `in ${at.methodName ?? "old code"}:${at.line ?? "?"}` : "no frame"}</span>
        <IconButton icon={Eraser} label="Clear the console" onClick={() => useConsole.setState({ results: [] })} />
      </div>
    </Pane>
  );
}
