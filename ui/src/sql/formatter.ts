// A worker that lays a statement out. The formatter cannot load in the page, whose Object.prototype is frozen.

import { type DialectOptions, formatDialect, mysql, plsql, postgresql, sqlite, transactsql } from "sql-formatter";

const DIALECTS: Record<string, DialectOptions> = {
  mysql,
  mariadb: mysql,
  sqlite,
  sqlserver: transactsql,
  oracle: plsql,
};

addEventListener("message", ({ data: { sql, dbType } }: MessageEvent<{ sql: string; dbType: string }>) => {
  try {
    const dialect = DIALECTS[dbType.toLowerCase()] ?? postgresql;
    postMessage({ sql, text: formatDialect(sql, { dialect, indentStyle: "tabularLeft" }) });
  } catch {
    // What the formatter cannot read stays as it is.
  }
});
