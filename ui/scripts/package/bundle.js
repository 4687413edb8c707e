// Bundles the built programs with Tauri's CLI. What is fixed about a package is in src-tauri/package.conf.json.

import { copyFileSync, existsSync, mkdirSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";

import { Failure, outputOf, ROOT, WINDOWS } from "../setup/programs.js";
import { builtProgram, npmTool } from "../setup/workspace.js";
import { debianSettings } from "./debian.js";

const ICON_SIZES = [32, 64, 128, 256, 512];
const SUFFIX = WINDOWS ? ".exe" : "";

/**
 * Returns the paths of the packages.
 * @param {"debug" | "release"} profile
 */
export function bundle(profile) {
  const [backend, desktop] = [builtProgram(profile, "hotproof"), builtProgram(profile, "hotproof-desktop")];
  const missing = [backend, desktop].find((program) => !existsSync(program + SUFFIX));
  if (missing) throw new Failure(`${missing} has not been built. Leave --no-build out.`);
  const [parts, bundles] = [join(dirname(backend), "bundle-parts"), join(dirname(backend), "bundle")];
  for (const folder of [parts, bundles]) rmSync(folder, { recursive: true, force: true });
  mkdirSync(parts);

  // Compressing a debug build would take most of the time.
  const compression = profile === "debug" ? { type: "none" } : { type: "gzip", level: 6 };
  const settings = {
    externalBin: [sidecar(backend, parts)],
    icon: icons(parts),
    ...(process.platform === "linux" && {
      linux: { deb: { ...debianSettings(backend, desktop, parts), compression } },
    }),
  };
  const generated = join(parts, "generated.conf.json");
  writeFileSync(generated, JSON.stringify({ bundle: settings }));
  const overlays = [join(ROOT, "src-tauri/package.conf.json"), generated].flatMap((file) => ["--config", file]);
  npmTool("tauri", "bundle", "--ci", "--no-binary-patching", ...(profile === "debug" ? ["--debug"] : []), ...overlays);

  const written = readdirSync(bundles).flatMap((kind) =>
    readdirSync(join(bundles, kind)).map((name) => join(bundles, kind, name)),
  );
  return written.filter((file) => /\.(deb|dmg|exe)$/.test(file));
}

/**
 * Tauri wants a sidecar's file to end in the target triple, and its setting not to.
 * @param {string} backend
 * @param {string} folder
 */
function sidecar(backend, folder) {
  const triple = outputOf(["rustc", "--print", "host-tuple"]).trim();
  copyFileSync(backend + SUFFIX, join(folder, `hotproof-${triple}${SUFFIX}`));
  return join(folder, "hotproof");
}

/** @param {string} folder */
function icons(folder) {
  const sources = join(ROOT, "src-tauri/icons");
  npmTool("tauri", "icon", join(sources, "icon.svg"), "--output", folder, "--png", ICON_SIZES.join(","));
  return [...ICON_SIZES.map((size) => join(folder, `${size}x${size}.png`)), join(sources, "icon.ico")];
}
