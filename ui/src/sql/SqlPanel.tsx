import { Layers } from "lucide-react";
import { useCallback, useState } from "react";

import { IconButton } from "../controls/IconButton.tsx";
import { CallFilter } from "../records/CallFilter.tsx";
import { NotCaptured } from "../records/NotCaptured.tsx";
import { type RecordKind, RecordPanel } from "../records/RecordPanel.tsx";
import { useCaptured, useCurrentConnection, useSelection } from "../session/selection.ts";
import { foldRepeats, type Statement } from "./groups.ts";
import { SqlDetail, SqlLine } from "./SqlLine.tsx";

const SQL: RecordKind<Statement> = {
  title: "SQL",
  noun: "statement",
  searched: (record) => [record.sql, record.caller, record.thread, record.error],
  Line: SqlLine,
  Detail: SqlDetail,
};

export function SqlPanel() {
  const connection = useCurrentConnection();
  const sql = useCaptured(connection, "sql");
  const call = useSelection((selection) => selection.invocationId);
  const [grouped, setGrouped] = useState(true);
  const admits = useCallback(({ invocationId }: Statement) => call === null || invocationId === call, [call]);
  return (
    <RecordPanel
      key={connection?.connectionId}
      kind={SQL}
      feed={sql}
      admits={admits}
      fold={grouped ? foldRepeats : undefined}
      tools={
        <>
          <CallFilter connection={connection} />
          <IconButton icon={Layers} label="Group N+1" aria-pressed={grouped} onClick={() => setGrouped(!grouped)} />
        </>
      }
      nothing={
        <NotCaptured
          connection={connection}
          capability="sql"
          noun={SQL.noun}
          advice="Use the application, or call a method that runs a query."
        />
      }
    />
  );
}
