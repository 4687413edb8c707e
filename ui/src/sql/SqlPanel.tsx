import type { SqlRecord } from "../backend/bindings.ts";
import { type RecordKind, RecordPanel } from "../records/RecordPanel.tsx";
import { useCaptured, useCurrentConnection } from "../session/selection.ts";
import { SqlDetail, SqlLine } from "./SqlLine.tsx";

const SQL: RecordKind<SqlRecord> = {
  title: "SQL",
  noun: "statement",
  capability: "sql",
  advice: "Use the application, or prove a method that runs a query.",
  searched: (record) => [record.sql, record.caller, record.thread, record.error],
  Line: SqlLine,
  Detail: SqlDetail,
};

export function SqlPanel() {
  const connection = useCurrentConnection();
  const { sql } = useCaptured(connection);
  return <RecordPanel key={connection?.connectionId} kind={SQL} connection={connection} feed={sql} />;
}
