// The Gradle that the tests build projects with.

import { existsSync } from "node:fs";
import { join } from "node:path";

import { announce, CACHE, Failure, run, which } from "./programs.js";

const VERSION = "9.3.1";
const PREFIX = join(CACHE, "gradle");

/** The path of the `gradle` program, which is installed from conda-forge if it is missing and micromamba is there. */
export function provideGradle() {
  const chosen = process.env.HOTPROOF_TEST_GRADLE;
  if (chosen && !existsSync(chosen)) throw new Failure(`HOTPROOF_TEST_GRADLE is ${chosen}, which does not exist.`);
  const installed = join(PREFIX, "bin", "gradle");
  if (!chosen && !existsSync(installed) && which("micromamba")) {
    announce(`Installing Gradle ${VERSION} in ${PREFIX}`);
    const channel = ["--override-channels", "-c", "conda-forge"];
    // Its one dependency is a JDK.
    run(["micromamba", "create", "-y", "-p", PREFIX, "--no-deps", ...channel, `gradle=${VERSION}`]);
  }
  const program = chosen || (existsSync(installed) ? installed : which("gradle"));
  if (!program) throw new Failure("Gradle 9 is needed and was not found. Install it, or set HOTPROOF_TEST_GRADLE.");
  return program;
}
