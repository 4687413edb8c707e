// How an entry of the timeline stands, in words. Nothing here may claim more than the backend's verdict does.

import type { Operation, Run, Verdict } from "../backend/bindings.ts";
import { callName } from "../call/names.ts";
import type { Tone } from "../controls/status.tsx";
import { type Entry, isLost } from "../session/session.ts";
import { count, fileName } from "../text/format.ts";

export interface Judgement {
  label: string;
  tone: Tone;
  reason: string;
}

export const VERDICTS: Record<Verdict, Judgement> = {
  PROVEN: { label: "PROVEN", tone: "good", reason: "Calls since this swap have run all the changed code." },
  PARTLY_PROVEN: {
    label: "PARTLY PROVEN",
    tone: "warn",
    reason: "Calls since this swap have run changed code, but not all of the edit has run or is in effect.",
  },
  NOT_REACHED: { label: "NOT REACHED", tone: "warn", reason: "No call since this swap has run the changed code." },
  NO_CHANGES: { label: "NO CHANGES", tone: "plain", reason: "The JVM already runs these sources." },
  NOT_SWAPPED: { label: "NOT SWAPPED", tone: "bad", reason: "The JVM still runs the old code." },
  UNVERIFIED: { label: "UNVERIFIED", tone: "warn", reason: "The swap was accepted, but what runs cannot be counted." },
  REVERTED: { label: "REVERTED", tone: "plain", reason: "A revert has taken this edit out of the JVM." },
};

const AFTER_REVERT = "The JVM was taken back to earlier code, so no edit is proven.";
const FILES_STAY = "Your files were not touched, so the next proof or reload swaps their edits in again.";

export function judge({ operation, run }: Entry): Judgement {
  if (operation.revertedBy && !operation.reverts) return VERDICTS.REVERTED;
  return run ? judgeRun(run) : judgeReload(operation);
}

/** The backend's reasons are written for agents. Where they name tools or ids, the window has words of its own. */
function judgeRun({ verdict, reason, invokeResult, judgedOperationId }: Run): Judgement {
  if (verdict === "NOT_SWAPPED") return { ...VERDICTS[verdict], reason: "Nothing was called." };
  if (verdict === "REVERTED") return { ...VERDICTS[verdict], reason: AFTER_REVERT };
  if (verdict) {
    const sentences = reason
      .split(/(?<=\.) /)
      .filter((each) => !judgedOperationId || !each.includes(judgedOperationId));
    return { ...VERDICTS[verdict], reason: sentences.join(" ") };
  }
  if (!invokeResult) return { label: "NOT CALLED", tone: "bad", reason };
  if (isLost(invokeResult)) return { label: "NO RESULT", tone: "bad", reason: "The call was not seen to end." };
  const label = invokeResult.state === "STOPPED" ? "STOPPED" : "RUNNING";
  return { label, tone: "busy", reason: "The verdict comes when the call ends." };
}

/** A reload's own verdict is summed over every call since. */
export function judgeReload({ status, verdict, message, invocationIds, reverts }: Operation): Judgement {
  switch (status) {
    case "COMPILING":
    case "RELOADING":
      return { label: status, tone: "busy", reason: message };
    case "FAILED":
    case "UNSUPPORTED":
      return VERDICTS.NOT_SWAPPED;
    case "NO_CHANGES":
      return VERDICTS.NO_CHANGES;
    case "SUCCESS":
      if (reverts) return { label: "REVERT", tone: "busy", reason: `${AFTER_REVERT} ${FILES_STAY}` };
      if (verdict === null) return { label: "SWAPPED", tone: "plain", reason: message };
      if (verdict === "NOT_REACHED" && invocationIds.length === 0) {
        return {
          label: "SWAPPED",
          tone: "busy",
          reason: "Nothing has been called since. Prove a method that reaches the edit.",
        };
      }
      return VERDICTS[verdict];
  }
}

/** A test's JVM ends with its run, which is no loss. */
export function isSwapLost({ operation, run }: Entry): boolean {
  return operation.lost && !run?.invokeResult?.test;
}

/** What the entry is about: the method called, or else the files reloaded. */
export function subject({ operation, run }: Entry): string {
  if (run) return callName(run.invokeResult ?? run);
  const [first, ...others] = operation.changedFiles;
  if (first === undefined) return operation.reverts ? "Revert" : "Reload";
  return others.length === 0 ? fileName(first) : count(operation.changedFiles.length, "file");
}
