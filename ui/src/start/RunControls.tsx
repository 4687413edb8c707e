import { ChevronDown, LoaderCircle, Play, RotateCw, Square } from "lucide-react";

import { openMenu } from "../controls/Menu.tsx";
import { ActionButton } from "../layout/ActionButton.tsx";
import { useCurrentConnection } from "../session/selection.ts";
import { useOnline } from "../session/store.ts";
import { RUN_ACTIONS } from "./actions.tsx";
import { pickedName, useLaunching } from "./launching.ts";

export function RunControls() {
  const launching = useLaunching();
  useCurrentConnection();
  useOnline();
  const { configurations, starting } = launching;
  const choices = configurations?.map(({ name }) => ({
    title: name,
    run: () => useLaunching.setState({ picked: name }),
  }));
  return (
    <div className="moves line" role="toolbar" aria-label="Run">
      <button
        type="button"
        className="quiet"
        title={starting?.progress ?? "The run configuration to start"}
        aria-haspopup="menu"
        disabled={!choices?.length}
        onClick={(event) => openMenu(event.currentTarget, choices ?? [])}
      >
        <span className="clipped">{pickedName(launching) ?? "Nothing to run"}</span>
        {starting ? <LoaderCircle className="spinner" /> : <ChevronDown className="muted" />}
      </button>
      <ActionButton action={RUN_ACTIONS.start} icon={Play} tone="good" />
      <ActionButton action={RUN_ACTIONS.restart} icon={RotateCw} tone="good" />
      <ActionButton action={RUN_ACTIONS.stop} icon={Square} tone="bad" />
    </div>
  );
}
