// The Java programs that tests compile themselves belong to no Maven module, so they are checked here.

import { existsSync, mkdtempSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join, relative } from "node:path";

import { attempt, Failure, ROOT } from "../setup/programs.js";

/**
 * @param {string} folder
 * @returns {string[]}
 */
function javaFilesUnder(folder) {
  // These need their libraries, and are checked by the tests that build them.
  if (existsSync(join(folder, "pom.xml"))) return [];
  return readdirSync(folder, { withFileTypes: true }).flatMap((entry) => {
    const path = join(folder, entry.name);
    if (entry.isDirectory()) return javaFilesUnder(path);
    return entry.name.endsWith(".java") ? [path] : [];
  });
}

/**
 * The folder in which the file's package starts.
 * @param {string} file
 */
function fixtureOf(file) {
  const parts = /^package\s+([\w.]+)\s*;/m.exec(readFileSync(file, "utf8"))?.[1]?.split(".") ?? [];
  const folder = dirname(file);
  return folder.endsWith(join("/", ...parts)) ? join(folder, ...parts.map(() => "..")) : folder;
}

export function lintFixtures() {
  const files = ["tests", "src-tauri/crates"].flatMap((folder) => javaFilesUnder(join(ROOT, folder)));
  const fixtures = files.map(fixtureOf);
  const failed = [...new Set(fixtures)].filter((fixture) => {
    console.log(relative(ROOT, fixture));
    const classes = mkdtempSync(join(tmpdir(), "hotproof-lint-"));
    const sources = files.filter((_, index) => fixtures[index] === fixture);
    const { status } = attempt(["javac", "-Xlint:all", "-Werror", "-encoding", "UTF-8", "-d", classes, ...sources]);
    rmSync(classes, { recursive: true });
    return status !== 0;
  });
  if (failed.length > 0) throw new Failure(`javac refused ${failed.map((path) => relative(ROOT, path)).join(", ")}.`);
}
