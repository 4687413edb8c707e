import "./diff.css";

import { Check, CircleSlash } from "lucide-react";
import { type ReactNode, useMemo } from "react";

import type { ChangedMethod, FileEdit } from "../backend/bindings.ts";
import { openSource } from "../source/open.ts";
import { count, fileName } from "../text/format.ts";
import { colouring } from "./colouring.tsx";
import { type DiffLine, hunks, lineMarks, type Mark } from "./diff.ts";

const MAX_LINES = 600;
const SIGNS = { same: "", added: "+", removed: "−" };

const MARKS: Record<Mark, ReactNode> = {
  ran: (
    <>
      <Check /> ran
    </>
  ),
  missed: (
    <>
      <CircleSlash /> not reached
    </>
  ),
  uncounted: "not counted",
};

interface Props {
  edited: FileEdit;
  atSwap: ChangedMethod[];
  judged: ChangedMethod[];
  /** Beside the file's name. */
  children: ReactNode;
}

export function FileDiff({ edited, atSwap, judged, children }: Props) {
  const { file, newText, old } = edited;
  const marks = lineMarks(file, atSwap, judged);
  const { drawn, omitted } = useMemo(() => {
    const found = hunks(edited, lineMarks(edited.file, atSwap, []));
    const textOf = (line: DiffLine) => (line.kind === "removed" ? (old?.text ?? "") : newText);
    const [before, after] = [colouring(old?.text ?? ""), colouring(newText)];
    const lines = found.flatMap((hunk) => hunk.map((line, index) => ({ line, opens: index === 0 })));
    const shown = lines.slice(0, MAX_LINES);
    const indents = shown.map(({ line }) => textOf(line).slice(line.from, line.to).search(/\S/));
    const indent = Math.min(...indents.filter((each) => each >= 0));
    const draw = (line: DiffLine) =>
      (line.kind === "removed" ? before : after)(
        { ...line, from: Math.min(line.from + indent, line.to) },
        line.changes,
      );
    return { drawn: shown.map((each) => ({ ...each, code: draw(each.line) })), omitted: lines.length - shown.length };
  }, [edited, atSwap, old, newText]);
  const firstChange = drawn.find(({ line }) => line.kind === "added" || marks.has(line.number))?.line.number;

  return (
    <section className="file-diff" aria-label={`Changes in ${fileName(file)}`}>
      <header>
        <button type="button" className="link" title={file} onClick={() => openSource({ file, line: firstChange })}>
          {fileName(file)}
        </button>
        {children}
        <Origin old={old} />
      </header>
      <div className="diff-lines mono">
        {drawn.map(({ line: { kind, number }, opens, code }) => {
          const mark = kind === "removed" ? undefined : marks.get(number);
          return (
            <div
              key={`${kind}${number}`}
              className={opens ? "diff-line opens" : "diff-line"}
              data-kind={kind}
              data-mark={mark}
              onDoubleClick={() => kind !== "removed" && openSource({ file, line: number })}
            >
              <span className="number">{kind !== "removed" && number}</span>
              <span className="sign">{SIGNS[kind]}</span>
              <code>{code}</code>
              {mark && <span className="mark">{MARKS[mark]}</span>}
            </div>
          );
        })}
        {omitted > 0 && <p className="muted">{count(omitted, "more line")} did not fit here.</p>}
      </div>
    </section>
  );
}

function Origin({ old }: Pick<FileEdit, "old">) {
  const { text, title } = describe(old);
  return (
    <span className="origin muted" title={title}>
      {text}
    </span>
  );
}

function describe(old: FileEdit["old"]): { text: string; title: string } {
  const checked = "compiles to the classes that the JVM had before this swap.";
  switch (old?.origin.kind) {
    case "SNAPSHOT":
      return { text: "against what the JVM ran", title: `The old side is a snapshot that ${checked}` };
    case "GIT":
      return { text: `against git ${old.origin.revision}`, title: `That revision ${checked}` };
    case "NEW_FILE":
      return { text: "new file", title: "The JVM had none of its classes." };
    case undefined:
      return { text: "new source only", title: `No snapshot or git revision ${checked}` };
  }
}
