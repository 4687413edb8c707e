// The actions that move the program on.

import { commands, type Outcome } from "../backend/bindings.ts";
import { send } from "../backend/useCommand.ts";
import { FormDialog } from "../controls/Dialog.tsx";
import { Field } from "../controls/fields.tsx";
import { attempt, notify, openModal } from "../controls/overlay.ts";
import type { Action } from "../layout/actions.ts";
import { showPanel } from "../layout/panels.ts";
import { caretPlace } from "../source/documents.ts";
import { isProjectClass } from "../source/files.ts";
import { currentSpot, lookAtThread, showFrame, type Spot, useLooking } from "./focus.ts";
import { currentDesk, here } from "./workbench.ts";

const RUN_TO_MILLIS = 3_600_000;
const SEARCHED_FRAMES = 60;

function inFrame(title: string, keys: string[], run: (spot: Spot) => unknown): Action {
  const enabled = () => currentSpot() !== null && useLooking.getState().focus?.locals !== null;
  return { title, keys, enabled, run: () => enabled() && run(currentSpot()!) };
}

/** Until the next stop is in view, a second press would act on a frame that has gone. */
async function move(start: Promise<Outcome<unknown>>) {
  const { focus } = useLooking.getState();
  useLooking.setState({ stale: true });
  const { error } = await start;
  if (error && useLooking.getState().focus === focus) useLooking.setState({ stale: false });
  return { error };
}

async function moveOrNotify(start: Promise<Outcome<unknown>>): Promise<void> {
  const { error } = await move(start);
  if (error) notify(error);
}

const threadOf = ({ connectionId, threadId }: Spot) => ({ connectionId, threadId });

export function popFrame(spot: Spot, reenter = true): void {
  void moveOrNotify(send(commands.jdwpPopFrame, { ...spot, reenter }));
}

async function resume(): Promise<void> {
  const resumed = await attempt(commands.jdwpResume, here());
  const unseen = resumed?.stops === 0 && resumed.holds === 0 ? resumed.unseen[0] : undefined;
  const { connectionId } = here();
  if (unseen && connectionId) lookAtThread(connectionId, unseen.threadId);
}

async function pause(): Promise<void> {
  const { connectionId } = here();
  const listed = await attempt(commands.jdwpGetThreads, { connectionId });
  if (!listed || !connectionId) return;
  const paused = await Promise.all(
    listed.threads.map(async ({ threadId, name }) => {
      await send(commands.jdwpSuspendThread, { connectionId, threadId });
      const { output } = await send(commands.jdwpGetStack, { connectionId, threadId, maxFrames: SEARCHED_FRAMES });
      return { threadId, name, own: output?.frames.find(({ at }) => isProjectClass(at.className)) };
    }),
  );
  // Most threads rest in a library, and the person wants to see their own code.
  const inProject = paused.filter(({ own }) => own);
  const shown = inProject.find(({ name }) => name === "main") ?? inProject[0] ?? paused[0];
  if (!shown) return;
  showPanel("debug");
  lookAtThread(connectionId, shown.threadId, shown.own?.index);
}

async function runToCaret(): Promise<void> {
  const caret = caretPlace();
  if (!caret) return;
  const place = { className: "file" in caret ? caret.file : caret.className, lineNumber: caret.line };
  await attempt(commands.jdwpResumeUntilEvent, { ...here(), ...place, timeoutMs: RUN_TO_MILLIS });
}

function askForCall(spot: Spot): void {
  const calls = (useLooking.getState().focus?.source?.lines[0] ?? "").matchAll(/([\p{L}_$][\p{L}\d_$]*)\(/gu);
  const names = [...new Set([...calls].map(([, name]) => name))];
  openModal(
    <FormDialog
      title="Step into a call"
      verb="Step"
      onSubmit={(entries) => move(send(commands.jdwpStepInto, { ...threadOf(spot), methodName: entries.text("name") }))}
    >
      <Field label="Method" name="name" defaultValue={names[0]} required />
      {names.length > 1 && <p className="aside muted">This line calls {names.join(", ")}.</p>}
    </FormDialog>,
  );
}

function askForReturn(spot: Spot): void {
  openModal(
    <FormDialog
      title="Force a return"
      verb="Return"
      onSubmit={(entries) =>
        move(send(commands.jdwpForceReturn, { ...threadOf(spot), value: entries.text("value") || null }))
      }
    >
      <Field label="Value" name="value" placeholder="a Java expression; empty for a void method" />
      <p className="aside muted">The rest of the top frame's method is skipped, and so are its finally blocks.</p>
    </FormDialog>,
  );
}

const isHeld = () => Boolean(currentDesk()?.stops.length || currentDesk()?.heldThreads.length);

export const MOVES = {
  resume: { title: "Resume", keys: ["F9"], enabled: isHeld, run: resume },
  pause: { title: "Pause", enabled: () => Boolean(currentDesk()?.attached) && !isHeld(), run: pause },
  over: inFrame("Step over", ["F8"], (spot) => moveOrNotify(send(commands.jdwpStepOver, threadOf(spot)))),
  into: inFrame("Step into", ["F7"], (spot) => moveOrNotify(send(commands.jdwpStepInto, threadOf(spot)))),
  intoCall: inFrame("Step into a call of this line…", ["Shift+F7"], askForCall),
  out: inFrame("Step out", ["Shift+F8"], (spot) => moveOrNotify(send(commands.jdwpStepOut, threadOf(spot)))),
  toCaret: { title: "Run to the caret", keys: ["Alt+F9"], enabled: () => isHeld() && !!caretPlace(), run: runToCaret },
  pop: inFrame("Pop the frame and enter it again", [], (spot) => popFrame(spot)),
  forceReturn: inFrame("Force a return…", [], askForReturn),
  show: inFrame("Show the current line", ["Alt+F10"], showFrame),
} satisfies Record<string, Action>;
