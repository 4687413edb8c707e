import { useCallback, useState } from "react";

import type { LogRecord } from "../backend/bindings.ts";
import { type RecordKind, RecordPanel } from "../records/RecordPanel.tsx";
import { useCaptured, useCurrentConnection } from "../session/selection.ts";
import { LogDetail, LogLine } from "./LogLine.tsx";

const LEVELS = ["TRACE", "DEBUG", "INFO", "WARN", "ERROR"];

const LOGS: RecordKind<LogRecord> = {
  title: "Logs",
  noun: "log record",
  capability: "logs",
  advice: "Use the application, or prove a method that logs.",
  searched: (record) => [record.message, record.logger, record.thread, record.throwable],
  Line: LogLine,
  Detail: LogDetail,
};

export function LogsPanel() {
  const connection = useCurrentConnection();
  const { logs } = useCaptured(connection);
  const [least, setLeast] = useState(0);
  const admits = useCallback((record: LogRecord) => least === 0 || LEVELS.indexOf(record.level) >= least, [least]);
  const levels = (
    <select aria-label="Least level" value={least} onChange={(event) => setLeast(Number(event.target.value))}>
      {LEVELS.map((level, rank) => (
        <option key={level} value={rank}>
          {rank === 0 ? "All levels" : `${level}+`}
        </option>
      ))}
    </select>
  );
  return (
    <RecordPanel
      key={connection?.connectionId}
      kind={LOGS}
      connection={connection}
      feed={logs}
      admits={admits}
      tools={levels}
    />
  );
}
