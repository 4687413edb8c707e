// A PostgreSQL server of the test's own, on a free loopback port.

import { type ChildProcess, execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { chownSync, mkdtempSync } from "node:fs";
import { rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { promisify } from "node:util";

import { findPostgres } from "../../ui/scripts/setup/postgres.js";
import { eventually } from "../harness/index.ts";
import { freePort } from "../harness/port.ts";

const execute = promisify(execFile);
/** PostgreSQL refuses to run as root. */
const NOBODY = process.getuid?.() === 0 ? { uid: 65534, gid: 65534 } : undefined;

function program(name: string): string {
  const folder = findPostgres();
  if (!folder) throw new Error("PostgreSQL's server is needed. On Linux `npm test` installs it.");
  return join(folder, name);
}

export class Postgres {
  readonly #folder = mkdtempSync(join(tmpdir(), "hotproof-postgres-"));
  #port = 0;
  #server?: ChildProcess;

  get url(): string {
    return `jdbc:postgresql://127.0.0.1:${this.#port}/postgres?user=test`;
  }

  async start(): Promise<void> {
    if (NOBODY) chownSync(this.#folder, NOBODY.uid, NOBODY.gid);
    const options = { ...NOBODY, cwd: this.#folder };
    const initial = ["--username=test", "--auth=trust", "--encoding=UTF8", "--locale=C", "--no-sync"];
    await execute(program("initdb"), ["-D", this.#folder, ...initial], options);
    this.#port = await freePort();
    const settings = ["-h", "127.0.0.1", "-p", String(this.#port), "-k", "", "-F"];
    this.#server = spawn(program("postgres"), ["-D", this.#folder, ...settings], { ...options, stdio: "ignore" });
    await eventually(() => this.paste("select 1"));
  }

  /** Runs text in psql, in a time zone that is not the program's, and gives the first column of what it returns. */
  async paste(sql: string): Promise<string> {
    const target = ["-h", "127.0.0.1", "-p", String(this.#port), "-U", "test", "postgres"];
    const env = { ...process.env, PGTZ: "Pacific/Auckland", PGCLIENTENCODING: "UTF8" };
    const { stdout } = await execute(program("psql"), ["-XqAt", "-c", sql, ...target], { env });
    return stdout.replace(/\|.*/g, "").trim();
  }

  async stop(): Promise<void> {
    if (this.#server?.exitCode === null && this.#server.kill("SIGINT")) await once(this.#server, "exit");
    await rm(this.#folder, { recursive: true, force: true });
  }
}
