import { expect, test } from "vitest";

import type { Invocation, Operation, Run } from "../backend/bindings.ts";
import { judge } from "./judgement.ts";

const provenSince: Partial<Operation> = { status: "SUCCESS", verdict: "PROVEN", invocationIds: ["call"] };

test.each<[string, string, Partial<Operation>, Partial<Run> | null]>([
  ["PROVEN", "good", provenSince, null],
  ["NOT REACHED", "warn", provenSince, { verdict: "NOT_REACHED", reason: "" }],
  ["NOT CALLED", "bad", provenSince, { verdict: null, invokeResult: null }],
  ["RUNNING", "busy", provenSince, { verdict: null, invokeResult: { state: "RUNNING" } as Invocation }],
  ["STOPPED", "busy", provenSince, { verdict: null, invokeResult: { state: "STOPPED" } as Invocation }],
  ["SWAPPED", "busy", { status: "SUCCESS", verdict: "NOT_REACHED", invocationIds: [] }, null],
  ["NOT REACHED", "warn", { status: "SUCCESS", verdict: "NOT_REACHED", invocationIds: ["call"] }, null],
  ["NOT SWAPPED", "bad", { status: "UNSUPPORTED", verdict: null }, null],
  ["COMPILING", "busy", { status: "COMPILING", verdict: null }, null],
])("%s is %s for the reload %j with the run %j", (label, tone, operation, run) => {
  expect(judge({ operation: operation as Operation, run: run as Run | null })).toMatchObject({ label, tone });
});
