// Running programs to their end, and watching processes that are no children of ours.

import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { existsSync, readFileSync } from "node:fs";
import { text } from "node:stream/consumers";

import { eventually } from "./eventually.ts";

export type Environment = Record<string, string>;

export interface Finished {
  /** Null when a signal ended it. */
  code: number | null;
  stdout: string;
  stderr: string;
}

export interface RunOptions {
  cwd: string;
  env: Environment;
  stdin?: string;
  signal?: AbortSignal;
}

export async function run(program: string, args: string[], { stdin, ...options }: RunOptions): Promise<Finished> {
  const child = spawn(program, args, options);
  // A program need not read its input.
  child.stdin.on("error", () => {}).end(stdin);
  const [stdout, stderr] = await Promise.all([text(child.stdout), text(child.stderr), once(child, "close")]);
  return { code: child.exitCode, stdout, stderr };
}

/** Empty for a process that has ended, also one that nobody has reaped. */
function commandLine(pid: number | string): string {
  if (!existsSync("/proc/self")) {
    const listed = spawnSync("ps", ["-ww", "-o", "command=", "-p", String(pid)], { encoding: "utf8" });
    if (listed.error) throw listed.error;
    return listed.stdout.includes("<defunct>") ? "" : listed.stdout.trim();
  }
  try {
    return readFileSync(`/proc/${pid}/cmdline`, "utf8");
  } catch {
    return "";
  }
}

export function isRunning(pid: number | string): boolean {
  return commandLine(pid) !== "";
}

/** Signals a pid from a reply. That of a failed call is null, and as 0 it would reach every process of the test run. */
export function signalProcess(pid: number | string, signal: NodeJS.Signals): void {
  if (!(Number(pid) > 1)) throw new Error(`Not the id of a process: ${pid}`);
  process.kill(Number(pid), signal);
}

/** Ends `pid` and waits for it, but only while its command line holds `mark`: a pid can be given out again. */
export async function endIfMarked(pid: number, mark: string, signal: NodeJS.Signals): Promise<void> {
  const ours = () => commandLine(pid).includes(mark);
  try {
    if (ours()) process.kill(pid, signal);
  } catch (error) {
    if (ours()) throw error;
  }
  await eventually(() => !ours());
}
