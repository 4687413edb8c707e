// Where PostgreSQL's server programs are. Debian and Homebrew keep them off the PATH.

import { existsSync, readdirSync } from "node:fs";
import { delimiter, join } from "node:path";

const VERSIONED = ["/usr/lib/postgresql", "/opt/homebrew/opt", "/usr/local/opt", "C:\\Program Files\\PostgreSQL"];

/** The folder that holds initdb, postgres and psql, if any does. */
export function findPostgres() {
  const installed = VERSIONED.filter((parent) => existsSync(parent)).flatMap((parent) =>
    readdirSync(parent).map((name) => join(parent, name, "bin")),
  );
  const ending = process.platform === "win32" ? ".exe" : "";
  return [...installed, ...(process.env.PATH ?? "").split(delimiter)].find((folder) =>
    ["initdb", "postgres", "psql"].every((program) => existsSync(join(folder, program + ending))),
  );
}
