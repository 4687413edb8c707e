import { Play, RefreshCw } from "lucide-react";
import { type ChangeEvent, useEffect, useRef, useState } from "react";

import { useSession } from "../session/store.ts";
import type { Actions } from "./useActions.ts";

const BLANK = { className: "", methodName: "", argsJson: "" };

export function ProveForm({ actions }: { actions: Actions }) {
  const form = useRef<HTMLFormElement>(null);
  const last = useSession((session) => session.timeline.find((entry) => entry.run)?.run);
  // The form shows the last run, whoever made it, until the person types their own call.
  const [typed, setTyped] = useState<typeof BLANK | null>(null);
  const call = typed ?? (last ? { className: last.className, methodName: last.methodName, argsJson: "" } : BLANK);

  useEffect(() => {
    const onKey = (event: KeyboardEvent) => {
      if (event.key !== "Enter" || !(event.ctrlKey || event.metaKey)) return;
      event.preventDefault();
      form.current?.requestSubmit();
    };
    addEventListener("keydown", onKey);
    return () => removeEventListener("keydown", onKey);
  }, []);

  const field = (name: keyof typeof BLANK) => ({
    name,
    className: `mono ${name}`,
    value: call[name],
    title: call[name],
    spellCheck: false,
    autoCapitalize: "off",
    autoCorrect: "off",
    onChange: (event: ChangeEvent<HTMLInputElement>) => setTyped({ ...call, [name]: event.target.value }),
  });

  const prove = () => {
    const [className, methodName] = [call.className.trim(), call.methodName.trim()];
    actions.prove({ className, methodName, argsJson: call.argsJson.trim(), parameterTypes: null });
  };

  return (
    <form
      ref={form}
      className="prove line fill"
      aria-label="Prove an edit"
      aria-busy={actions.progress !== undefined}
      onSubmit={(event) => {
        event.preventDefault();
        prove();
      }}
    >
      <input {...field("className")} aria-label="Class" placeholder="com.example.Class" required />
      <input {...field("methodName")} aria-label="Method" placeholder="method" required />
      <input {...field("argsJson")} aria-label="Arguments" placeholder={'arguments: ["text", 1]'} />
      <button
        type="submit"
        className="primary"
        title="Swap the edit in and call this method (Ctrl+Enter)"
        disabled={!actions.connected}
      >
        <Play />
        Prove
      </button>
      <button
        type="button"
        title="Swap the edit in and call nothing"
        disabled={!actions.connected}
        onClick={actions.reload}
      >
        <RefreshCw />
        Reload
      </button>
    </form>
  );
}
