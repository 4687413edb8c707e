// One list of the person's kept breakpoints and of those that only a desk has, such as an agent's.

import type { Breakpoint, DeskState, KeptBreakpoint, KeptTarget, Workbench } from "../backend/bindings.ts";
import { fileName, simpleName } from "../text/format.ts";

export const FIELD_MODES = [
  ["modification", "Written"],
  ["access", "Read"],
  ["both", "Read or written"],
] as const;

export type Standing = "off" | "waiting" | "bound" | "failed";

export interface Listed {
  key: string;
  kept?: KeptBreakpoint;
  /** As the current JVM's desk has it. */
  live?: Breakpoint;
  title: string;
  place: ({ file: string } | { className: string }) & { line: number | null };
  /** Whether it belongs in a gutter. */
  inCode: boolean;
  standing: Standing;
  /** Why it is not bound. */
  reason: string | null;
  condition: string;
  expression: string;
  owner: string;
}

export function newBreakpoint(target: KeptTarget): KeptBreakpoint {
  const suspendPolicy = target.kind === "exception" || target.kind === "field" ? "thread" : "all";
  return {
    key: 0,
    enabled: true,
    target,
    suspendPolicy,
    condition: "",
    expression: "",
    hitCount: null,
    after: null,
    oneShot: false,
  };
}

export function titleOf(target: KeptTarget): string {
  switch (target.kind) {
    case "line":
      return `${fileName(target.file)}:${target.line}`;
    case "classLine":
      return `${simpleName(target.className)}:${target.line}`;
    case "method":
      return `${simpleName(target.className)}.${target.methodName}()`;
    case "exception":
      return `throw ${simpleName(target.className)}`;
    case "field":
      return `${simpleName(target.className)}.${target.fieldName}`;
  }
}

function standingOf(live: Breakpoint): Standing {
  if (live.state === "FAILED" || live.state === "RECOVERED") return "failed";
  return live.state === "BOUND" && live.chain?.armed !== false ? "bound" : "waiting";
}

function ofKept(kept: KeptBreakpoint, muted: boolean, desk: DeskState | undefined): Listed {
  const { target, condition, expression } = kept;
  const placement = desk?.placements.find(({ key }) => key === kept.key);
  const live = desk?.breakpoints.find(({ breakpointId }) => breakpointId === placement?.breakpointId);
  const state = (): [Standing, string | null] => {
    if (!kept.enabled || muted) return ["off", kept.enabled ? "Breakpoints are muted." : null];
    if (placement?.problem) return ["failed", placement.problem];
    if (!desk?.attached || !placement) return ["waiting", "It binds at the next launch or attach."];
    if (!live) return ["off", "It was cleared in this JVM. Switch it off and on to set it again."];
    return [standingOf(live), live.chain?.armed === false ? "It waits for its trigger." : live.reason];
  };
  const [standing, reason] = state();
  const line = "line" in target ? target.line : (live?.line ?? null);
  const place = target.kind === "line" ? { file: target.file, line } : { className: target.className, line };
  const inCode = target.kind !== "exception" && target.kind !== "field";
  return {
    key: `kept ${kept.key}`,
    kept,
    live,
    title: titleOf(target),
    place,
    inCode,
    standing,
    reason,
    condition,
    expression,
    owner: "you",
  };
}

function ofLive(live: Breakpoint): Listed {
  return {
    key: `live ${live.breakpointId}`,
    live,
    title: live.target.replace(live.className, simpleName(live.className)),
    place: { className: live.className, line: live.line },
    inCode: live.line !== null,
    standing: standingOf(live),
    reason: live.state === "RECOVERED" ? "An earlier session left this probe in the JVM." : live.reason,
    condition: live.condition ?? "",
    expression: live.expression ?? "",
    owner: live.owner === "the window" ? "you, for this run" : live.owner,
  };
}

export function listBreakpoints(
  { kept, muted }: Pick<Workbench, "kept" | "muted">,
  desk: DeskState | undefined,
): Listed[] {
  const placed = new Set(desk?.placements.map(({ breakpointId }) => breakpointId));
  const others = desk?.breakpoints.filter(({ breakpointId }) => !placed.has(breakpointId)) ?? [];
  return [...kept.map((each) => ofKept(each, muted, desk)), ...others.map(ofLive)];
}

/** The attributes by which a breakpoint's dot is drawn, in a list or in the gutter. */
export function dotOf({ standing, expression, condition, kept, live }: Listed) {
  return {
    "data-standing": standing,
    "data-logs": String(expression !== "" || (kept ?? live)?.suspendPolicy === "none"),
    "data-conditional": String(condition !== ""),
    "data-foreign": String(!kept && live?.owner !== "the window"),
  };
}

export function describeBreakpoint({ title, condition, expression, owner, reason }: Listed): string {
  const lines = [
    `${title}, set by ${owner}`,
    condition && `If ${condition}`,
    expression && `Logs ${expression}`,
    reason,
  ];
  return lines.filter(Boolean).join("\n");
}
