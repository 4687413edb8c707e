// A file that was changed elsewhere while it had unsaved edits here. Only the person decides which text stays.

import { unifiedMergeView } from "@codemirror/merge";

import type { SourceDocument } from "../backend/bindings.ts";
import { CodeField } from "../controls/CodeField.tsx";
import { Dialog } from "../controls/Dialog.tsx";
import { openModal } from "../controls/overlay.ts";
import { editor, rebase, save, takeTheirs } from "./documents.ts";

function compare(theirs: SourceDocument): void {
  const changes = unifiedMergeView({ original: theirs.text, mergeControls: false, collapseUnchanged: { margin: 2 } });
  openModal(
    <Dialog title="What your text would change in the file">
      <CodeField label="Differences" className="comparison" value={editor.state.doc.toString()} extensions={changes} />
    </Dialog>,
  );
}

export function Conflict({ theirs }: { theirs: SourceDocument }) {
  const overwrite = () => {
    rebase(theirs);
    void save(theirs.origin);
  };
  return (
    <div className="banner line" data-tone="warn" role="alert">
      <span className="fill">This file was changed elsewhere, and your edits are not saved.</span>
      <button type="button" className="link" onClick={() => compare(theirs)}>
        Compare
      </button>
      <button type="button" className="link" title="Undo brings your text back" onClick={() => takeTheirs(theirs)}>
        Load the file
      </button>
      <button type="button" className="link" onClick={overwrite}>
        Overwrite it
      </button>
    </div>
  );
}
