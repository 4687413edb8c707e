// Saving the form's call under a name, and deleting one.

import { Save, Trash2 } from "lucide-react";
import { useState } from "react";

import { commands, type Outcome, type RunInput } from "../backend/bindings.ts";
import { send } from "../backend/useCommand.ts";
import { IconButton } from "../controls/IconButton.tsx";
import { useDesk } from "./draft.ts";
import { loadSavedCalls, useSavedCalls } from "./saved.ts";
import { draftedInput, refuse, useSending } from "./sending.ts";

export function SaveCall() {
  const savedName = useDesk((desk) => desk.savedName);
  const saved = useSavedCalls((state) => state.calls);
  const [name, setName] = useState<string | null>(null);
  const [doomed, setDoomed] = useState<string | null>(null);
  const replaced = saved.find((call) => call.name === name?.trim());

  const finish = async ({ error }: Outcome<unknown>, chosen: string | null) => {
    useSending.setState({ refusal: error });
    if (error) return;
    await loadSavedCalls();
    useDesk.setState({ savedName: chosen });
    setName(null);
    setDoomed(null);
  };
  const save = async (chosen: string) => {
    const input = draftedInput() as RunInput;
    const over = { overwrite: replaced !== undefined, description: replaced?.description ?? null };
    await finish(await send(commands.saveCall, { name: chosen, input, ...over }), chosen);
  };
  const remove = async (chosen: string) => finish(await send(commands.deleteSavedCall, { name: chosen }), null);

  if (doomed !== null) {
    return (
      <>
        <span className="clipped">Delete “{doomed}”?</span>
        <button type="button" onClick={() => void remove(doomed)}>
          Delete
        </button>
        <button type="button" ref={focus} onClick={() => setDoomed(null)}>
          Keep
        </button>
      </>
    );
  }
  if (name === null) {
    return (
      <>
        {savedName !== null && (
          <IconButton icon={Trash2} label={`Delete ${savedName}`} onClick={() => setDoomed(savedName)} />
        )}
        <button type="button" onClick={() => setName(savedName ?? "")}>
          <Save />
          Save…
        </button>
      </>
    );
  }
  return (
    <form
      className="line"
      onSubmit={(event) => {
        event.preventDefault();
        save(name.trim()).catch(refuse);
      }}
    >
      <input
        ref={focus}
        aria-label="Name of the call"
        placeholder="Name"
        value={name}
        onChange={(event) => setName(event.target.value)}
        onKeyDown={(event) => event.key === "Escape" && setName(null)}
      />
      <button type="submit" disabled={name.trim() === ""}>
        {replaced ? "Replace" : "Save"}
      </button>
      <button type="button" onClick={() => setName(null)}>
        Cancel
      </button>
    </form>
  );
}

function focus(element: HTMLElement | null): void {
  element?.focus();
}
