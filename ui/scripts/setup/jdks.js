// The JDKs that the tests run on.

import { spawnSync } from "node:child_process";
import { existsSync, readdirSync, readFileSync, realpathSync } from "node:fs";
import { homedir } from "node:os";
import { dirname, join } from "node:path";

import { announce, CACHE, Failure, run, which, WINDOWS } from "./programs.js";

const INSTALLED_HERE = join(CACHE, "jdks");

const PARENTS = [
  "/usr/lib/jvm",
  "/usr/lib64/jvm",
  "/usr/java",
  "/opt",
  "/opt/java",
  "/opt/homebrew/opt",
  "/usr/local/opt",
  "/Library/Java/JavaVirtualMachines",
  ...["Library/Java/JavaVirtualMachines", ".jdks", ".sdkman/candidates/java", ".gradle/jdks"].map((folder) =>
    join(homedir(), folder),
  ),
  ...["Java", "Eclipse Adoptium", "Microsoft", "Zulu", "Amazon Corretto"].map((vendor) =>
    join(process.env.ProgramFiles ?? "C:\\Program Files", vendor),
  ),
  INSTALLED_HERE,
];

/** Where a JDK's home lies in its folder: on macOS, under Homebrew, in a conda environment, or plainly. */
const HOMES = ["Contents/Home", "libexec/openjdk.jdk/Contents/Home", "lib/jvm", "Library/lib/jvm", ""];

/**
 * The Java version of the JDK at `home`, or undefined when there is none: a JRE does not count.
 * @param {string} home
 */
function versionAt(home) {
  const release = join(home, "release");
  const javac = join(home, "bin", WINDOWS ? "javac.exe" : "javac");
  if (!existsSync(javac)) return undefined;
  if (existsSync(release)) return Number(/^JAVA_VERSION="(?:1\.)?(\d+)/m.exec(readFileSync(release, "utf8"))?.[1]);
  // conda-forge's older builds have no release file. The header tells a home from a folder of links, such as /usr.
  if (!existsSync(join(home, "include", "jni.h"))) return undefined;
  return Number(/^javac (?:1\.)?(\d+)/m.exec(spawnSync(javac, ["-version"]).output?.join("\n"))?.[1]);
}

/** @param {string} folder */
function childrenOf(folder) {
  try {
    return readdirSync(folder).map((name) => join(folder, name));
  } catch {
    return [];
  }
}

/** @param {number} version */
function search(version) {
  const javac = which("javac");
  const named = [process.env.JAVA_HOME, javac && dirname(dirname(realpathSync(javac)))];
  const installed = PARENTS.flatMap(childrenOf).flatMap((folder) => HOMES.map((home) => join(folder, home)));
  return [...named, ...installed].find((home) => home && versionAt(home) === version);
}

/**
 * The home of JDK `version`, which is installed from conda-forge if it is missing and micromamba is there.
 * @param {number} version
 */
export function provideJdk(version) {
  const variable = `HOTPROOF_TEST_JDK${version}`;
  const chosen = process.env[variable];
  if (chosen && versionAt(chosen) !== version) {
    throw new Failure(`${variable} is ${chosen}, which is not the home of a JDK ${version}. Correct it or unset it.`);
  }
  let home = chosen || search(version);
  if (!home && which("micromamba")) {
    announce(`Installing JDK ${version} in ${INSTALLED_HERE}`);
    const prefix = join(INSTALLED_HERE, String(version));
    run(["micromamba", "create", "-y", "-p", prefix, "--override-channels", "-c", "conda-forge", `openjdk=${version}`]);
    home = search(version);
  }
  if (!home)
    throw new Failure(`JDK ${version} is needed and was not found. Install it, or set ${variable} to its home.`);
  return home;
}
