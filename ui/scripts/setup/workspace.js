// Building the parts of the repository.

import { existsSync, readFileSync } from "node:fs";
import { join, resolve } from "node:path";

import { announce, ROOT, run } from "./programs.js";

export const MAVEN_MODULES = [
  "src-tauri/jvm/agent",
  "src-tauri/jvm/compiler",
  "src-tauri/jvm/junit",
  "src-tauri/jvm/maven",
  "sandbox/shop",
  "sandbox/flights",
];

/**
 * @param {string} module
 * @param {string[]} goals
 */
export function maven(module, ...goals) {
  run(["mvn", "--batch-mode", "--no-transfer-progress", ...goals], { cwd: join(ROOT, module) });
}

/** @param {string[]} command a program of an installed npm package, with its arguments */
export function npmTool(...command) {
  run(["npm", "exec", "--no", "--", ...command]);
}

/**
 * @param {string} file
 * @returns {Record<string, {version?: string, optional?: boolean}>}
 */
function packagesIn(file) {
  return existsSync(join(ROOT, file)) ? JSON.parse(readFileSync(join(ROOT, file), "utf8")).packages : {};
}

export function installNodeModules() {
  const installed = packagesIn("node_modules/.package-lock.json");
  const wanted = Object.entries(packagesIn("package-lock.json")).filter(([path, { optional }]) => path && !optional);
  if (wanted.every(([path, { version }]) => installed[path]?.version === version)) return;
  announce("Installing npm packages");
  run(["npm", "ci", "--include=dev"]);
}

/**
 * Builds the UI, and then every program. Cargo picks features for all that it builds at once, so every command that
 * includes the window names the whole workspace, and the dependencies are compiled once.
 * @param {string[]} cargoFlags
 */
export function buildEverything(...cargoFlags) {
  installNodeModules();
  announce("Building the UI");
  npmTool("vite", "build", "ui", "--logLevel", "warn");
  announce("Building hotproof and hotproof-desktop (the first build takes several minutes)");
  run(["cargo", "build", "--locked", "--workspace", ...cargoFlags]);
}

/**
 * @param {"debug" | "release"} profile
 * @param {"hotproof" | "hotproof-desktop"} name
 */
export function builtProgram(profile, name) {
  return resolve(ROOT, process.env.CARGO_TARGET_DIR || "target", profile, name);
}
