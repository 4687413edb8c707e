// The MCP servers under comparison, ours and the peers that `--peer` names, behind one way to drive them.

import { setTimeout } from "node:timers/promises";

import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { expect, onTestFinished } from "vitest";

import { HOTPROOF_BIN, JDK17, type Jvm, Workspace } from "../tests/harness/index.ts";

const host = "127.0.0.1";
const HEAD_START_MILLIS = 200;
const OURS = 'exec "$HOTPROOF_BIN" mcp';
const PEERS = JSON.parse(process.env.HOTPROOF_BENCH_PEERS ?? "[]") as string[];

/** Shell commands, ours first. */
export const COMMANDS = [OURS, ...PEERS.map((command) => `exec ${command}`)];

/** The benchmarks' programs, compiled. */
export async function programs(): Promise<Workspace> {
  const workspace = Workspace.create({ copyOf: "bench/src" });
  onTestFinished(() => workspace.dispose());
  await workspace.javac(JDK17, ["-Xlint:all", "-Werror"]);
  return workspace;
}

export function startDepot(workspace: Workspace): Promise<Jvm> {
  return workspace.startJvm(JDK17, "bench.Depot", { jdwp: true, fullSpeed: true });
}

/** The line of `bench.Depot` that ends in `// @mark`. */
export function lineOf(workspace: Workspace, mark: string): number {
  const lines = workspace.read("bench/Depot.java").split("\n");
  return lines.findIndex((line) => line.endsWith(`// @${mark}`)) + 1;
}

export class Server {
  name = "";
  readonly isOurs: boolean;
  readonly #client = new Client({ name: "hotproof-bench", version: "0" });
  readonly #transport: StdioClientTransport;
  #tools: string[] = [];

  private constructor(command: string, { root, env }: Workspace) {
    this.isOurs = command === OURS;
    const options = { cwd: root, env: { ...env, HOTPROOF_BIN }, stderr: "ignore" } as const;
    this.#transport = new StdioClientTransport({ command: "sh", args: ["-c", command], ...options });
  }

  /** Starts it, and waits for its list of tools. */
  static async start(command: string, workspace: Workspace): Promise<Server> {
    const server = new Server(command, workspace);
    onTestFinished(() => server.close());
    await server.#client.connect(server.#transport);
    server.#tools = (await server.#client.listTools()).tools.map(({ name }) => name);
    server.name = server.#client.getServerVersion()?.name ?? command;
    return server;
  }

  get pid(): number {
    return this.#transport.pid!;
  }

  /** It has the tools of mcp-jdwp-java, as Hotproof has. */
  get evaluates(): boolean {
    return this.#tools.includes("jdwp_evaluate_expression");
  }

  /** Those, or the tools of jdwp-mcp. Of any other server only the start is measured. */
  get debugs(): boolean {
    return this.evaluates || this.#tools.includes("debug.attach");
  }

  async attach(port: number): Promise<void> {
    await this.#call(this.evaluates ? "jdwp_wait_for_attach" : "debug.attach", { host, port });
  }

  async breakAt(line: number): Promise<void> {
    if (this.evaluates) await this.#call("jdwp_set_breakpoint", { className: "bench.Depot", lineNumber: line });
    else await this.#call("debug.set_breakpoint", { class_pattern: "bench.Depot", line });
  }

  /** Goes on to the next stop and reads its stack and locals, with the fewest calls that do. */
  async nextStop(jvm: Jvm, isStopped: boolean): Promise<string> {
    if (!this.evaluates && isStopped) await this.#call("debug.continue");
    const waiting = this.#call(this.evaluates ? "jdwp_resume_until_event" : "debug.wait_for_event");
    // jdwp-mcp misses a stop that comes before its wait.
    await setTimeout(HEAD_START_MILLIS);
    jvm.send("serve");
    let text = await waiting;
    if (!this.isOurs) text += await this.#call(this.evaluates ? "jdwp_get_breakpoint_context" : "debug.snapshot");
    expect(text, `${this.name} shows the stack and locals`).toMatch(/serve[^]*quantity|quantity[^]*serve/);
    return text;
  }

  async listThreads(): Promise<void> {
    expect(await this.#call(this.evaluates ? "jdwp_get_threads" : "debug.list_threads")).toContain("idle-");
  }

  async stoppedThread(): Promise<number> {
    const text = await this.#call("jdwp_get_current_thread");
    const id = /(?:ID[=:] ?|thread ?(?:id )?#?)(\d+)/i.exec(text)?.[1];
    expect(id, text).toBeDefined();
    return Number(id);
  }

  evaluate(threadId: number, expression: string): Promise<string> {
    return this.#call("jdwp_evaluate_expression", { threadId, expression });
  }

  close(): Promise<void> {
    return this.#client.close();
  }

  async #call(name: string, args: Record<string, unknown> = {}): Promise<string> {
    const { content, isError } = await this.#client.callTool({ name, arguments: args }, undefined, {
      timeout: 300_000,
    });
    const text = (content as { text: string }[]).map((block) => block.text).join("\n");
    if (isError) throw new Error(`${name} of ${this.name} failed:\n${text}`);
    return text;
  }
}
