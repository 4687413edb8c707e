// The standard output and error of a program that Hotproof started.

import { useEffect, useLayoutEffect, useRef, useState } from "react";

import { commands, type ProgramConsole } from "../backend/bindings.ts";
import { send } from "../backend/useCommand.ts";
import { Pane } from "../controls/Pane.tsx";
import { Empty } from "../controls/status.tsx";
import { usePanelVisible } from "../layout/panels.ts";
import { CopyLink } from "../records/CopyLink.tsx";
import { useCurrentConnection } from "../session/selection.ts";
import { useLaunching } from "./launching.ts";

const MOST_LINES = 2_000;
const WAIT_MILLIS = 2_000;
const PAUSE_MILLIS = 200;

function useOutput(connectionId: string | null, configurationName: string | null, attempt: unknown) {
  const [shown, setShown] = useState<{ of: string; output: ProgramConsole } | null>(null);
  const visible = usePanelVisible();
  const of = `${connectionId} ${configurationName}`;

  useEffect(() => {
    if (!visible || (connectionId === null && configurationName === null)) return;
    let wanted = true;
    const follow = async () => {
      let known: ProgramConsole | null = null;
      while (wanted && !known?.exit) {
        const next: { fromLine?: number; waitMillis?: number } = known
          ? { fromLine: known.nextLine, waitMillis: WAIT_MILLIS }
          : {};
        const { output } = await send(commands.readProgramConsole, {
          connectionId,
          configurationName,
          limit: MOST_LINES,
          ...next,
        });
        if (!wanted) return;
        if (output) {
          const earlier: string[] = known?.pid === output.pid ? known.lines : [];
          const latest: ProgramConsole = { ...output, lines: [...earlier, ...output.lines].slice(-MOST_LINES) };
          setShown({ of, output: latest });
          // A full page means that the program is ahead, so the next read skips to its newest lines.
          known = next.fromLine !== undefined && output.lines.length === MOST_LINES ? null : latest;
        }
        await new Promise((resolve) => setTimeout(resolve, output ? PAUSE_MILLIS : WAIT_MILLIS));
      }
    };
    void follow();
    return () => void (wanted = false);
  }, [connectionId, configurationName, of, attempt, visible]);

  return shown?.of === of ? shown.output : null;
}

export function OutputPanel() {
  const connection = useCurrentConnection();
  const { starting, last } = useLaunching();
  // A program that is starting, or failed to, has output but no connection.
  const name = connection?.active ? null : (starting?.name ?? (last?.failed ? last.name : null));
  const output = useOutput(name === null && connection?.launched ? connection.connectionId : null, name, last);
  const scroller = useRef<HTMLPreElement>(null);
  const follows = useRef(true);
  useLayoutEffect(() => {
    if (follows.current && output) scroller.current?.scrollTo(0, scroller.current.scrollHeight);
  }, [output]);

  if (!output) {
    return (
      <Pane title="Output">
        <Empty title="No output">
          Start a run configuration to see what it prints. An attached JVM's logging is under Logs.
        </Empty>
      </Pane>
    );
  }
  const text = [...output.lines, output.unfinishedLine ?? ""].join("\n");
  const tools = (
    <>
      <span className="output-state clipped fill">
        {output.configurationName}{" "}
        <span className="muted">
          · pid {output.pid} · {output.exit ?? "running"}
        </span>
      </span>
      {output.nextLine > output.lines.length && (
        <span className="muted clipped" title={output.consoleFile}>
          Earlier lines are in {output.consoleFile}
        </span>
      )}
      <CopyLink text={text} />
    </>
  );
  return (
    <Pane title="Output" tools={tools}>
      <pre
        ref={scroller}
        className="program-output"
        tabIndex={0}
        data-autofocus
        onScroll={({ currentTarget: it }) => (follows.current = it.scrollHeight - it.scrollTop - it.clientHeight < 24)}
      >
        {text}
      </pre>
    </Pane>
  );
}
