// Where the things under test are.

import { existsSync } from "node:fs";
import { join, resolve } from "node:path";

export interface Jdk {
  name: string;
  home: string;
}

const EXECUTABLE_SUFFIX = process.platform === "win32" ? ".exe" : "";

export const REPOSITORY = resolve(import.meta.dirname, "../..");
export const FIXTURES = join(REPOSITORY, "tests/fixtures");
export const HOTPROOF_BIN = resolve(
  process.env.HOTPROOF_BIN || join(REPOSITORY, `target/debug/hotproof${EXECUTABLE_SUFFIX}`),
);

export function jdkTool(jdk: Jdk, tool: "java" | "javac" | "jar"): string {
  return join(jdk.home, "bin", tool + EXECUTABLE_SUFFIX);
}

function requireJdk(name: string): Jdk {
  const variable = `HOTPROOF_TEST_JDK${name}`;
  const jdk = { name, home: process.env[variable] ?? "" };
  if (!jdk.home || !existsSync(jdkTool(jdk, "javac"))) {
    throw new Error(`${variable} must name the home of a JDK ${name}. \`npm test\` sets it.`);
  }
  return jdk;
}

export const JDK17 = requireJdk("17");
export const JDK21 = requireJdk("21");
export const JDK25 = requireJdk("25");
export const JDKS: Jdk[] = [JDK17, JDK25];
/** Every version that the debugger supports as a target. */
export const ALL_JDKS: Jdk[] = [requireJdk("8"), requireJdk("11"), JDK17, JDK21, JDK25];

if (!existsSync(HOTPROOF_BIN)) {
  throw new Error(`${HOTPROOF_BIN} is missing. Run \`cargo build -p hotproof\`, or set HOTPROOF_BIN.`);
}
