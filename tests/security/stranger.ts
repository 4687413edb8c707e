// Another user of this machine: nobody, or where the tests are not root, one of this user's subordinate ids.

import { type ChildProcessWithoutNullStreams, spawn } from "node:child_process";

import { onTestFinished } from "vitest";

import { type Finished, run } from "../harness/processes.ts";

const BECOME = ["setpriv", "--reuid=65534", "--regid=65534", "--clear-groups"];
const ENTER = process.getuid?.() === 0 ? [] : ["unshare", "--map-auto", "--map-root-user"];
const OPTIONS = { cwd: "/", env: { PATH: "/usr/bin:/bin", LC_ALL: "C" } };

export function asStranger(...command: string[]): Promise<Finished> {
  return run("env", [...ENTER, ...BECOME, ...command], OPTIONS);
}

/** The stranger's socat, between its standard streams and `address`. It ends with the test at the latest. */
export class Socat {
  heard = "";
  log = "";
  ended = false;
  readonly #child: ChildProcessWithoutNullStreams;

  constructor(address: string, says: Buffer = Buffer.alloc(0)) {
    this.#child = spawn("env", [...ENTER, ...BECOME, "socat", "-d", "-d", "-t0", "STDIO", address], OPTIONS);
    this.#child.stdout.on("data", (chunk) => (this.heard += chunk));
    this.#child.stderr.on("data", (chunk) => (this.log += chunk));
    this.#child.stdin.on("error", () => {}).write(says);
    this.#child.on("close", () => (this.ended = true));
    onTestFinished(() => void this.#child.kill());
  }
}
