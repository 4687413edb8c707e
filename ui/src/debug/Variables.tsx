import { Eye } from "lucide-react";
import { useState } from "react";

import { CodeField } from "../controls/CodeField.tsx";
import { FormDialog } from "../controls/Dialog.tsx";
import { Field } from "../controls/fields.tsx";
import type { MenuItems } from "../controls/Menu.tsx";
import { openModal } from "../controls/overlay.ts";
import { Empty, Problem } from "../controls/status.tsx";
import { simpleName } from "../text/format.ts";
import { forPeople } from "../text/wording.ts";
import { EXPRESSION } from "./completion.ts";
import { type Focus, useLooking } from "./focus.ts";
import type { Root, ValueRow } from "./valueRows.ts";
import { ValueTree } from "./ValueTree.tsx";
import { addWatch, replaceWatch, useWatches } from "./watches.ts";

function rootsOf({ details, locals, frameIndex, changed }: Focus): Root[] {
  const ofStop = (frameIndex === 0 && details?.details) || [];
  const marks = (locals?.marks ?? []).map(({ label, objectId, className, collected }) => ({
    name: `$${label}`,
    objectId,
    value: `Object#${objectId} (${collected ? "collected" : className})`,
  }));
  return [
    ...ofStop.map((it): Root => ({
      ...it,
      key: `stop ${it.name}`,
      kind: "detail",
      expression: it.name.startsWith("$") ? it.name : null,
    })),
    ...(locals?.variables ?? []).map((it): Root => ({
      ...it,
      key: it.name,
      kind: "local",
      expression: it.name,
      changed: changed.has(it.name),
    })),
    ...marks.map((it): Root => ({ ...it, key: `mark ${it.name}`, kind: "mark", expression: it.name })),
  ];
}

function notesOf({ details, locals, frameIndex, source }: Focus): string[] {
  const caught = details?.catchSite;
  const catching = caught
    ? [`It will be caught at ${simpleName(caught.className)}.${caught.methodName}:${caught.line}.`]
    : [];
  const notes = [...(frameIndex === 0 ? [...catching, ...(details?.notes ?? [])] : []), ...(locals?.notes ?? [])];
  // The editor shows the warning about its file.
  return [...new Set(notes)]
    .filter((note) => note !== source?.warning)
    .map(forPeople)
    .filter(Boolean);
}

function watchMenu({ kind, name }: ValueRow): MenuItems {
  const edit = () =>
    openModal(
      <FormDialog title="Edit the watch" verb="Save" onSubmit={(entries) => replaceWatch(name, entries.text("text"))}>
        <Field label="Expression" name="text" defaultValue={name} />
      </FormDialog>,
    );
  if (kind !== "watch") return [];
  return [
    { title: "Edit the watch…", keys: ["F2"], run: edit },
    { title: "Remove the watch", keys: ["Delete", "Backspace"], run: () => replaceWatch(name, "") },
  ];
}

export function Variables() {
  const focus = useLooking((looking) => looking.focus);
  const watches = useWatches();
  const [draft, setDraft] = useState("");
  const roots = [...watches.roots, ...(focus ? rootsOf(focus) : [])];
  const add = () => {
    if (draft.trim()) addWatch(draft);
    setDraft("");
  };
  return (
    <div className="column">
      <div className="toolbar prompt line">
        <Eye className="muted" />
        <CodeField
          label="Add a watch"
          className="fill"
          placeholder="Add a watch"
          value={draft}
          extensions={EXPRESSION}
          onChange={setDraft}
          onSubmit={add}
        />
        {watches.evaluate && (
          <button
            type="button"
            className="link"
            title={`This stop is ${focus?.stop?.owner}'s`}
            onClick={watches.evaluate}
          >
            Evaluate the watches
          </button>
        )}
      </div>
      {focus?.problem && <Problem error={focus.problem} />}
      {roots.length > 0 ? (
        <ValueTree label="Variables" connectionId={focus?.connectionId ?? null} roots={roots} menu={watchMenu} />
      ) : (
        <Empty title="No variables">
          {focus?.stack?.running
            ? "Suspend this thread under Threads to see them."
            : "They appear at a stop, after your watches."}
        </Empty>
      )}
      {focus &&
        notesOf(focus).map((note) => (
          <p key={note} className="footnote">
            {note}
          </p>
        ))}
    </div>
  );
}
