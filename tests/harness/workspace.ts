// A scratch project with its own Hotproof home, and everything that a test starts in it.

import {
  cpSync,
  existsSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  realpathSync,
  writeFileSync,
} from "node:fs";
import { rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { basename, dirname, join, relative, resolve } from "node:path";

import { HOTPROOF_BIN, type Jdk, jdkTool, REPOSITORY } from "./environment.ts";
import { JDWP_OPTION, Jvm, type JvmOptions } from "./jvm.ts";
import { McpSession } from "./mcp.ts";
import { endIfMarked, type Environment, type Finished, isRunning, run, type RunOptions } from "./processes.ts";

export interface WorkspaceOptions {
  /** Contents by path in the project, written after the copy. */
  files?: Record<string, string | Buffer>;
  /** A folder to start from, absolute or relative to the repository. Its build output is left behind. */
  copyOf?: string;
}

const SOURCE_FOLDER = /^src[\\/](main[\\/](java|resources)[\\/])?/;

const QUICK_START = ["-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC"];

export class Workspace {
  /** The project. Its path has a space. */
  readonly root: string;
  /** HOTPROOF_HOME. */
  readonly home: string;
  /** Where `javac` puts classes and resources, outside the project. */
  readonly classes: string;
  readonly env: Environment;
  readonly #scratch = realpathSync(mkdtempSync(join(tmpdir(), "hotproof-test-")));
  readonly #commands = new AbortController();
  /** Those seen so far, since the line that names one leaves its bounded log. */
  readonly #backends = new Map<number, string>();
  readonly #jvms: Jvm[] = [];
  readonly #sessions: McpSession[] = [];

  private constructor() {
    this.root = join(this.#scratch, "my project");
    this.home = join(this.#scratch, "home");
    this.classes = join(this.#scratch, "classes");
    const inherited = Object.entries(process.env).filter(([name]) => !/^(NO_COLOR|CLICOLOR.*)$/.test(name));
    this.env = {
      ...(Object.fromEntries(inherited) as Environment),
      HOTPROOF_HOME: this.home,
      MAVEN_OPTS: QUICK_START.join(" "),
    };
    mkdirSync(this.root);
  }

  static create({ files = {}, copyOf }: WorkspaceOptions = {}): Workspace {
    const workspace = new Workspace();
    if (copyOf !== undefined) {
      const isBuildOutput = (path: string) => basename(path) === "target" && existsSync(join(path, "../pom.xml"));
      cpSync(resolve(REPOSITORY, copyOf), workspace.root, { recursive: true, filter: (path) => !isBuildOutput(path) });
    }
    for (const [path, content] of Object.entries(files)) workspace.write(path, content);
    return workspace;
  }

  read(path: string): string {
    return readFileSync(join(this.root, path), "utf8");
  }

  write(path: string, content: string | Buffer): void {
    mkdirSync(dirname(join(this.root, path)), { recursive: true });
    writeFileSync(join(this.root, path), content);
  }

  /** Replaces the one occurrence of `from`. All other bytes stay, whatever the file's encoding. */
  edit(path: string, from: string, to: string): void {
    const bytes = readFileSync(join(this.root, path));
    const start = bytes.indexOf(from);
    if (start < 0 || start !== bytes.lastIndexOf(from)) {
      throw new Error(`${path} must hold ${JSON.stringify(from)} exactly once:\n${bytes.toString()}`);
    }
    const rest = bytes.subarray(start + Buffer.byteLength(from));
    this.write(path, Buffer.concat([bytes.subarray(0, start), Buffer.from(to), rest]));
  }

  /**
   * Compiles every source, with `-g` and as UTF-8 unless `options` say otherwise. Other files are copied beside the
   * classes, without a leading `src/` or `src/main/resources/`.
   */
  async javac(jdk: Jdk, options: string[] = []): Promise<void> {
    const files = readdirSync(this.root, { recursive: true, withFileTypes: true })
      .filter((entry) => entry.isFile())
      .map((entry) => relative(this.root, join(entry.parentPath, entry.name)))
      .filter((path) => !path.startsWith("."));
    const sources = files.filter((path) => path.endsWith(".java"));
    const debug = options.some((option) => option.startsWith("-g")) ? [] : ["-g"];
    const encoding = options.includes("-encoding") ? [] : ["-encoding", "UTF-8"];
    const args = ["-J-XX:TieredStopAtLevel=1", ...debug, ...encoding, ...options, "-d", this.classes, ...sources];
    // The javac of JDK 8 does not make its output folder.
    mkdirSync(this.classes, { recursive: true });
    const { code, stderr } = await run(jdkTool(jdk, "javac"), args, this.#runOptions());
    if (code !== 0) throw new Error(`javac ${jdk.name} failed:\n${stderr}`);
    for (const resource of files.filter((path) => !sources.includes(path))) {
      cpSync(join(this.root, resource), join(this.classes, resource.replace(SOURCE_FOLDER, "")));
    }
  }

  /** Runs what `javac` made, and waits for the program to be ready. A `-cp` in `jvmOptions` wins. */
  async startJvm(jdk: Jdk, mainClass: string, options: JvmOptions = {}): Promise<Jvm> {
    const args = [
      ...(options.fullSpeed ? [] : QUICK_START),
      ...(options.jdwp ? [JDWP_OPTION] : []),
      ...(options.agent ? [await this.#agentOption()] : []),
      "-cp",
      this.classes,
      ...(options.jvmOptions ?? []),
      mainClass,
      ...(options.args ?? []),
    ];
    const jvm = new Jvm(jdkTool(jdk, "java"), args, this.#runOptions());
    this.#jvms.push(jvm);
    await jvm.waitFor(options.ready ?? /\bready\b/);
    return jvm;
  }

  /** Starts `hotproof mcp` with these flags. */
  mcp(env: Environment = {}, flags: string[] = []): Promise<McpSession> {
    const session = new McpSession(this.#runOptions({ env }), flags);
    this.#sessions.push(session);
    return session.open();
  }

  /** Runs a terminal command in the project. */
  hotproof(args: string[], options: Partial<RunOptions> = {}): Promise<Finished> {
    return run(HOTPROOF_BIN, args, this.#runOptions(options));
  }

  /** The backends of this home that are alive, from their logs, so that one which is shutting down counts too. */
  backends(): { pid: number; project: string }[] {
    const starts = [...this.backendLog().matchAll(/serving project=(.*) pid=(\d+)/g)];
    for (const [, project = "", pid] of starts) this.#backends.set(Number(pid), project);
    return [...this.#backends].map(([pid, project]) => ({ pid, project })).filter(({ pid }) => isRunning(pid));
  }

  backendLog(): string {
    const logs = this.#listHome("backends").flatMap((folder) =>
      ["backend.old.log", "backend.log"].map((name) => join(folder, name)),
    );
    return logs.map((log) => (existsSync(log) ? readFileSync(log, "utf8") : "")).join("");
  }

  /** Ends everything that was started here, backends and the programs they launched included, and deletes the files. */
  async dispose(): Promise<void> {
    this.#commands.abort();
    await Promise.all(this.#sessions.map((session) => session.close()));
    try {
      await Promise.all(this.backends().map(({ pid, project }) => endIfMarked(pid, project, "SIGTERM")));
    } finally {
      await Promise.all(this.#jvms.map((jvm) => jvm.stop()));
      // A backend that a test killed could not stop its programs.
      const launched = this.#listHome("agents").map((file) => Number.parseInt(basename(file)));
      await Promise.all(launched.filter((pid) => pid > 0).map((pid) => endIfMarked(pid, this.#scratch, "SIGKILL")));
      await rm(this.#scratch, { recursive: true, force: true, maxRetries: 5 });
    }
  }

  #listHome(name: string): string[] {
    const folder = join(this.home, name);
    return existsSync(folder) ? readdirSync(folder).map((entry) => join(folder, entry)) : [];
  }

  #runOptions(options: Partial<RunOptions> = {}): RunOptions {
    return { cwd: this.root, signal: this.#commands.signal, ...options, env: { ...this.env, ...options.env } };
  }

  async #agentOption(): Promise<string> {
    const { code, stdout, stderr } = await this.hotproof(["agent"]);
    if (code !== 0) throw new Error(`hotproof agent failed:\n${stderr}`);
    return stdout.trim();
  }
}
