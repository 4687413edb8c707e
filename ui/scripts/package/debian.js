// The parts of the .deb that come from the programs themselves.

import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";

import { Failure, outputOf, which } from "../setup/programs.js";

const COMPLETIONS = {
  bash: "/usr/share/bash-completion/completions/hotproof",
  fish: "/usr/share/fish/vendor_completions.d/hotproof.fish",
  zsh: "/usr/share/zsh/vendor-completions/_hotproof",
};

/** Tauri lists these itself. */
const WEB_VIEW = /^lib(webkit2gtk|gtk-3)-/;

/**
 * @param {string} backend
 * @param {string} desktop
 * @param {string} folder where files may be written
 */
export function debianSettings(backend, desktop, folder) {
  const files = Object.entries(COMPLETIONS).map(([shell, installed]) => {
    const script = join(folder, `completions.${shell}`);
    writeFileSync(script, outputOf([backend, "completions", shell]));
    return [installed, script];
  });
  return { files: Object.fromEntries(files), depends: libraries([backend, desktop], folder) };
}

/**
 * The packages that these programs link to, each with the oldest version that will do.
 * @param {string[]} programs
 * @param {string} folder
 */
function libraries(programs, folder) {
  if (!which("dpkg-shlibdeps")) {
    throw new Failure("A .deb is made on Debian or Ubuntu, with dpkg-dev installed. Elsewhere, use `npm run build`.");
  }
  // It runs only in a source package.
  mkdirSync(join(folder, "debian"));
  writeFileSync(join(folder, "debian/control"), "Source: hotproof\n");
  const listed = outputOf(["dpkg-shlibdeps", "-O", "--warnings=0", ...programs], { cwd: folder });
  const packages = listed.trim().replace("shlibs:Depends=", "").split(", ");
  return packages.filter((name) => !WEB_VIEW.test(name));
}
