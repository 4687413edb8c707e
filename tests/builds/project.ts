// A project with a real build, and what its tests do to it.

import { existsSync, readdirSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";

import { expect } from "vitest";

import { JDK17, type McpSession, Workspace } from "../harness/index.ts";
import { Jvm } from "../harness/jvm.ts";
import { endIfMarked, run } from "../harness/processes.ts";

export const QUICK_JVM = "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC";
const shop = readFileSync(join(import.meta.dirname, "../../sandbox/shop/pom.xml"), "utf8");
export const BOOT_VERSION = /<version>(.*?)</.exec(shop)![1]!;

/** A wrapper that notes each of its runs, outside the project. */
export const wrapperOf = (program: string) => `echo run >> ../runs\nexec "${program}" "$@"\n`;

/** `coordinates` are `group:artifact`, with `:version` where no parent gives one. */
export function artifact(tag: string, coordinates: string, body = ""): string {
  const [group, name, version] = coordinates.split(":");
  const named = `<groupId>${group}</groupId><artifactId>${name}</artifactId>`;
  return `<${tag}>${named}${version ? `<version>${version}</version>` : ""}${body}</${tag}>`;
}

export const rootPom = (body: string) => artifact("project", "t:all:1", `<modelVersion>4.0.0</modelVersion>${body}`);

export const modulePom = (name: string, body = "") =>
  artifact("project", `t:${name}`, `<modelVersion>4.0.0</modelVersion>${artifact("parent", "t:all:1")}${body}`);

export class Project {
  readonly workspace: Workspace;
  mcp!: McpSession;
  #connectionId: string | undefined;
  readonly #builds: Jvm[] = [];
  readonly #forks: number[] = [];

  constructor(files: Record<string, string | Buffer>) {
    this.workspace = Workspace.create({ files });
    this.workspace.env.JAVA_HOME = JDK17.home;
  }

  async open(): Promise<void> {
    this.mcp = await this.workspace.mcp();
  }

  /** How often Hotproof has run the wrapper. */
  get runs(): number {
    const file = join(this.workspace.root, "../runs");
    return existsSync(file) ? readFileSync(file, "utf8").split("\n").length - 1 : 0;
  }

  /** Every file but the sources, with the time when it was written. */
  output(): string[] {
    const { root } = this.workspace;
    const paths = readdirSync(root, { recursive: true, encoding: "utf8" }).filter((path) => !/(^|\/)src\b/.test(path));
    return paths.map((path) => `${path} ${statSync(join(root, path)).mtimeMs}`).toSorted();
  }

  async maven(...args: string[]): Promise<void> {
    const { root, env } = this.workspace;
    const built = await run("mvn", ["--batch-mode", "--quiet", ...args], { cwd: root, env });
    expect(built.code, built.stdout).toBe(0);
  }

  /** Starts a build that forks a JVM, and attaches to that once it has printed `ready PID`. */
  async attachToFork(program: string, args: string[]): Promise<{ build: Jvm; pid: number }> {
    const build = new Jvm(program, args, { cwd: this.workspace.root, env: this.workspace.env });
    this.#builds.push(build);
    const pid = Number((await build.waitFor(/ready (\d+)\s/))[1]);
    this.#forks.push(pid);
    await this.attach(pid);
    return { build, pid };
  }

  async attach(pid: number | string) {
    const attached = await this.mcp.call("attach_local_jvm", { pid: String(pid) });
    expect(attached.error).toBeNull();
    this.#connectionId = attached.connectionId;
    return attached;
  }

  async launch(configurationName: string): Promise<number> {
    const launched = await this.mcp.call("execute_debug_tools_run_configuration", { configurationName });
    expect(launched.error).toBeNull();
    this.#connectionId = launched.connectionId;
    return Number(launched.pid);
  }

  /** `method` is a class's qualified name, a dot and a method's name. */
  async prove(method: string, args: object = [], more: object = {}) {
    const [, className, methodName] = /(.*)\.(.*)/.exec(method)!;
    const call = { connectionId: this.#connectionId, className, methodName, argsJson: JSON.stringify(args) };
    const reply = await this.mcp.call("run_and_invoke", { ...call, waitMillis: 300_000, ...more });
    expect(reply.data?.hotswap, reply.error?.message).toBeDefined();
    const { verdict, reason, invokeResult, hotswap, caveats } = reply.data;
    const seen = { verdict, result: invokeResult?.result, swapped: hotswap.reloadedClasses };
    return { ...reply.data, seen, why: `${reason} ${JSON.stringify([hotswap.diagnostics, caveats, reply.error])}` };
  }

  /** Proves an edit that must swap these classes and no others. */
  async expectProven(method: string, args: object, result: string, swapped: string[], more: object = {}) {
    const proof = await this.prove(method, args, more);
    expect(proof.seen, proof.why).toEqual({ verdict: "PROVEN", result, swapped });
    expect(proof.hotswap.readBack).toBe(swapped.length > 0 ? "FULL" : null);
    return proof;
  }

  /** Ends a JVM that was started for this project. */
  stop(pid: number): Promise<void> {
    return endIfMarked(pid, "java", "SIGTERM");
  }

  async dispose(): Promise<void> {
    // A JVM that is held at a breakpoint may not end.
    await this.mcp?.close();
    await Promise.all(this.#forks.map((pid) => this.stop(pid)));
    await Promise.all(this.#builds.map((build) => build.stop()));
    await this.workspace.dispose();
  }
}
