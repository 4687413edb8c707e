import { useEffect } from "react";
import { useShallow } from "zustand/shallow";

import { commands, type Jvm } from "../backend/bindings.ts";
import { useCommand } from "../backend/useCommand.ts";
import { notify } from "../controls/overlay.ts";
import { select } from "../session/selection.ts";
import { useSession } from "../session/store.ts";
import { Offer, Offers } from "./Offers.tsx";

export function LocalJvms() {
  const listing = useCommand(commands.listAttachableJvms);
  const connected = useSession(
    useShallow(({ connections }) => connections.filter((each) => each.active).map((each) => each.pid)),
  );
  const jvms = listing.output?.jvms.filter((jvm) => !connected.includes(jvm.pid)) ?? [];

  // A JVM whose connection ended has usually ended too, and must not be offered from an old list.
  const { run } = listing;
  useEffect(
    () =>
      useSession.subscribe((now, before) => {
        if (now.connections !== before.connections && now.offline === null) void run({});
      }),
    [run],
  );

  return (
    <Offers
      title="Local JVMs"
      listing={listing}
      advice="No other JVM is running. Start yours as usual, with no special flags."
    >
      {jvms.map((jvm) => (
        <Attachable key={jvm.pid} jvm={jvm} />
      ))}
    </Offers>
  );
}

function Attachable({ jvm }: { jvm: Jvm }) {
  const attach = useCommand(commands.attachLocalJvm);
  const start = async () => {
    const { output, error } = await attach.run({ pid: jvm.pid });
    if (error) notify(error);
    if (output) select({ connectionId: null, invocationId: null });
  };
  const detail = [`pid ${jvm.pid}`, jvm.projectName && "this project"].filter(Boolean).join(" · ");
  return (
    <Offer
      name={jvm.attachName}
      detail={detail}
      verb="Attach"
      disabled={attach.running}
      progress={attach.running ? (attach.progress ?? "Attaching…") : null}
      onAct={start}
    />
  );
}
