import "./source.css";

import { FileCode, Library, X } from "lucide-react";
import { useLayoutEffect, useRef } from "react";

import { FormDialog } from "../controls/Dialog.tsx";
import { openModal } from "../controls/overlay.ts";
import { Pane } from "../controls/Pane.tsx";
import { Empty } from "../controls/status.tsx";
import { useLooking } from "../debug/focus.ts";
import { usePanelVisible } from "../layout/panels.ts";
import { FirstSteps } from "../start/FirstSteps.tsx";
import { fileName } from "../text/format.ts";
import { isEdited } from "./baseline.ts";
import { Conflict } from "./Conflict.tsx";
import { activate, close, editor, findSource, type OpenSource, useDocuments } from "./documents.ts";

export function askToClose(origin: string): void {
  const source = findSource(origin);
  if (!source || !isEdited(source.state)) return close(origin);
  openModal(
    <FormDialog
      title={`${fileName(origin)} has unsaved edits`}
      verb="Discard them"
      onSubmit={async () => close(origin)}
    >
      <p>Closing it discards them. To keep them, cancel and save first.</p>
    </FormDialog>,
  );
}

export function SourcePanel() {
  const { sources, active, missing } = useDocuments();
  const source = sources.find(({ origin }) => origin === active);
  const isNewer = useLooking(({ focus }) => focus?.source?.origin === active && Boolean(focus?.source?.warning));
  return (
    <Pane title="Source">
      {sources.length > 0 && (
        <div className="source-bar line">
          <div className="source-tabs" role="group" aria-label="Open files">
            {sources.map((each) => (
              <SourceTab key={each.origin} source={each} shown={each === source && !missing} />
            ))}
          </div>
          {source && !missing && <Facts source={source} />}
        </div>
      )}
      {missing && <Empty title={missing.message}>{missing.hint ?? "Pick another file under Files."}</Empty>}
      {!missing && !source && <FirstSteps />}
      {!missing && source && (
        <>
          {source.theirs && <Conflict theirs={source.theirs} />}
          {source.lost && (
            <p className="banner line" data-tone="bad" role="alert">
              {source.lost}
            </p>
          )}
          {isNewer && (
            <p className="banner line" data-tone="warn">
              This file was saved after the JVM got its code, so these may not be the lines that run. Reload swaps it
              in.
            </p>
          )}
        </>
      )}
      <Editor hidden={!source || missing !== null} />
    </Pane>
  );
}

function Editor({ hidden }: { hidden: boolean }) {
  const holder = useRef<HTMLDivElement>(null);
  const visible = usePanelVisible();
  useLayoutEffect(() => {
    holder.current!.append(editor.dom);
    // It was made outside the document, and its styles belong in there.
    editor.setRoot(document);
  }, []);
  useLayoutEffect(() => {
    if (visible && !hidden) editor.requestMeasure();
  }, [visible, hidden]);
  return <div ref={holder} className="source-editor" hidden={hidden} data-autofocus={hidden ? undefined : true} />;
}

function SourceTab({ source, shown }: { source: OpenSource; shown: boolean }) {
  const { origin, file, state } = source;
  const tab = useRef<HTMLSpanElement>(null);
  const edited = isEdited(state);
  useLayoutEffect(() => {
    if (shown) tab.current!.scrollIntoView({ block: "nearest", inline: "nearest" });
  }, [shown]);
  return (
    <span ref={tab} className="source-tab line" data-shown={shown}>
      <button
        type="button"
        title={origin}
        aria-current={shown}
        onClick={() => activate(origin)}
        onAuxClick={(event) => event.button === 1 && askToClose(origin)}
      >
        {file ? <FileCode /> : <Library />}
        {fileName(origin)}
        {edited && <span className="unsaved" role="img" aria-label="not saved" />}
      </button>
      <button
        type="button"
        className="icon"
        tabIndex={-1}
        aria-label={`Close ${fileName(origin)}`}
        onClick={() => askToClose(origin)}
      >
        <X />
      </button>
    </span>
  );
}

function Facts({ source: { file, state } }: { source: OpenSource }) {
  const { head } = state.selection.main;
  const line = state.doc.lineAt(head);
  const facts = [
    `${line.number}:${head - line.from + 1}`,
    file?.lineEnd,
    file?.encoding,
    !file?.writable && "read-only",
  ];
  return <span className="source-facts muted">{facts.filter(Boolean).join("   ")}</span>;
}
