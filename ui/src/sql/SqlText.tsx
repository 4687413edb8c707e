// A statement in colour, and laid out for reading.

import { useEffect, useState } from "react";

/** A longer statement would take the formatter too long. */
const FORMATTED_CHARACTERS = 10_000;

const KEYWORDS = `select|insert|update|delete|merge|into|values|set|from|where|and|or|not|in|is|null|like|between|exists
|join|left|right|inner|outer|cross|on|as|group|order|by|having|asc|desc|limit|offset|fetch|first|rows|only|for|union|all
|distinct|case|when|then|else|end|with|returning|create|alter|drop|table|call|commit|rollback`.replaceAll("\n", "");
const TOKEN = new RegExp(`('(?:[^']|'')*'|\\b\\d[\\d.]*\\b|\\b(?:${KEYWORDS})\\b)`, "i");

let formatter: Worker | undefined;

/** The statement as it is, until it has been laid out. */
export function useFormatted(sql: string, dbType: string): string {
  const [done, setDone] = useState<{ sql: string; text: string } | null>(null);
  useEffect(() => {
    if (sql.length > FORMATTED_CHARACTERS) return;
    const worker = (formatter ??= new Worker(new URL("./formatter.ts", import.meta.url)));
    const take = ({ data }: MessageEvent<typeof done>) => setDone(data);
    worker.addEventListener("message", take);
    worker.postMessage({ sql, dbType }, []);
    return () => worker.removeEventListener("message", take);
  }, [sql, dbType]);
  return done?.sql === sql ? done.text : sql;
}

export function SqlText({ sql }: { sql: string }) {
  if (sql.length > 2 * FORMATTED_CHARACTERS) return sql;
  return sql.split(TOKEN).map((piece, index) => {
    if (index % 2 === 0) return piece;
    const kind = piece.startsWith("'") ? "string" : /^\d/.test(piece) ? "number" : "keyword";
    return (
      <span key={index} className={`code-${kind}`}>
        {piece}
      </span>
    );
  });
}
