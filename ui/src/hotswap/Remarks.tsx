import { Badge } from "../controls/status.tsx";
import type { Entry } from "../session/session.ts";

/** What must be read beside a verdict, wherever one is shown. */
export function Remarks({ entry }: { entry: Entry }) {
  return (
    <>
      {entry.run?.invokeResult?.state === "THREW" && <Badge tone="bad">threw</Badge>}
      {entry.operation.lost && <Badge>lost</Badge>}
    </>
  );
}
