import { ChevronDown, Funnel, Undo2 } from "lucide-react";

import type { Connection, DeskState, Frame, Stack } from "../backend/bindings.ts";
import { commands } from "../backend/bindings.ts";
import { IconButton } from "../controls/IconButton.tsx";
import { type MenuItems, openMenu } from "../controls/Menu.tsx";
import { attempt, copyText } from "../controls/overlay.ts";
import { Rows } from "../controls/Rows.tsx";
import { Badge, Empty } from "../controls/status.tsx";
import { ActionButton } from "../layout/ActionButton.tsx";
import { keyLabel } from "../layout/keys.ts";
import { useCurrentConnection } from "../session/selection.ts";
import { isProjectClass, useFiles } from "../source/files.ts";
import { count, simpleName, words } from "../text/format.ts";
import { forPeople } from "../text/wording.ts";
import { currentSpot, lookAgain, lookAtFrame, lookAtThread, showDeeperFrames, showFrame, useLooking } from "./focus.ts";
import { MOVES, popFrame } from "./moving.tsx";
import { useDesk } from "./workbench.ts";

function asText({ threadName, frames }: Stack): string {
  const file = (className: string) => `${simpleName(className).split("$")[0]}.java`;
  const lines = frames.map(({ at }) => `\tat ${at.className}.${at.methodName}(${file(at.className)}:${at.line ?? 0})`);
  return [`"${threadName}"`, ...lines].join("\n");
}

function frameMenu({ index }: Frame, stack: Stack): MenuItems {
  const current = currentSpot();
  const spot = current && { ...current, frameIndex: index };
  return [
    spot && { title: "Pop this frame and enter it again", run: () => popFrame(spot) },
    spot && { title: "Pop this frame and stay in its caller", run: () => popFrame(spot, false) },
    spot && index === 0 && MOVES.forceReturn,
    { title: "Copy the stack", keys: ["Mod+C"], run: () => copyText(asText(stack)) },
  ];
}

async function chooseThread(button: Element, connectionId: string): Promise<void> {
  const listed = await attempt(commands.jdwpGetThreads, { connectionId });
  const items = listed?.threads.map(({ name, state, threadId }) => ({
    title: `${name} · ${words(state)}`,
    run: () => lookAtThread(connectionId, threadId),
  }));
  openMenu(button, items ?? []);
}

export function NothingStopped({ connection, desk }: { connection?: Connection; desk?: DeskState }) {
  if (!connection) {
    return <Empty title="No JVM is connected">Start a run configuration or attach to a JVM, under Connections.</Empty>;
  }
  if (!connection.active) {
    return (
      <Empty title="The JVM has gone">Your breakpoints are kept. Start it again, or reconnect under Connections.</Empty>
    );
  }
  if (!desk?.attached) {
    return (
      <Empty title="This JVM has no debugger">
        {forPeople(connection.capabilities.reasons.debugger ?? "")} Start it from here, or with a debug port.
      </Empty>
    );
  }
  return (
    <Empty title="The program is running">
      Click beside a line's number, or press {keyLabel("Mod+F8")}, to stop there.
    </Empty>
  );
}

export function Frames() {
  const connection = useCurrentConnection();
  const desk = useDesk();
  const { focus, allFrames } = useLooking();
  useFiles(({ files }) => files);
  const stack = focus?.stack;
  if (!focus || !stack) {
    return (
      <div className="column">
        <NothingStopped connection={connection} desk={desk} />
      </div>
    );
  }

  const own = focus.stop?.threadId === focus.threadId ? focus.stop : null;
  const rows = stack.frames.map((frame) => ({ ...frame, key: String(frame.index) }));
  const showAll = () => {
    useLooking.setState({ allFrames: !allFrames });
    void lookAgain();
  };
  return (
    <div className="column">
      <div className="toolbar line">
        <button
          type="button"
          className="thread-choice"
          title="Look at another thread"
          aria-haspopup="menu"
          onClick={(event) => void chooseThread(event.currentTarget, focus.connectionId)}
        >
          <span className="clipped">{stack.threadName}</span>
          <ChevronDown className="muted" />
        </button>
        <Badge tone={own ? "warn" : "plain"}>{own ? words(own.cause) : stack.running ? "Running" : "Suspended"}</Badge>
        <span className="fill" />
        <ActionButton action={MOVES.pop} icon={Undo2} />
        <IconButton
          icon={Funnel}
          label="Hide proxy and reflection frames"
          aria-pressed={!allFrames}
          onClick={showAll}
        />
      </div>
      {stack.blocked.map(({ threadName, lock, ownerName }) => (
        <p key={threadName} className="banner line" data-tone="warn">
          {threadName} waits for {lock}
          {ownerName && `, which ${ownerName} holds`}
        </p>
      ))}
      {rows.length === 0 ? (
        <Empty title="It is in no method yet">Set your breakpoints, and resume with F9.</Empty>
      ) : (
        <Rows
          label="Frames"
          rows={rows}
          selected={String(focus.frameIndex)}
          onSelect={({ index }) => (index === focus.frameIndex ? showFrame() : lookAtFrame(index))}
          menu={(frame) => frameMenu(frame, stack)}
        >
          {({ at }) => (
            <span className={`clipped ${isProjectClass(at.className) ? "" : "muted"}`} title={at.className}>
              {at.methodName ?? "(code from before a swap)"}
              {at.line !== null && `:${at.line}`}, {simpleName(at.className)}{" "}
              <span className="package">{at.className.replace(/\.?[^.]*$/, "")}</span>
            </span>
          )}
        </Rows>
      )}
      {stack.nextFrame !== null && (
        <p className="footnote">
          <button type="button" className="link" onClick={showDeeperFrames}>
            Show more of the {count(stack.frameCount - stack.nextFrame, "deeper frame")}
          </button>
        </p>
      )}
    </div>
  );
}
