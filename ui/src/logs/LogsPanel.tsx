import { useCallback, useState } from "react";

import type { LogRecord } from "../backend/bindings.ts";
import { CallFilter } from "../records/CallFilter.tsx";
import { NotCaptured } from "../records/NotCaptured.tsx";
import { type RecordKind, RecordPanel } from "../records/RecordPanel.tsx";
import { useCaptured, useCurrentConnection, useSelection } from "../session/selection.ts";
import { LogDetail, LogLine } from "./LogLine.tsx";

const LEVELS = ["TRACE", "DEBUG", "INFO", "WARN", "ERROR"];

const LOGS: RecordKind<LogRecord> = {
  title: "Logs",
  noun: "log record",
  searched: ({ message, logger, thread, throwable, mdc }) => [
    message,
    logger,
    thread,
    throwable,
    ...Object.values(mdc ?? {}),
  ],
  Line: LogLine,
  Detail: LogDetail,
};

export function LogsPanel() {
  const connection = useCurrentConnection();
  const logs = useCaptured(connection, "logs");
  const call = useSelection((selection) => selection.invocationId);
  const [least, setLeast] = useState(0);
  const admits = useCallback(
    ({ level, invocationId }: LogRecord) =>
      (call === null || invocationId === call) && (least === 0 || LEVELS.indexOf(level) >= least),
    [least, call],
  );
  return (
    <RecordPanel
      key={connection?.connectionId}
      kind={LOGS}
      feed={logs}
      admits={admits}
      tools={
        <>
          <select aria-label="Least level" value={least} onChange={(event) => setLeast(Number(event.target.value))}>
            {LEVELS.map((level, rank) => (
              <option key={level} value={rank}>
                {rank === 0 ? "All levels" : `${level}+`}
              </option>
            ))}
          </select>
          <CallFilter connection={connection} />
        </>
      }
      nothing={
        <NotCaptured
          connection={connection}
          capability="logs"
          noun={LOGS.noun}
          advice="Use the application, or call a method that logs."
        />
      }
    />
  );
}
