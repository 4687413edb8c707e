// A program of programs/src on one web server, which Hotproof attaches to after it has served a request.

import { readFileSync } from "node:fs";
import { delimiter, join } from "node:path";

import { expect } from "vitest";

import { type Jdk, type Jvm, type McpSession, Workspace } from "../harness/index.ts";
import { run } from "../harness/processes.ts";
import type * as api from "../../ui/src/backend/bindings.ts";

export const WORK_FILE = "src/app/Work.java";

/** Class paths by module of programs/pom.xml. */
export async function resolveLibraries(modules: string[]): Promise<Map<string, string>> {
  const poms = Workspace.create({ copyOf: "tests/http/programs" });
  try {
    const goal = ["-B", "-q", "-pl", modules.join(), "dependency:build-classpath", "-Dmdep.outputFile=libraries"];
    const resolved = await run("mvn", goal, { cwd: poms.root, env: poms.env });
    expect(resolved.code, resolved.stdout).toBe(0);
    return new Map(modules.map((module) => [module, poms.read(`${module}/libraries`)]));
  } finally {
    await poms.dispose();
  }
}

export interface SiteOptions {
  jdk: Jdk;
  main: string;
  /** Under programs/src, beside the main class and Work. */
  files?: string[];
  /** Packages that have another name on this server. */
  renamed?: Record<string, string>;
  /** Load the agent at launch, so that the server's classes are hooked as they load. */
  agent?: boolean;
}

export class Site {
  readonly workspace: Workspace;
  jvm!: Jvm;
  mcp!: McpSession;
  port = 0;

  constructor(readonly options: SiteOptions) {
    const source = (path: string) =>
      Object.entries(options.renamed ?? {}).reduce(
        (text, [from, to]) => text.replaceAll(from, to),
        readFileSync(join(import.meta.dirname, "programs/src", path), "utf8"),
      );
    const paths = ["app/Work.java", `app/${options.main}.java`, ...(options.files ?? [])];
    this.workspace = Workspace.create({
      files: Object.fromEntries(paths.map((path) => [`src/${path}`, source(path)])),
    });
  }

  async start(libraries: string): Promise<void> {
    const { jdk, main, agent = false } = this.options;
    await this.workspace.javac(jdk, ["-cp", libraries, "-proc:none", "-Xlint:all,-path,-classfile", "-Werror"]);
    this.jvm = await this.workspace.startJvm(jdk, `app.${main}`, {
      jvmOptions: ["-cp", this.workspace.classes + delimiter + libraries],
      args: ["--server.port=0", "--server.address=127.0.0.1"],
      ready: /ready on \d+\s/,
      jdwp: true,
      agent,
    });
    this.port = Number((await this.jvm.waitFor(/ready on (\d+)/))[1]);
    expect(await this.browse("/plain")).toBe("old handler");
    this.mcp = await this.workspace.mcp();
    expect((await this.mcp.call("attach_local_jvm", { pid: this.jvm.pid })).error).toBeNull();
  }

  editEveryStage(before = "old", after = "new"): void {
    this.workspace.write(WORK_FILE, this.workspace.read(WORK_FILE).replaceAll(`"${before}"`, `"${after}"`));
  }

  /** As a browser would, on a connection that it keeps. */
  async browse(path: string): Promise<string> {
    return (await fetch(`http://127.0.0.1:${this.port}${path}`)).text();
  }

  async request(http: object, more: object = {}) {
    const reply = await this.mcp.call("run_and_invoke", { http, ...more });
    expect(reply.data?.invokeResult, reply.error?.message).toBeTruthy();
    const call = reply.data.invokeResult!;
    return { ...reply.data, call, response: call.response, ...stagesOf(reply.data) };
  }
}

/** The stages whose new code was counted, and those that logged, in alphabetical order. */
export function stagesOf(of: { changedMethods: api.ChangedMethod[]; logs?: api.LogRecord[] }) {
  const ran = of.changedMethods.flatMap((method) => Array<string>(method.ran ?? 0).fill(method.methodName));
  const logged = (of.logs ?? []).filter((record) => record.logger === "work").map((record) => record.message);
  return { ran: ran.toSorted(), logged: logged.toSorted() };
}

export function only(...stages: string[]) {
  return { ran: stages.toSorted(), logged: stages.toSorted() };
}
