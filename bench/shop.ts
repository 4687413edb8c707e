// The shop as Maven builds it, run from its class folder at full speed.

import { readdirSync } from "node:fs";
import { delimiter, join } from "node:path";

import { expect } from "vitest";

import { jdkTool } from "../tests/harness/environment.ts";
import { eventually, JDK17, type Jvm, type JvmOptions, Workspace } from "../tests/harness/index.ts";
import { freePort } from "../tests/harness/port.ts";
import { run } from "../tests/harness/processes.ts";

export const QUOTE_PATH = "/quote?sku=KETTLE&quantity=10";

export class BuiltShop {
  readonly workspace = Workspace.create({ copyOf: "sandbox/shop" });
  readonly env = { ...this.workspace.env, JAVA_HOME: JDK17.home, MAVEN_OPTS: "" };
  classPath = "";

  async build(): Promise<void> {
    await this.run("mvn", ["--batch-mode", "--quiet", "package"]);
    const target = join(this.workspace.root, "target");
    await this.run(jdkTool(JDK17, "jar"), ["xf", "shop.jar", "BOOT-INF/lib"], target);
    const jars = readdirSync(join(target, "BOOT-INF/lib")).map((jar) => join(target, "BOOT-INF/lib", jar));
    this.classPath = [join(target, "classes"), ...jars].join(delimiter);
  }

  /** Runs a program that must succeed, and gives what it printed. */
  async run(program: string, args: string[], cwd = this.workspace.root): Promise<string> {
    const { code, stdout, stderr } = await run(program, args, { cwd, env: this.env });
    expect(code, stdout + stderr).toBe(0);
    return stdout;
  }

  /** Returns once it has served a quote. */
  async start({ args = [], ...options }: JvmOptions = {}): Promise<{ jvm: Jvm; port: number }> {
    const port = await freePort();
    const jvm = await this.workspace.startJvm(JDK17, "dev.hotproof.shop.ShopApplication", {
      fullSpeed: true,
      jvmOptions: ["-cp", this.classPath],
      args: [`--server.port=${port}`, ...args],
      ready: /^/,
      ...options,
    });
    await eventually(async () => (await fetch(`http://127.0.0.1:${port}${QUOTE_PATH}`)).ok);
    return { jvm, port };
  }
}
