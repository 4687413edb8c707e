import { commands, type Connection, type InvokeInput } from "../backend/bindings.ts";
import { useCommand } from "../backend/useCommand.ts";
import { select } from "../session/selection.ts";

export type Call = Pick<InvokeInput, "className" | "methodName" | "argsJson" | "parameterTypes">;
export type Actions = ReturnType<typeof useActions>;

/** Proving and reloading from the window. Their results come back as events, like anyone else's. */
export function useActions(connection: Connection | undefined) {
  const proof = useCommand(commands.runAndInvoke);
  const reload = useCommand(commands.compileAndReloadModifiedFiles);
  const connectionId = connection?.active ? connection.connectionId : null;
  const running = [proof, reload].find((command) => command.running);

  const dismiss = () => {
    proof.dismiss();
    reload.dismiss();
  };
  const begin = (send: () => unknown) => {
    if (running || connectionId === null) return;
    dismiss();
    select({ operationId: null });
    send();
  };

  return {
    connected: connectionId !== null,
    progress: running && (running.progress ?? "Working…"),
    /** A failure that left no entry in the timeline to show it. */
    refusal: [proof, reload].find((command) => command.error && !command.output)?.error,
    dismiss,
    prove: (call: Call) => begin(() => proof.run({ ...call, connectionId })),
    reload: () => begin(() => reload.run({ sessionName: connectionId })),
  };
}
