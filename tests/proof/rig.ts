// A plain folder of sources, running in a JVM, with the official MCP client attached.

import { expect, onTestFinished } from "vitest";

import { type Jdk, type Jvm, type JvmOptions, type McpSession, Workspace } from "../harness/index.ts";

/** Initialises the classes named as its arguments, and waits. */
const MAIN = `package app;
public class Main {
  public static void main(String[] classes) throws Exception {
    for (String name : classes) Class.forName("app." + name);
    System.out.println("ready");
    System.in.read();
  }
}
`;

export interface RigOptions extends JvmOptions {
  /** Bodies of files in the package `app`, by class name. */
  classes: Record<string, string>;
  files?: Record<string, string | Buffer>;
  /** Classes that the program leaves unloaded. */
  unloaded?: string[];
  javac?: string[];
  /** The JDK that builds it, where that is not the one that runs it. */
  builtWith?: Jdk;
  /** Runs before Hotproof attaches. */
  beforeAttach?: (workspace: Workspace) => void;
}

export const fileOf = (name: string) => `src/app/${name}.java`;

export class Rig {
  constructor(
    readonly workspace: Workspace,
    readonly jvm: Jvm,
    public mcp: McpSession,
  ) {}

  /** The caller disposes of the workspace. */
  static async start(jdk: Jdk, options: RigOptions): Promise<Rig> {
    const sources = Object.entries(options.classes).map(([name, body]) => [fileOf(name), `package app; ${body}`]);
    const files = { [fileOf("Main")]: MAIN, ...Object.fromEntries(sources), ...options.files };
    const workspace = Workspace.create({ files });
    try {
      await workspace.javac(options.builtWith ?? jdk, options.javac);
      const args = Object.keys(options.classes).filter((name) => !options.unloaded?.includes(name));
      const jvm = await workspace.startJvm(jdk, "app.Main", { args, ...options });
      options.beforeAttach?.(workspace);
      const rig = new Rig(workspace, jvm, await workspace.mcp());
      await rig.attach();
      return rig;
    } catch (error) {
      await workspace.dispose();
      throw error;
    }
  }

  static async forTest(jdk: Jdk, options: RigOptions): Promise<Rig> {
    const rig = await Rig.start(jdk, options);
    onTestFinished(() => rig.workspace.dispose());
    return rig;
  }

  async attach(): Promise<void> {
    expect((await this.mcp.call("attach_local_jvm", { pid: this.jvm.pid })).error).toBeNull();
  }

  edit(name: string, from: string, to: string): void {
    this.workspace.edit(fileOf(name), from, to);
  }

  write(name: string, body: string): void {
    this.workspace.write(fileOf(name), `package app; ${body}`);
  }

  /** `method` is `Class.method`, in the package `app`. */
  async prove(method: string, ...args: unknown[]) {
    const reply = await this.mcp.call("run_and_invoke", callOf(method, args));
    expect(reply.data, reply.error?.message).toBeDefined();
    const run = reply.data;
    return { ...run, result: run.invokeResult?.result, kinds: run.caveats.map((caveat) => caveat.kind) };
  }

  async invoke(method: string, ...args: unknown[]): Promise<string | null> {
    const reply = await this.mcp.call("invoke_java_method", callOf(method, args));
    expect(reply.error).toBeNull();
    return reply.result;
  }

  reload() {
    return this.mcp.call("compile_and_reload_modified_files", { waitMillis: 300_000 });
  }

  async operation(operationId: string) {
    return (await this.mcp.call("get_hotswap_operation", { operationId })).data;
  }
}

export function callOf(method: string, args: unknown[] = []) {
  const [name, methodName] = method.split(".");
  return { className: `app.${name}`, methodName, argsJson: JSON.stringify(args) };
}
