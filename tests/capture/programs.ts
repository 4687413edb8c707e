// The programs beside this file, compiled against the libraries that their pom names.

import { readFileSync } from "node:fs";
import { delimiter, join } from "node:path";

import { expect } from "vitest";

import { JDK17, type McpSession, Workspace } from "../harness/index.ts";
import { run } from "../harness/processes.ts";

export class Programs {
  readonly workspace = Workspace.create({ copyOf: "tests/capture/programs" });
  /** For a JVM that runs them. */
  jvmOptions: string[] = [];
  mcp!: McpSession;

  async build(): Promise<void> {
    const { root, env, classes } = this.workspace;
    const listing = join(root, ".libraries");
    const goal = ["--batch-mode", "--quiet", "dependency:build-classpath", `-Dmdep.outputFile=${listing}`];
    const resolved = await run("mvn", goal, { cwd: root, env });
    expect(resolved.code, resolved.stdout).toBe(0);
    const libraries = readFileSync(listing, "utf8");
    await this.workspace.javac(JDK17, ["-cp", libraries, "-proc:none", "-Xlint:all,-path", "-Werror"]);
    this.jvmOptions = [
      "-cp",
      classes + delimiter + libraries,
      "-XX:TieredStopAtLevel=1",
      "-Duser.timezone=Asia/Kolkata",
    ];
    this.mcp = await this.workspace.mcp();
  }

  async attach(pid: string): Promise<Attached> {
    const attached = await this.mcp.call("attach_local_jvm", { pid });
    expect(attached.error).toBeNull();
    return new Attached(this.mcp, attached.connectionId!);
  }

  /** How a stack trace shows the line of `app.Store` that ends in this comment. */
  placeOf(comment: string): string {
    const lines = this.workspace.read("src/main/java/app/Store.java").split("\n");
    return `(Store.java:${lines.findIndex((line) => line.endsWith(`// ${comment}`)) + 1})`;
  }
}

export class Attached {
  constructor(
    readonly mcp: McpSession,
    readonly connectionId: string,
  ) {}

  /** Calls `Class.method` of the package `app`, and gives the call with its records. */
  async call(method: string, ...args: unknown[]) {
    const [name, methodName] = method.split(".");
    const input = { connectionId: this.connectionId, className: `app.${name}`, methodName, argsJson: args };
    const { error, throwable, invocationId } = await this.mcp.call("invoke_java_method", input);
    expect(error, throwable ?? "").toBeNull();
    return this.mcp.call("get_invocation", { invocationId });
  }

  logs(filter: object = {}) {
    return this.mcp.call("read_target_application_logs", { connectionId: this.connectionId, ...filter });
  }

  sql(filter: object = {}) {
    return this.mcp.call("get_last_sql_statements", { connectionId: this.connectionId, ...filter });
  }
}
