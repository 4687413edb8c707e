import { Trash2 } from "lucide-react";

import { commands, type RemoteTarget } from "../backend/bindings.ts";
import { useCommand } from "../backend/useCommand.ts";
import { IconButton } from "../controls/IconButton.tsx";
import { attempt, notify } from "../controls/overlay.ts";
import { Badge, Busy } from "../controls/status.tsx";
import { select } from "../session/selection.ts";
import { useOnline } from "../session/store.ts";
import { count } from "../text/format.ts";
import { forPeople } from "../text/wording.ts";
import { addressOf, applyAgain, useRemotes } from "./remotes.ts";

const ATTACH_MILLIS = 5_000;

export function RemoteTargets() {
  const { targets, problem } = useRemotes();
  const shown = targets.filter((target) => target.name !== null || target.lostSwaps.length > 0);
  if (shown.length === 0 && problem === null) return null;
  return (
    <section className="prospects remotes" aria-label="Remote targets">
      <h3 className="caption">Remote targets</h3>
      {problem && <p className="note muted">{problem}</p>}
      <ul>
        {shown.map((target) => (
          <Target key={target.name ?? addressOf(target)} target={target} />
        ))}
      </ul>
    </section>
  );
}

function Target({ target }: { target: RemoteTarget }) {
  const { name, state, message } = target;
  const online = useOnline();
  const attach = useCommand(commands.attachRemoteJvm);
  const start = async () => {
    const { output, error } = await attach.run({ name, waitMillis: ATTACH_MILLIS });
    if (error) notify(error);
    if (output) select({ connectionId: output.connectionId, invocationId: null });
  };
  const detail = `${addressOf(target)} · ${target.loadAgent ? "agent" : "debugger only"}`;
  return (
    <li>
      <div className="line">
        <p className="clipped">{name ?? "Not saved"}</p>
        <span className="fill">
          {name !== null && (
            <IconButton
              icon={Trash2}
              label={`Delete ${name}`}
              disabled={!online}
              onClick={() => void attempt(commands.deleteRemoteTarget, { name })}
            />
          )}
        </span>
        {state === "CONNECTED" && <Badge tone="good">Connected</Badge>}
        {state === "DISCONNECTED" && (
          <button type="button" aria-label={`Attach ${name}`} disabled={!online || attach.running} onClick={start}>
            Attach
          </button>
        )}
      </div>
      <p className="clipped muted" title={detail}>
        {detail}
      </p>
      {attach.running && <Busy>{attach.progress ?? "Attaching…"}</Busy>}
      {state === "RECONNECTING" && <Busy>The link dropped. Reconnecting…</Busy>}
      {state === "DISCONNECTED" && message && <p className="note muted">{forPeople(message)}</p>}
      {state === "CONNECTED" && target.lostSwaps.length > 0 && <Losses target={target} />}
    </li>
  );
}

function Losses({ target }: { target: RemoteTarget }) {
  const files = new Set(target.lostSwaps.flatMap((swap) => swap.changedFiles));
  return (
    <div className="losses">
      <p className="toned" data-tone="warn">
        It restarted and lost {count(target.lostSwaps.length, "swap")}.
      </p>
      {[...files].map((file) => (
        <p key={file} className="clipped muted" title={file}>
          {file.split("/").at(-1)}
        </p>
      ))}
      <button type="button" className="primary" onClick={() => applyAgain(target)}>
        Apply again
      </button>
    </div>
  );
}
