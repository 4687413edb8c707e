import { Check, Minus, X } from "lucide-react";

import type { TestReport } from "../backend/bindings.ts";
import { Badge } from "../controls/status.tsx";
import { StackTrace } from "../records/StackTrace.tsx";
import { duration } from "../text/format.ts";

const MARKS = {
  PASSED: <Check aria-label="passed" className="toned" data-tone="good" />,
  FAILED: <X aria-label="failed" className="toned" data-tone="bad" />,
  SKIPPED: <Minus aria-label="skipped" className="muted" />,
};

/** What came of a JUnit run, failures first. */
export function Tests({
  report: { passed, failed, skipped, results, omittedResults, keptState },
}: {
  report: TestReport;
}) {
  return (
    <>
      <p className="line">
        {failed > 0 && <Badge tone="bad">{failed} failed</Badge>}
        {passed > 0 && <Badge tone="good">{passed} passed</Badge>}
        {skipped > 0 && <Badge>{skipped} skipped</Badge>}
      </p>
      {results.map(({ displayName, outcome, durationMillis, failure, reason }, index) => (
        <div key={index}>
          <p className="line">
            {MARKS[outcome]}
            <span>{displayName}</span>
            <span className="muted">{reason ?? duration(durationMillis)}</span>
          </p>
          {failure && <StackTrace className="thrown" text={failure.stackTrace} />}
        </div>
      ))}
      {omittedResults > 0 && <p className="muted">{omittedResults} more did not fit here.</p>}
      {keptState && <p className="muted">{keptState.replace("freshJvm: true", "The option New JVM")}</p>}
    </>
  );
}
