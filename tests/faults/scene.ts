// A small running program, the three moments at which a fault can hit it, and what must hold afterwards.

import { readFileSync } from "node:fs";
import { delimiter } from "node:path";

import { afterAll, afterEach, beforeAll, expect } from "vitest";

import { type Client, fileOf, type Job, Rig, SOON, type Sources } from "../debugger/rig.ts";
import { eventually, isRunning, type Reply, signalProcess } from "../harness/index.ts";
import { Gates, type Held } from "./gates.ts";

export const RELOAD = "compile_and_reload_modified_files";
export const SLOW = "Till.slow()";
export const RUN = { className: "app.Till", methodName: "run" };

/** Each edit raises the number in both parts, so half a swap shows in the result of `run`. */
const SOURCES = {
  "app.Till": `public class Till {
    public static String run() {
      int first = First.part(); // @stop
      return first + "+" + Second.part();
    }
    static int slow() {
      gates.Gate.pass("method");
      return 7;
    }
  }`,
  "app.First": `@gates.Gate.Slow class First {
    static int part() {
      return 1; // @first
    }
  }`,
  "app.Second": "class Second { static int part() { return 1; } }",
  "app.Health": `class Health {
    static Object suspended() {
      return java.util.Arrays.stream(java.lang.management.ManagementFactory.getThreadMXBean().dumpAllThreads(false, false))
          .filter(thread -> thread.isSuspended()).map(thread -> thread.getThreadName()).toList();
    }
  }`,
};

export async function kill(pid: number | string): Promise<void> {
  signalProcess(pid, "SIGKILL");
  await eventually(() => !isRunning(pid));
}

export class Scene extends Rig {
  gates!: Gates;
  /** The number that the sources have. */
  version = 1;
  readonly #jvmOptions: string[];

  constructor(sources: Sources, javacOptions: string[], jvmOptions: string[]) {
    super({ ...SOURCES, ...sources }, { javacOptions });
    this.#jvmOptions = jvmOptions;
  }

  /** Starts a JVM on the classes of version 1, with all of them loaded. */
  async startProgram(): Promise<void> {
    const classPath = [this.workspace.classes, this.gates.jar].join(delimiter);
    await this.start({ jvmOptions: [`-javaagent:${this.gates.jar}`, "-cp", classPath, ...this.#jvmOptions] });
    expect(await this.result()).toBe("1+1");
  }

  async attachLocally(): Promise<void> {
    // A JVM listens again a moment after its debugger has gone.
    await eventually(async () => {
      expect((await this.ok("attach_local_jvm", { pid: this.jvm.pid })).message).toContain("and the debugger");
    }, SOON.timeout);
  }

  get backend(): number {
    const [only, ...others] = this.workspace.backends();
    if (!only || others.length > 0) throw new Error(`There should be one backend:\n${this.workspace.backendLog()}`);
    return only.pid;
  }

  /** What `run` gives once the sources are in. */
  get edited(): string {
    return `${this.version}+${this.version}`;
  }

  result(): Promise<string> {
    return this.run("app.Till.run").result();
  }

  edit(): void {
    const [before, after] = [this.version, ++this.version];
    for (const name of ["app.First", "app.Second"]) {
      this.workspace.edit(fileOf(name), `return ${before};`, `return ${after};`);
    }
  }

  /** Holds every thread, at a breakpoint of this client. */
  async atStop(client: Client = this): Promise<Job> {
    await client.ok("jdwp_set_breakpoint", this.at("stop"));
    const job = this.run("app.Till.run");
    expect((await client.next()).summary).toMatchObject({ allThreads: true, at: { line: this.line("stop") } });
    return job;
  }

  async inEvaluation(client: Client = this) {
    const job = await this.atStop(client);
    const arrival = this.gates.hold("method");
    const reply = client.mcp.call("jdwp_evaluate_expression", { expression: SLOW });
    return { job, ...(await held(arrival, reply)) };
  }

  /** The JVM is redefining both classes, and the program is paused for the sake of a breakpoint in one. */
  async inSwap(client: Client = this) {
    await client.ok("jdwp_set_breakpoint", this.at("first"));
    this.edit();
    return held(this.gates.hold("redefinition"), client.mcp.call("run_and_invoke", RUN));
  }

  inCompile(client: Client = this) {
    this.edit();
    return held(this.gates.hold("compiler"), client.mcp.call("run_and_invoke", RUN));
  }

  /** The program itself says that none of its threads is suspended, and runs one whole version. */
  async expectUnharmed(result = this.edited): Promise<void> {
    await expect.poll(() => this.run("app.Health.suspended").result(), SOON).toBe("[]");
    const seen = async () => {
      const now = await this.result();
      if (!/^(\d+)\+\1$/.test(now)) throw new Error(`Half a swap: ${now}`);
      return now;
    };
    await seen();
    await expect.poll(seen, SOON).toBe(result);
  }

  async expectDebuggable(): Promise<void> {
    await this.ok("jdwp_reset");
    const job = await this.atStop();
    expect(await this.evaluate(SLOW)).toBe("7");
    await this.ok("jdwp_reset");
    expect(await job.result()).toMatch(/^(\d+)\+\1$/);
  }

  /** Swaps in what the sources have, and calls it. */
  async prove(verdict = "PROVEN") {
    const { data, text } = await this.ok("run_and_invoke", RUN);
    expect([data.verdict, data.invokeResult?.result], text).toEqual([verdict, this.edited]);
    return data;
  }
}

/** Waits until the request has led to the gate. A killed client never gets the reply. */
async function held<Tool extends string>(arrival: Promise<Held>, reply: Promise<Reply<Tool>>) {
  const early = reply.then(({ text }) => Promise.reject(new Error(`It ended before the gate:\n${text}`)));
  return { ...(await Promise.race([arrival, early])), reply };
}

export interface SceneOptions {
  sources?: Sources;
  jvmOptions?: string[];
  /** For the backend. */
  env?: Record<string, string>;
}

/** One scene for all tests of a file. Its program runs, and nothing is attached. */
export function sharedScene({ sources = {}, jvmOptions = [], env }: SceneOptions = {}): Scene {
  const javacOptions = ["-proc:none"];
  const scene = new Scene(sources, javacOptions, jvmOptions);
  beforeAll(async () => {
    scene.gates = await Gates.open();
    javacOptions.push("-cp", scene.gates.jar);
    await scene.prepare();
    scene.workspace.write("lib/gates.jar", readFileSync(scene.gates.jar));
    if (env) {
      await scene.mcp.close();
      await eventually(() => scene.workspace.backends().length === 0);
      scene.mcp = await scene.workspace.mcp(env);
    }
    await scene.startProgram();
  });
  afterEach(() => scene.gates.releaseAll());
  afterAll(() => Promise.all([scene.gates.dispose(), scene.workspace.dispose()]));
  return scene;
}
