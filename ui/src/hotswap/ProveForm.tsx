// The timeline's toolbar: the call of the Call panel in brief, and what can be done with an edit.

import { Flame, RefreshCw, SlidersHorizontal } from "lucide-react";
import type { ChangeEvent } from "react";

import { editDraft, extrasOf, useDraft } from "../call/draft.ts";
import { draftName } from "../call/names.ts";
import { useSavedCalls } from "../call/saved.ts";
import { PROVE, RELOAD, useCanSend, useHasProgram, useSending, watch } from "../call/sending.ts";
import { IconButton } from "../controls/IconButton.tsx";
import { Badge } from "../controls/status.tsx";
import { describe } from "../layout/actions.ts";
import { focusPanel } from "../layout/panels.ts";
import { useSession } from "../session/store.ts";

export function ProveForm() {
  const draft = useDraft();
  const canSend = useCanSend();
  const hasProgram = useHasProgram();
  const busy = useSending((sending) => sending.progress !== null);
  const extras = extrasOf(draft);

  const field = (name: "className" | "methodName" | "argsJson") => ({
    className: `mono ${name}`,
    value: draft[name].replace(/\n\s*/g, " "),
    title: draft[name],
    spellCheck: false,
    onChange: (event: ChangeEvent<HTMLInputElement>) => editDraft({ [name]: event.target.value }),
  });

  return (
    <form
      className="prove line fill"
      aria-label="Prove an edit"
      aria-busy={busy}
      onSubmit={(event) => {
        event.preventDefault();
        PROVE.run();
      }}
    >
      {draft.kind === "method" ? (
        <>
          <input {...field("className")} aria-label="Class" placeholder="com.example.Class" />
          <input {...field("methodName")} aria-label="Method" placeholder="method" />
          <input {...field("argsJson")} aria-label="Arguments" placeholder={'arguments: ["text", 1]'} />
        </>
      ) : (
        <code className="clipped fill named-call">{draftName(draft)}</code>
      )}
      {extras.length > 0 && (
        <span className="line" title={extras.join(", ")}>
          <Badge tone="busy">{extras.length === 1 ? extras[0] : `${extras.length} options`}</Badge>
        </span>
      )}
      <IconButton icon={SlidersHorizontal} label="Edit the call" onClick={() => focusPanel("call")} />
      <button type="submit" className="primary" title={describe(PROVE)} disabled={!canSend}>
        <Flame />
        Prove
      </button>
      <button type="button" title={describe(RELOAD)} disabled={!hasProgram} onClick={RELOAD.run}>
        <RefreshCw />
        Reload
      </button>
      <WatchChoice />
    </form>
  );
}

function WatchChoice() {
  const watched = useSession((session) => session.replaying.savedCall);
  const names = useSavedCalls((saved) => saved.calls).map((call) => call.name);
  if (watched !== null && !names.includes(watched)) names.push(watched);
  return (
    <select
      className="watch-choice"
      aria-label="On save, prove"
      title="After each save, swap the edit in and replay a saved call"
      data-on={watched !== null}
      value={watched ?? ""}
      onChange={(event) => void watch(event.target.value || null)}
    >
      <option value="">Watch: off</option>
      {names.map((name) => (
        <option key={name} value={name}>
          Watch: {name}
        </option>
      ))}
      {names.length === 0 && <option disabled>First save a call in the Call panel</option>}
    </select>
  );
}
