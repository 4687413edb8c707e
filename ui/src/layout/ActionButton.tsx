import type { LucideIcon } from "lucide-react";

import { IconButton } from "../controls/IconButton.tsx";
import type { Tone } from "../controls/status.tsx";
import { type Action, describe, isEnabled } from "./actions.ts";

/** Whoever draws it must follow the stores that the action's `enabled` reads. */
export function ActionButton({ action, icon, tone }: { action: Action; icon: LucideIcon; tone?: Tone }) {
  return (
    <IconButton
      icon={icon}
      label={action.title}
      title={describe(action)}
      data-tone={tone}
      disabled={!isEnabled(action)}
      onClick={() => action.run()}
    />
  );
}
