// The frame that the person is looking at. It follows the stops, whoever caused them.

import { create } from "zustand";

import {
  commands,
  type ConnectionId,
  type DeskState,
  type Locals,
  type Source,
  type Stack,
  type StandingStop,
  type Stop,
  type ThreadRef,
  type ToolError,
} from "../backend/bindings.ts";
import { send } from "../backend/useCommand.ts";
import { showPanel } from "../layout/panels.ts";
import { select, useSelection } from "../session/selection.ts";
import { onUpdate } from "../session/store.ts";
import { openSource } from "../source/open.ts";
import { currentDesk, deskOf, isSuspended, useWorkbench } from "./workbench.ts";

const FRAMES = 500;
/** A step usually lands within this time, and the old frame stays in view until then. */
const LINGER_MILLIS = 300;

export interface Spot {
  connectionId: ConnectionId;
  threadId: ThreadRef;
  frameIndex: number;
}

export interface Focus extends Spot {
  /** The stop that led here. It may be another thread's, which holds them all. */
  stop: StandingStop | null;
  /** Of this thread's own stop. */
  details: Stop | null;
  stack: Stack | null;
  locals: Locals | null;
  /** The locals whose values differ from those before the last step. */
  changed: ReadonlySet<string>;
  source: Source | null;
  problem: ToolError | null;
}

interface Looking {
  focus: Focus | null;
  /** The program has moved on from what is shown. */
  stale: boolean;
  allFrames: boolean;
}

export const useLooking = create<Looking>(() => ({ focus: null, stale: false, allFrames: false }));

/** What was asked for last. Its answers may be on their way. */
let wanted: (Spot & { stop: StandingStop | null; session: number; suspended: boolean }) | null = null;
let leaving: ReturnType<typeof setTimeout> | undefined;
/** How many pages of the thread's frames the person has asked for. */
let pages = 1;

/** The frame in which commands act; null while its thread runs. */
export function currentSpot(): Spot | null {
  const { focus, stale } = useLooking.getState();
  if (!focus || stale || focus.stack?.running) return null;
  return { connectionId: focus.connectionId, threadId: focus.threadId, frameIndex: focus.frameIndex };
}

function changedLocals(before: Focus | null, threadId: ThreadRef, now: Locals | null): Set<string> {
  const method = (locals: Locals | null) => `${locals?.at.className}.${locals?.at.methodName}`;
  if (!before?.locals || before.threadId !== threadId || method(before.locals) !== method(now)) return new Set();
  const old = new Map(before.locals.variables.map(({ name, value }) => [name, value]));
  return new Set(now?.variables.filter(({ name, value }) => old.get(name) !== value).map(({ name }) => name));
}

async function readStack({ connectionId, threadId }: Spot) {
  const page = { connectionId, threadId, includeNoise: useLooking.getState().allFrames, maxFrames: FRAMES };
  let read = await send(commands.jdwpGetStack, page);
  for (let done = 1; done < pages && read.output?.nextFrame; done++) {
    const { output } = await send(commands.jdwpGetStack, { ...page, startFrame: read.output.nextFrame });
    if (output) read = { ...read, output: { ...output, frames: [...read.output.frames, ...output.frames] } };
  }
  return read;
}

export function showDeeperFrames(): void {
  pages++;
  void lookAgain();
}

async function look(spot: Spot, leadingStop: StandingStop | null, reveal: boolean): Promise<void> {
  const { connectionId, threadId } = spot;
  const desk = deskOf(connectionId);
  const own = desk?.stops.find((stop) => stop.threadId === threadId);
  const stop = own ?? leadingStop;
  const suspended = isSuspended(desk, threadId);
  if (wanted?.threadId !== threadId || wanted.stop?.stopId !== stop?.stopId) pages = 1;
  const asked = (wanted = { ...spot, stop, suspended, session: desk?.session ?? 0 });
  clearTimeout(leaving);
  leaving = undefined;

  const hasFrame = suspended && own?.cause !== "vm_start";
  const [details, stack, locals, source] = await Promise.all([
    own && send(commands.viewStop, { connectionId, stopId: own.stopId }),
    readStack(spot),
    hasFrame ? send(commands.jdwpGetLocals, spot) : null,
    hasFrame ? send(commands.jdwpGetSource, { ...spot, contextLines: 0 }) : null,
  ]);
  if (wanted !== asked) return;

  const focus: Focus = {
    ...spot,
    stop,
    details: details?.output ?? null,
    stack: stack.output,
    locals: locals?.output ?? null,
    changed: changedLocals(useLooking.getState().focus, threadId, locals?.output ?? null),
    source: source?.output ?? null,
    problem: stack.error ?? locals?.error ?? null,
  };
  useLooking.setState({ focus, stale: false });
  if (reveal) showFrame();
}

export function showFrame(): void {
  const { focus } = useLooking.getState();
  const at = focus?.locals?.at ?? focus?.stack?.frames.find(({ index }) => index === focus.frameIndex)?.at;
  const origin = focus?.source?.origin;
  if (!at) return;
  const place = origin && !origin.includes("!/") ? { file: origin } : { className: at.className };
  openSource({ ...place, line: at.line, passive: true });
}

export function lookAtFrame(frameIndex: number): void {
  if (!wanted) return;
  const { connectionId, threadId, stop } = wanted;
  void look({ connectionId, threadId, frameIndex }, stop, true);
}

export function lookAtThread(connectionId: ConnectionId, threadId: ThreadRef, frameIndex = 0): void {
  const leadingStop = deskOf(connectionId)?.stops.find((stop) => stop.allThreads) ?? null;
  void look({ connectionId, threadId, frameIndex }, leadingStop, true);
}

/** For after anything that may have changed a value. */
export async function lookAgain(): Promise<void> {
  if (!wanted) return;
  const { connectionId, threadId, frameIndex, stop } = wanted;
  await look({ connectionId, threadId, frameIndex }, stop, false);
}

function goTo(desk: DeskState, stop: StandingStop): void {
  if (desk.connectionId === null) return;
  // A person who is stepping keeps the tab that they chose.
  if (stop.cause !== "step") showPanel("debug");
  void look({ connectionId: desk.connectionId, threadId: stop.threadId, frameIndex: 0 }, stop, true);
  select({ connectionId: desk.connectionId });
}

function leave(): void {
  wanted = null;
  leaving = undefined;
  useLooking.setState({ focus: null, stale: false });
  const { desks } = useWorkbench.getState();
  const desk = [currentDesk(), ...desks].find((each) => each?.stops.length);
  if (desk?.stops[0]) goTo(desk, desk.stops[0]);
}

function onDesks(desks: DeskState[], before: DeskState[]): void {
  const desk = wanted && deskOf(wanted.connectionId);
  const isThere = desk?.attached && desk.session === wanted?.session;
  const stands = isThere && desk.stops.some(({ stopId }) => stopId === wanted?.stop?.stopId);

  for (const each of desks) {
    const old = before.find((it) => it.connectionId === each.connectionId && it.session === each.session);
    const fresh = each.stops.findLast(({ stopId }) => !old?.stops.some((stop) => stop.stopId === stopId));
    // Another thread's stop waits while the person looks at one.
    if (fresh && (!stands || (each === desk && fresh.threadId === wanted?.threadId))) return goTo(each, fresh);
  }
  if (!wanted || (isThere && wanted.suspended === isSuspended(desk, wanted.threadId) && (stands || !wanted.stop)))
    return;
  // The news that a thread is suspended can come after one of its frames was asked for.
  if (isThere && !wanted.suspended) return lookAtThread(wanted.connectionId, wanted.threadId, wanted.frameIndex);
  wanted = null;
  useLooking.setState({ stale: true });
  leaving ??= setTimeout(leave, LINGER_MILLIS);
}

export function followStops(): void {
  useWorkbench.subscribe((now, before) => now.desks !== before.desks && onDesks(now.desks, before.desks));

  useSelection.subscribe(({ connectionId }, before) => {
    if (connectionId === before.connectionId || connectionId === wanted?.connectionId) return;
    const desk = currentDesk();
    if (desk?.connectionId === wanted?.connectionId) return;
    wanted = null;
    useLooking.setState({ focus: null, stale: false });
    if (desk?.stops[0]) goTo(desk, desk.stops[0]);
  });

  // After a swap, the frames in replaced code have no lines and no variables.
  let lastSwap = "";
  onUpdate(({ kind, data }) => {
    if (kind !== "event" || data.kind !== "operation" || data.data.status !== "SUCCESS") return;
    if (lastSwap !== data.data.operationId) void lookAgain();
    lastSwap = data.data.operationId;
  });
}
