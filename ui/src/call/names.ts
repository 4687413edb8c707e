// What a call is called in a list.

import { memberName, simpleName } from "../text/format.ts";
import type { Draft } from "./input.ts";

export function callName(call: { className: string; methodName: string }): string {
  // A request has no class, and the run of a whole test class no method.
  return call.className === "" || call.methodName === ""
    ? simpleName(call.className) + call.methodName
    : memberName(call);
}

export function draftName(draft: Draft): string {
  switch (draft.kind) {
    case "method":
      return callName(draft);
    case "http":
      return `${draft.verb} ${draft.path}`;
    case "test":
      return simpleName(draft.test);
  }
}
