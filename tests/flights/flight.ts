// One flight, started by its documented Maven command, with the debugger attached to Surefire's JVM.

import { type ChildProcessWithoutNullStreams, spawn } from "node:child_process";

import { expect, onTestFinished } from "vitest";

import type * as api from "../../ui/src/backend/bindings.ts";
import { eventually, JDK17, type McpSession, type Workspace } from "../harness/index.ts";
import { freePort } from "../harness/port.ts";

const WAIT_MILLIS = 120_000;
const BUILD_MILLIS = 280_000;

export class Maven {
  output = "";
  /** Undefined while it runs. */
  code: number | null | undefined;
  readonly #child: ChildProcessWithoutNullStreams;

  constructor({ root, env }: Workspace, args: string[]) {
    const fastStart = { JAVA_HOME: JDK17.home, MAVEN_OPTS: "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC" };
    // A process group of its own, because a suspended Surefire JVM does not notice that Maven has ended.
    this.#child = spawn("mvn", ["--batch-mode", ...args], { cwd: root, env: { ...env, ...fastStart }, detached: true });
    for (const stream of [this.#child.stdout, this.#child.stderr]) {
      stream.setEncoding("utf8").on("data", (chunk: string) => (this.output += chunk));
    }
    this.#child.on("error", (error) => (this.output += error.message));
    this.#child.on("close", (code) => (this.code = code));
  }

  async expectFailure(symptom: string): Promise<void> {
    await eventually(() => this.code !== undefined, BUILD_MILLIS).finally(() => this.stop());
    expect(this.output).toContain("Tests run: 1, Failures: 1, Errors: 0, Skipped: 0");
    expect(this.output).toContain(symptom);
    expect(this.code).toBe(1);
  }

  async expectSuccess(): Promise<void> {
    await eventually(() => this.code !== undefined, BUILD_MILLIS).finally(() => this.stop());
    expect(this.output).toContain("Tests run: 1, Failures: 0, Errors: 0, Skipped: 0");
  }

  async stop(): Promise<void> {
    const { pid, exitCode, signalCode } = this.#child;
    if (pid !== undefined && exitCode === null && signalCode === null) process.kill(-pid, "SIGKILL");
    await eventually(() => this.code !== undefined);
  }
}

export class Flight {
  private constructor(
    private readonly workspace: Workspace,
    private readonly name: string,
    private readonly maven: Maven,
    private readonly mcp: McpSession,
  ) {}

  /** Leaves the JVM waiting at its start. */
  static async start(workspace: Workspace, name: string): Promise<Flight> {
    const port = await freePort();
    const maven = new Maven(workspace, ["--offline", "test", `-Dflight=${name}`, `-Dflight.port=${port}`]);
    onTestFinished(() => maven.stop());
    const mcp = await workspace.mcp();
    const flight = new Flight(workspace, name, maven, mcp);
    onTestFinished(async () => {
      // The backend outlives a client, and keeps the breakpoints of a JVM that has ended.
      await mcp.call("jdwp_disconnect");
      await mcp.close();
    });

    // Another program could have taken the port since it was free.
    const listening = `Listening for transport dt_socket at address: ${port}`;
    await eventually(() => maven.output.includes(listening) || maven.code !== undefined);
    expect(maven.output).toContain(listening);
    const attached = await flight.call("jdwp_wait_for_attach", { host: "127.0.0.1", port, requireVmStart: true });
    expect(attached).toMatchObject({ status: "attached", stop: { summary: { cause: "vm_start" } } });
    return flight;
  }

  /** Calls a tool that must succeed. */
  async call<Tool extends string>(tool: Tool, args: object = {}) {
    const reply = await this.mcp.call(tool, args);
    expect(reply.error, `${tool} ${JSON.stringify(args)}`).toBeNull();
    return reply;
  }

  className(simpleName: string): string {
    return `dev.hotproof.flights.${this.name}.${simpleName}`;
  }

  /** The one line of a class that holds `code`. */
  line(simpleName: string, code: string): { className: string; lineNumber: number } {
    const className = this.className(simpleName);
    const file = `src/${simpleName.endsWith("Test") ? "test" : "main"}/java/${className.replaceAll(".", "/")}.java`;
    const lines = this.workspace.read(file).split("\n");
    const numbers = lines.flatMap((line, index) => (line.includes(code) ? [index + 1] : []));
    expect(numbers, `lines of ${file} with ${code}`).toHaveLength(1);
    return { className, lineNumber: numbers[0]! };
  }

  async breakAt(simpleName: string, code: string, options: object = {}) {
    const breakpoint = await this.call("jdwp_set_breakpoint", { ...this.line(simpleName, code), ...options });
    expect(breakpoint.warnings, "the source is what the JVM runs").toEqual([]);
    return breakpoint;
  }

  logAt(simpleName: string, code: string, expression: string) {
    return this.call("jdwp_set_logpoint", { ...this.line(simpleName, code), expression });
  }

  async nextStop(): Promise<api.Stop> {
    return stopOf(await this.call("jdwp_resume_until_event", { timeoutMs: WAIT_MILLIS }));
  }

  async step(direction: "into" | "over" | "out", options: object = {}): Promise<api.Stop> {
    return stopOf(await this.call(`jdwp_step_${direction}`, { wait: true, ...options }));
  }

  async evaluate(expression: string, frameIndex = 0): Promise<string | null> {
    return (await this.call("jdwp_evaluate_expression", { expression, frameIndex })).value;
  }

  /** The summaries of one type of event, oldest first. */
  async history(type: api.EventType): Promise<string[]> {
    const { events } = await this.call("jdwp_get_events", { count: 100 });
    return events.filter(({ eventType }) => eventType === type).map(({ summary }) => summary);
  }

  /** Waits for the end of a JUnit test that the debugger has made pass. */
  pass(): Promise<void> {
    return this.maven.expectSuccess();
  }

  /** Lets the JVM run to its end, with no further stop, and checks how its JUnit test failed. */
  async land(symptom: string): Promise<void> {
    const waited = await this.call("jdwp_resume_until_event", { timeoutMs: WAIT_MILLIS });
    expect(waited.status, waited.text).toBe("vm_death");
    await this.maven.expectFailure(symptom);
  }
}

function stopOf(waited: api.Waited & { text: string }): api.Stop {
  expect(waited.status, waited.text).toBe("stopped");
  return waited.stop!;
}

export function valuesOf(variables: api.Variable[]): Record<string, string> {
  return Object.fromEntries(variables.map(({ name, value }) => [name, value]));
}
