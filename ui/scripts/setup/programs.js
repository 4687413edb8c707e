// Finding and running other programs. The scripts are plain JavaScript, so that they run before `npm ci`.

import { spawnSync } from "node:child_process";
import { existsSync } from "node:fs";
import { homedir } from "node:os";
import { delimiter, isAbsolute, join, relative } from "node:path";
import { fileURLToPath } from "node:url";

export const ROOT = fileURLToPath(new URL("../../..", import.meta.url));
/** Where the programs that tests need are installed. */
export const CACHE = join(process.env.XDG_CACHE_HOME || join(homedir(), ".cache"), "hotproof");
export const WINDOWS = process.platform === "win32";

/** An expected failure, whose message says what to do. */
export class Failure extends Error {}

/** @param {() => void | Promise<void>} script */
export async function main(script) {
  try {
    await script();
  } catch (error) {
    if (!(error instanceof Failure)) throw error;
    console.error(`\n${error.message}`);
    process.exitCode = 1;
  }
}

/** @param {string} title */
export function announce(title) {
  console.log(`\n==> ${title}`);
}

/** @param {string} program */
export function which(program) {
  const folders = isAbsolute(program) ? [""] : (process.env.PATH ?? "").split(delimiter).filter(Boolean);
  const endings = WINDOWS ? [".exe", ".cmd", ".bat"] : [""];
  return folders.flatMap((folder) => endings.map((ending) => join(folder, program + ending))).find(existsSync);
}

/**
 * Runs a command to its end, in the repository and on this terminal unless `options` say otherwise.
 * @param {string[]} command
 * @param {import("node:child_process").SpawnSyncOptions} [options]
 */
export function attempt([program = "", ...given], options = {}) {
  const path = which(program) ?? program;
  // Windows runs npm.cmd and mvn.cmd only through its shell.
  const shell = /\.(cmd|bat)$/i.test(path);
  const [file = "", ...rest] = [path, ...given].map((word) => (shell ? `"${word}"` : word));
  const result = spawnSync(file, rest, { cwd: ROOT, stdio: "inherit", shell, ...options });
  return { status: result.status, output: String(result.stdout ?? ""), error: result.error };
}

/**
 * @param {string[]} command
 * @param {import("node:child_process").SpawnSyncOptions} [options]
 */
export function run(command, options) {
  const { status, output, error } = attempt(command, options);
  if (status === 0) return output;
  const cause = error?.message ?? (status === null ? "it was interrupted" : `exit code ${status}`);
  const shown = command.map((word) => (word.startsWith(ROOT) ? relative(ROOT, word) : word)).join(" ");
  throw new Failure(`${output}Failed (${cause}): ${shown}`);
}

/**
 * Runs a command, and returns its standard output.
 * @param {string[]} command
 * @param {import("node:child_process").SpawnSyncOptions} [options]
 */
export function outputOf(command, options) {
  return run(command, { stdio: ["ignore", "pipe", "inherit"], ...options });
}

/** @param {string[]} command */
export function succeeds(command) {
  return attempt(command, { stdio: "ignore" }).status === 0;
}

/**
 * Runs every check, also after one has failed, and then fails with their names.
 * @param {Record<string, () => unknown>} checks
 */
export function runChecks(checks) {
  const failed = [];
  for (const [name, check] of Object.entries(checks)) {
    announce(name);
    try {
      check();
    } catch (error) {
      if (!(error instanceof Failure)) throw error;
      console.error(error.message);
      failed.push(name);
    }
  }
  if (failed.length > 0) throw new Failure(`Failed: ${failed.join("; ")}`);
  announce("All passed");
}
