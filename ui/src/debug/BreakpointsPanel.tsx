import { CircleSlash, Plus, Trash2 } from "lucide-react";

import { IconButton } from "../controls/IconButton.tsx";
import { openMenu } from "../controls/Menu.tsx";
import { Pane } from "../controls/Pane.tsx";
import { Rows } from "../controls/Rows.tsx";
import { Badge, Empty } from "../controls/status.tsx";
import { isEnabled } from "../layout/actions.ts";
import { openSource } from "../source/open.ts";
import { count } from "../text/format.ts";
import { forPeople } from "../text/wording.ts";
import { editBreakpoint } from "./BreakpointForm.tsx";
import { breakpointMenu, switchBreakpoint } from "./breakpointMenu.tsx";
import { describeBreakpoint, dotOf, listBreakpoints, type Listed } from "./breakpoints.ts";
import { NEW_BREAKPOINTS, TOOLS } from "./tools.tsx";
import { useDesk, useWorkbench } from "./workbench.ts";

export function useBreakpoints(): Listed[] {
  const kept = useWorkbench((workbench) => workbench.kept);
  const muted = useWorkbench((workbench) => workbench.muted);
  return listBreakpoints({ kept, muted }, useDesk());
}

function settingsOf({ kept, live, condition, expression }: Listed, all: Listed[]): string {
  const trigger = all.find((other) =>
    kept ? other.kept?.key === kept.after : live?.chain && other.live?.breakpointId === live.chain.triggerId,
  );
  const hitCount = (kept ?? live)?.hitCount;
  const settings = [
    condition && `if ${condition}`,
    expression && `log ${expression}`,
    hitCount && `from hit ${hitCount}`,
  ];
  return [...settings, trigger && `after ${trigger.title}`].filter(Boolean).join(" · ");
}

export function BreakpointsPanel() {
  const rows = useBreakpoints();
  const muted = useWorkbench((workbench) => workbench.muted);
  const problem = useWorkbench((workbench) => workbench.problem);
  const tools = (
    <>
      <button
        type="button"
        aria-haspopup="menu"
        onClick={(event) => openMenu(event.currentTarget, Object.values(NEW_BREAKPOINTS).filter(isEnabled))}
      >
        <Plus />
        Add
      </button>
      <IconButton icon={CircleSlash} label={TOOLS.mute.title} aria-pressed={muted} onClick={TOOLS.mute.run} />
      <IconButton
        icon={Trash2}
        label={TOOLS.removeAll.title}
        disabled={rows.length === 0}
        onClick={TOOLS.removeAll.run}
      />
      <span className="fill" />
      <span className="muted clipped">{rows.length > 0 && "F2 edits one, and Space switches it"}</span>
    </>
  );
  return (
    <Pane title="Breakpoints" tools={tools}>
      {problem && (
        <p className="banner line" data-tone="bad" role="alert">
          {problem}
        </p>
      )}
      {rows.length === 0 ? (
        <Empty title="No breakpoints">
          Click beside a line's number in the source, or add one for an exception, a field or a method.
        </Empty>
      ) : (
        <Rows
          label="All breakpoints"
          rows={rows}
          menu={breakpointMenu}
          onOpen={({ inCode, place, kept }) => (inCode || !kept ? openSource(place) : editBreakpoint(kept))}
        >
          {(row) => (
            <>
              <input
                type="checkbox"
                tabIndex={-1}
                aria-label={`${row.title} is on`}
                checked={row.kept?.enabled ?? true}
                disabled={!row.kept}
                onChange={() => switchBreakpoint(row)}
              />
              <span className="dot" {...dotOf(row)} />
              <span className="breakpoint-title clipped" title={describeBreakpoint(row)}>
                {row.title}
              </span>
              {row.live?.kind.startsWith("fast") && <Badge tone="warn">fast</Badge>}
              <span className="breakpoint-settings mono clipped">{settingsOf(row, rows)}</span>
              <span className="muted clipped fill" title={forPeople(row.live?.warnings.join(" ") ?? "")}>
                {row.reason ?? (forPeople(row.live?.warnings[0] ?? "") || <code>{row.live?.sourceLine}</code>)}
              </span>
              {!!row.live?.hits && <span className="muted">{count(row.live.hits, "hit")}</span>}
              <Badge tone={row.owner.startsWith("you") ? "plain" : "busy"}>{row.owner}</Badge>
            </>
          )}
        </Rows>
      )}
    </Pane>
  );
}
