import { Badge } from "../controls/status.tsx";
import type { Entry } from "../session/session.ts";
import { isSwapLost } from "./judgement.ts";

/** What must be read beside a verdict, wherever one is shown. */
export function Remarks({ entry }: { entry: Entry }) {
  const call = entry.run?.invokeResult;
  return (
    <>
      {call?.state === "THREW" && <Badge tone="bad">{call.test ? "failed" : "threw"}</Badge>}
      {isSwapLost(entry) && <Badge>lost</Badge>}
    </>
  );
}
