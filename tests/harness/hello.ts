// The hello fixture as a workspace that ends with its test.

import { randomBytes } from "node:crypto";
import { rmSync } from "node:fs";
import { join } from "node:path";

import { onTestFinished } from "vitest";

import { JDK17 } from "./environment.ts";
import type { Jvm, JvmOptions } from "./jvm.ts";
import { Workspace } from "./workspace.ts";

export const GREETER = "hello.Greeter";
export const GREETER_FILE = "src/hello/Greeter.java";

export interface Hello {
  workspace: Workspace;
  /** The name of its run configuration, and of its main class. */
  main: string;
  start(options?: JvmOptions): Promise<Jvm>;
}

/** The main class gets a name of its own, so that no other JVM on this machine passes for this project's. */
export function hello(): Hello {
  const workspace = Workspace.create({ copyOf: "tests/fixtures/hello" });
  onTestFinished(() => workspace.dispose());
  const main = `Main${randomBytes(4).toString("hex")}`;
  workspace.write(`src/hello/${main}.java`, workspace.read("src/hello/Main.java").replaceAll("Main", main));
  rmSync(join(workspace.root, "src/hello/Main.java"));

  let compiled: Promise<void> | undefined;
  const start = async (options?: JvmOptions) => {
    await (compiled ??= workspace.javac(JDK17));
    return workspace.startJvm(JDK17, `hello.${main}`, options);
  };
  return { workspace, main, start };
}
