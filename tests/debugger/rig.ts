// A scratch project of inline Java sources, a JVM with a debug port, and an MCP client that is attached to it.
//
//   const rig = sharedRig({
//     "app.Sums": `class Sums {
//       static int run() {
//         int total = 40;
//         return total + 2; // @sum
//       }
//     }`,
//   });
//
//   test("a local can be read", async () => {
//     const { job } = await rig.stopAt("sum", "app.Sums.run");
//     expect(await rig.evaluate("total")).toBe("40");
//     expect(await rig.finish(job)).toBe("42");
//   });
//
// A source gets its package line from its key. `// @name` marks a line, once in all the sources.

import { readFileSync } from "node:fs";
import { join } from "node:path";

import { afterAll, afterEach, beforeAll, expect, onTestFinished } from "vitest";

import type * as api from "../../ui/src/backend/bindings.ts";
import {
  eventually,
  FIXTURES,
  type Jdk,
  JDK17,
  type Jvm,
  type McpSession,
  type Reply,
  Workspace,
} from "../harness/index.ts";

/** Java sources by the name of their top-level class. */
export type Sources = Record<string, string>;

export interface StartOptions {
  jdk?: Jdk;
  /** Wait at VM start. */
  suspend?: boolean;
  /** Default: `rig.Driver`, which does nothing until `run` asks. Another must print "ready", unless it is suspended. */
  main?: string;
  /** Default: a free one. */
  port?: number;
  /** Default: 127.0.0.1. */
  host?: string;
  jvmOptions?: string[];
  /** Load Hotproof's agent at launch. */
  agent?: boolean;
}

export interface RigOptions extends StartOptions {
  javacOptions?: string[];
}

/** A call that the driver was asked to make. */
export interface Job {
  /** Waits for its end. Gives the result as text, or "threw " and the exception. */
  result(): Promise<string>;
  ended(): boolean;
}

export const LOOPBACK = "127.0.0.1";
/** For polls, so that one which fails says why before its test runs out of time. */
export const SOON = { timeout: 30_000 };

/** Variables as an object of their printed values. */
export function values(variables: api.Variable[]): Record<string, string> {
  return Object.fromEntries(variables.map(({ name, value }) => [name, value]));
}

/** The stop in a reply that must have one. */
export function stopOf(reply: { stop: api.Stop | null; text?: string }): api.Stop {
  if (!reply.stop) throw new Error(`Nothing stopped:\n${reply.text ?? JSON.stringify(reply)}`);
  return reply.stop;
}

export function fileOf(className: string): string {
  return `src/${className.replaceAll(".", "/")}.java`;
}

/** One MCP client. */
export class Client {
  mcp!: McpSession;

  /** Calls a tool that must succeed. */
  async ok<Tool extends string>(tool: Tool, args: object = {}): Promise<Reply<Tool>> {
    const reply = await this.mcp.call(tool, args);
    expect(reply.error, `${tool} ${JSON.stringify(args)}`).toBeNull();
    return reply;
  }

  /** Calls a tool that must fail, and gives its error with the reply's text. */
  async fails(tool: string, args: object = {}): Promise<api.ToolError & { text: string }> {
    const { error, text } = await this.mcp.call(tool, args);
    if (!error) throw new Error(`${tool} ${JSON.stringify(args)} did not fail:\n${text}`);
    return { ...error, text };
  }

  /** The next stop, from `jdwp_resume_until_event`. */
  async next(args: object = {}): Promise<api.Stop> {
    return stopOf(await this.ok("jdwp_resume_until_event", args));
  }

  async evaluate(expression: string, args: object = {}): Promise<string | null> {
    return (await this.ok("jdwp_evaluate_expression", { expression, ...args })).value;
  }

  /** The id of the object that an expression gives. */
  async objectId(expression: string): Promise<api.ObjectRef> {
    const { objectId, text } = await this.ok("jdwp_evaluate_expression", { expression });
    if (objectId === null) throw new Error(`No object:\n${text}`);
    return objectId;
  }

  /** The newest entries of the history, or those among them that have this type. */
  async events(type?: api.EventType): Promise<api.HistoryEntry[]> {
    const { events } = await this.ok("jdwp_get_events", { count: 100 });
    return events.filter(({ eventType }) => type === undefined || eventType === type);
  }

  /** Waits until this many stops are held that this client has not seen, and presents none of them. */
  async awaitUnseen(count: number): Promise<void> {
    await expect.poll(async () => (await this.ok("jdwp_diagnose")).session?.unseenStops, SOON).toBe(count);
  }

  /** Waits for a thread of this name, which must also be as `like` says. */
  thread(name: string, like: Partial<api.Thread> = {}): Promise<api.Thread> {
    return eventually(async () => {
      const { threads } = await this.ok("jdwp_get_threads", { filter: name });
      const thread = threads.find((candidate) => candidate.name === name);
      expect(thread, name).toMatchObject(like);
      return thread ?? false;
    }, SOON.timeout);
  }

  /** A breakpoint as it stands now. */
  async breakpoint(id: api.BreakpointId): Promise<api.Breakpoint | undefined> {
    return (await this.ok("jdwp_overview")).breakpoints.find(({ breakpointId }) => breakpointId === id);
  }

  /** Steps, and gives the landing. */
  async step(kind: "over" | "into" | "out", args: object = {}): Promise<api.Stop> {
    return stopOf(await this.ok(`jdwp_step_${kind}` as const, { wait: true, ...args }));
  }

  /** Resumes, and waits for the job's result. */
  async finish(job: Job): Promise<string> {
    await this.ok("jdwp_resume");
    return job.result();
  }
}

export class Rig extends Client {
  workspace!: Workspace;
  /** The JVM that was started last. */
  jvm!: Jvm;
  readonly #sources: Sources;
  readonly #options: RigOptions;
  #jobs = 0;
  readonly #unsettled: (() => boolean)[] = [];

  constructor(sources: Sources, options: RigOptions = {}) {
    super();
    this.#sources = sources;
    this.#options = options;
  }

  /** Writes and compiles the sources, and opens the client. */
  async prepare(): Promise<this> {
    const files = Object.entries(this.#sources).map(([name, source]) => {
      const heading = name.includes(".") ? `package ${name.slice(0, name.lastIndexOf("."))};\n` : "";
      return [fileOf(name), `${heading}${source}\n`] as const;
    });
    const driver = readFileSync(join(FIXTURES, "driver/rig/Driver.java"));
    this.workspace = Workspace.create({ files: { ...Object.fromEntries(files), [fileOf("rig.Driver")]: driver } });
    await this.workspace.javac(this.#options.jdk ?? JDK17, this.#options.javacOptions);
    this.mcp = await this.workspace.mcp();
    return this;
  }

  async start(options: StartOptions = {}): Promise<Jvm> {
    const all = { ...this.#options, ...options };
    const { jdk = JDK17, suspend, main = "rig.Driver", host = LOOPBACK, port = 0, jvmOptions = [], agent } = all;
    const jdwp = `-agentlib:jdwp=transport=dt_socket,server=y,suspend=${suspend ? "y" : "n"},address=${host}:${port}`;
    this.jvm = await this.workspace.startJvm(jdk, main, {
      jvmOptions: [jdwp, ...jvmOptions],
      ready: suspend ? /Listening for transport.*\n/ : /\bready\b/,
      agent,
    });
    return this.jvm;
  }

  /** The debug address of the JVM, as the attaching tools take it. */
  get address(): { host: string; port: number } {
    const port = this.jvm.debugPort;
    if (port === undefined) throw new Error(`The JVM has named no debug port:\n${this.jvm.output()}`);
    return { host: LOOPBACK, port };
  }

  async attach(args: object = {}): Promise<Reply<"jdwp_wait_for_attach">> {
    const reply = await this.ok("jdwp_wait_for_attach", { ...this.address, ...args });
    expect(reply.status, reply.text).toBe("attached");
    return reply;
  }

  /** Prepares, starts and attaches. */
  async open(): Promise<this> {
    await this.prepare();
    await this.start();
    await this.attach();
    return this;
  }

  /** A further client of the same backend. */
  async join(): Promise<Client> {
    return Object.assign(new Client(), { mcp: await this.workspace.mcp() });
  }

  /** The line with `// @marker` as its file is now, in the form that the breakpoint tools take. */
  at(marker: string): { className: string; lineNumber: number } {
    const found = Object.keys(this.#sources).flatMap((className) =>
      this.workspace
        .read(fileOf(className))
        .split("\n")
        .flatMap((text, index) => (text.endsWith(`// @${marker}`) ? [{ className, lineNumber: index + 1 }] : [])),
    );
    if (!found[0] || found.length > 1) throw new Error(`${found.length} lines end with // @${marker}.`);
    return found[0];
  }

  line(marker: string): number {
    return this.at(marker).lineNumber;
  }

  breakAt(marker: string, args: object = {}): Promise<Reply<"jdwp_set_breakpoint">> {
    return this.ok("jdwp_set_breakpoint", { ...this.at(marker), ...args });
  }

  /** Has the driver call a static method without parameters, such as "app.Sums.run", on a new thread. */
  run(method: string, thread = "worker", jvm = this.jvm): Job {
    const number = ++this.#jobs;
    const done = new RegExp(`done ${number}: (.*)\\r?\\n`);
    jvm.send(`${number} ${method.replace(/\.(\w+)$/, " $1")} ${thread}`);
    const ended = () => done.test(jvm.output());
    this.#unsettled.push(() => ended() || !jvm.alive());
    return { result: async () => (await jvm.waitFor(done))[1] ?? "", ended };
  }

  /** Lets the jobs so far end, so that none meets a later test's breakpoint. Some are meant never to. */
  async settle(): Promise<void> {
    const jobs = this.#unsettled.splice(0);
    const giveUpAt = Date.now() + 2_000;
    await eventually(() => jobs.every((isOver) => isOver()) || Date.now() > giveUpAt);
  }

  /** Sets a breakpoint, runs the method and waits until it stops there. */
  async stopAt(marker: string, method: string, args: object = {}) {
    const { breakpointId } = await this.breakAt(marker, args);
    const job = this.run(method);
    const stop = await this.next();
    expect(stop.summary).toMatchObject({ breakpointId, at: { line: this.line(marker) } });
    return { stop, job, breakpointId, threadId: stop.summary.threadId };
  }
}

/** An attached rig for all tests of a file or `describe`. After each test it is reset and loses its marks. */
export function sharedRig(sources: Sources, options: RigOptions = {}): Rig {
  const rig = new Rig(sources, options);
  beforeAll(() => rig.open().then(() => {}));
  afterEach(async () => {
    await rig.ok("jdwp_reset");
    await rig.ok("jdwp_clear", { types: "mark" });
    await rig.settle();
  });
  afterAll(() => rig.workspace.dispose());
  return rig;
}

/** A rig that ends with the running test. Follow it with `open`, or with `prepare`, `start` and `attach`. */
export function ownRig(sources: Sources, options: RigOptions = {}): Rig {
  const rig = new Rig(sources, options);
  onTestFinished(() => rig.workspace.dispose());
  return rig;
}
