// A target JVM that a test started.

import { type ChildProcessWithoutNullStreams, spawn } from "node:child_process";

import { eventually } from "./eventually.ts";
import type { RunOptions } from "./processes.ts";

export interface JvmOptions {
  jvmOptions?: string[];
  /** Listen for a debugger on a free loopback port. */
  jdwp?: boolean;
  /** Load Hotproof's agent at launch. */
  agent?: boolean;
  /** Keep the default compilers and collector, as a benchmark must. Tests take those that start fastest. */
  fullSpeed?: boolean;
  /** Arguments for the main method. */
  args?: string[];
  /** What it prints once it is up. Default: the word "ready". */
  ready?: RegExp;
}

export const JDWP_OPTION = "-agentlib:jdwp=transport=dt_socket,server=y,suspend=n,address=127.0.0.1:0";

export class Jvm {
  readonly pid: string;
  readonly #child: ChildProcessWithoutNullStreams;
  #output = "";
  #ended = false;

  constructor(java: string, args: string[], { cwd, env }: RunOptions) {
    this.#child = spawn(java, args, { cwd, env });
    this.pid = String(this.#child.pid);
    for (const stream of [this.#child.stdout, this.#child.stderr]) {
      stream.setEncoding("utf8").on("data", (chunk: string) => (this.#output += chunk));
    }
    for (const source of [this.#child, this.#child.stdin]) {
      source.on("error", (error) => (this.#output += `\n${error.message}\n`));
    }
    this.#child.on("close", () => (this.#ended = true));
  }

  /** The port that it announced last; a JVM listens anew after a debugger has left. Undefined without `jdwp`. */
  get debugPort(): number | undefined {
    const port = [...this.#output.matchAll(/Listening for transport dt_socket at address: (\d+)/g)].at(-1)?.[1];
    return port === undefined ? undefined : Number(port);
  }

  /** Its standard output and error so far. */
  output(): string {
    return this.#output;
  }

  /** Waits until `pattern` occurs anywhere in the output, and gives the match. Fails at once if the JVM ends. */
  async waitFor(pattern: string | RegExp): Promise<RegExpMatchArray> {
    const expression = typeof pattern === "string" ? pattern.replace(/[^\w\s]/g, "\\$&") : pattern;
    const find = () => this.#output.match(expression);
    await eventually(() => find() !== null || this.#ended).catch(() => {});
    const match = find();
    if (match) return match;
    throw new Error(`The JVM ${this.#ended ? "ended without" : "is late in"} printing ${pattern}:\n${this.#output}`);
  }

  send(line: string): void {
    this.#child.stdin.write(`${line}\n`);
  }

  alive(): boolean {
    return this.#child.exitCode === null && this.#child.signalCode === null;
  }

  /** Asks first, so that the JVM removes its files. */
  async stop(): Promise<void> {
    this.#child.kill("SIGTERM");
    const force = setTimeout(() => this.#child.kill("SIGKILL"), 5_000);
    await eventually(() => !this.alive()).finally(() => clearTimeout(force));
  }
}
