// The life of a project's backend: who starts it, who shares it, and what ends it.

import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdirSync, readdirSync, readFileSync, statSync } from "node:fs";
import { dirname, join } from "node:path";

import { expect, test } from "vitest";

import {
  eventually,
  GREETER,
  hello,
  HOTPROOF_BIN,
  isRunning,
  type McpSession,
  signalProcess,
  type Workspace,
} from "./harness/index.ts";

const CONNECTIONS = "list_debug_tools_connections";
const LAUNCH = "execute_debug_tools_run_configuration";
const NO_STAY = { HOTPROOF_TERMINAL_STAY_SECONDS: "0" };

function onlyBackend(workspace: Workspace): number {
  const [backend, ...others] = workspace.backends();
  if (!backend || others.length > 0) throw new Error(`There should be one backend:\n${workspace.backendLog()}`);
  return backend.pid;
}

async function joined(workspace: Workspace): Promise<McpSession> {
  const mcp = await workspace.mcp();
  expect((await mcp.call(CONNECTIONS)).error).toBeNull();
  return mcp;
}

function departures(workspace: Workspace): number {
  return workspace.backendLog().split("a client left").length - 1;
}

function socketOf(home: string): string {
  const [folder = ""] = readdirSync(join(home, "backends"));
  const record = readFileSync(join(home, "backends", folder, "backend.json"), "utf8");
  return (JSON.parse(record) as { address: string }).address;
}

test("clients that start at once share one backend, and its connections", async () => {
  const { workspace, start } = hello();
  const jvm = await start();
  const [first, second] = await Promise.all([workspace.mcp(), workspace.mcp()]);
  const commands = [1, 2, 3].map(() => workspace.hotproof(["call", CONNECTIONS]));
  const [attached] = await Promise.all([first.call("attach_local_jvm", { pid: jvm.pid }), second.call(CONNECTIONS)]);

  expect((await Promise.all(commands)).map(({ code }) => code)).toEqual([0, 0, 0]);
  expect(workspace.backendLog().match(/serving/g)).toHaveLength(1);
  expect((await second.call(CONNECTIONS)).connections).toMatchObject([{ connectionId: attached.connectionId }]);
});

test("the backend outlives its starter, and ends with the last client, stopping only what it launched", async () => {
  const { workspace, main, start } = hello();
  const [starter, last] = [await joined(workspace), await joined(workspace)];
  const backend = onlyBackend(workspace);
  const attached = await start();
  await starter.call("attach_local_jvm", { pid: attached.pid });
  const launched = await starter.call(LAUNCH, { configurationName: main });

  await starter.close();
  await eventually(() => departures(workspace) === 1);
  expect((await last.call(CONNECTIONS)).connections.map(({ active }) => active)).toEqual([true, true]);
  expect(isRunning(launched.pid)).toBe(true);

  await last.close();
  await eventually(() => !isRunning(backend));
  expect({ launched: isRunning(launched.pid), attached: attached.alive() }).toEqual({
    launched: false,
    attached: true,
  });
});

test("killing the starter's whole process group spares the backend, which sees that client leave", async () => {
  const { workspace } = hello();
  const starter = spawn(HOTPROOF_BIN, ["mcp"], { cwd: workspace.root, env: workspace.env, detached: true });
  const clientInfo = { name: "raw", version: "0" };
  for (const message of [
    { id: 1, method: "initialize", params: { protocolVersion: "2025-06-18", capabilities: {}, clientInfo } },
    { method: "notifications/initialized" },
    { id: 2, method: "tools/call", params: { name: CONNECTIONS } },
  ]) {
    starter.stdin.write(`${JSON.stringify({ jsonrpc: "2.0", ...message })}\n`);
  }
  await eventually(() => workspace.backendLog().includes("a client joined"));
  const other = await joined(workspace);
  const backend = onlyBackend(workspace);

  process.kill(-Number(starter.pid), "SIGKILL");
  // This also waits for its pipes, which the backend must not hold.
  starter.stdout.resume();
  await once(starter, "close");
  await eventually(() => departures(workspace) === 1);
  expect((await other.call(CONNECTIONS)).error).toBeNull();
  expect(onlyBackend(workspace)).toBe(backend);

  process.kill(other.pid, "SIGKILL");
  await eventually(() => !isRunning(backend));
});

test("a killed backend fails the call under way without repeating it, and the next request gets a new one", async () => {
  const { workspace, start } = hello();
  const [jvm, mcp] = await Promise.all([start({ jdwp: true }), workspace.mcp()]);
  await mcp.call("attach_local_jvm", { pid: jvm.pid });
  const killed = onlyBackend(workspace);
  const hanging = mcp.call("invoke_java_method", { className: GREETER, methodName: "hang", timeoutMillis: 600_000 });
  await jvm.waitFor("hanging");

  process.kill(killed, "SIGKILL");
  const { error } = await hanging;
  expect(error).toMatchObject({ code: "INTERNAL_ERROR", retryable: false });
  expect(error?.message).toBe("The backend went away before it answered invoke_java_method.");
  expect(existsSync(socketOf(workspace.home))).toBe(true);

  expect((await mcp.call("attach_local_jvm", { pid: jvm.pid })).error).toBeNull();
  expect(onlyBackend(workspace)).not.toBe(killed);
  const greeting = await mcp.call("invoke_java_method", { className: GREETER, methodName: "greet", argsJson: '["x"]' });
  expect(greeting.result).toBe("Hello, x");
  expect(jvm.output().match(/hanging/g)).toHaveLength(1);
});

test("SIGTERM stops the launched program before the backend ends", async () => {
  const { workspace, main } = hello();
  const { pid } = await (await workspace.mcp()).call(LAUNCH, { configurationName: main });
  const [backend, socket] = [onlyBackend(workspace), socketOf(workspace.home)];
  expect(isRunning(pid)).toBe(true);

  process.kill(backend, "SIGTERM");
  await eventually(() => !isRunning(backend));
  expect({ program: isRunning(pid), socket: existsSync(socket) }).toEqual({ program: false, socket: false });
});

test("commands that arrive while a backend is ending all get an answer", async () => {
  const { workspace } = hello();
  const shell = async () => {
    const complaints = [];
    for (let round = 0; round < 15; round++) {
      complaints.push((await workspace.hotproof(["call", CONNECTIONS], { env: NO_STAY })).stderr);
    }
    return complaints.join("");
  };
  expect(await Promise.all([shell(), shell(), shell()])).toEqual(["", "", ""]);
  await eventually(() => workspace.backends().length === 0);
});

test("the terminal keeps the backend until `stop`, which names the clients that remain", async () => {
  const { workspace } = hello();
  const stop = async () => (await workspace.hotproof(["stop"])).stdout;
  expect(await stop()).toBe("No backend is running for this project.\n");

  await workspace.hotproof(["jvms"]);
  const backend = onlyBackend(workspace);
  const mcp = await joined(workspace);
  expect(await stop()).toBe("The backend keeps running for 1 MCP client, and stops when no client is left.\n");

  await workspace.hotproof(["jvms"]);
  await mcp.close();
  await eventually(() => departures(workspace) === 3);
  expect(await stop()).toBe("The backend has stopped.\n");
  expect(isRunning(backend)).toBe(false);
});

test("each MCP client has a number, and all terminal commands are one client until `stop`", async () => {
  const { workspace, start } = hello();
  const jvm = await start({ jdwp: true });
  const [first, second] = [await joined(workspace), await joined(workspace)];
  const clients = async () => (await second.call("jdwp_diagnose")).clients.toSorted();
  const owners = async () => (await second.call("jdwp_overview")).breakpoints.map(({ owner }) => owner);
  await second.call("jdwp_connect", { host: "127.0.0.1", port: jvm.debugPort });
  await second.call("jdwp_set_breakpoint", { className: GREETER, lineNumber: 14 });
  for (const lineNumber of [21, 25]) {
    await workspace.hotproof(["call", "jdwp_set_breakpoint", JSON.stringify({ className: GREETER, lineNumber })]);
  }
  await eventually(() => departures(workspace) === 2);
  expect(await clients()).toEqual(["MCP client 1", "MCP client 2", "the terminal"]);
  expect(await owners()).toEqual(["MCP client 2", "the terminal", "the terminal"]);

  await workspace.hotproof(["stop"]);
  await first.close();
  await joined(workspace);
  await eventually(async () => (await clients()).length === 2 && (await owners()).length === 1);
  expect(await clients()).toEqual(["MCP client 2", "MCP client 3"]);
  expect(await owners()).toEqual(["MCP client 2"]);
});

test("the terminal leaves when its stay ends, though others remain, and never during a command", async () => {
  const { workspace, start } = hello();
  const [jvm, mcp] = await Promise.all([start(), workspace.mcp(NO_STAY)]);
  await mcp.call("attach_local_jvm", { pid: jvm.pid });
  const clients = async () => (await mcp.call("jdwp_diagnose")).clients.toSorted();
  const command = new AbortController();
  const input = JSON.stringify({ className: GREETER, methodName: "hang", timeoutMillis: 600_000 });
  const hanging = workspace.hotproof(["call", "invoke_java_method", input], { signal: command.signal });
  await jvm.waitFor("hanging");
  await workspace.hotproof(["jvms"]);
  await eventually(() => departures(workspace) === 1);
  expect(await clients()).toEqual(["MCP client 1", "the terminal"]);

  command.abort();
  await Promise.allSettled([hanging]);
  await eventually(async () => (await clients()).length === 1);
  expect(await clients()).toEqual(["MCP client 1"]);
});

test("past its stay, the terminal keeps the backend only while a launched program runs", async () => {
  const { workspace, main } = hello();
  const launch = ["--json", "call", LAUNCH, JSON.stringify({ configurationName: main })];
  const { pid } = JSON.parse((await workspace.hotproof(launch, { env: NO_STAY })).stdout) as { pid: string };
  await eventually(() => departures(workspace) === 1);
  const backend = onlyBackend(workspace);
  expect((await workspace.hotproof(["verify", `${GREETER}#leave`])).stdout).toContain("Goodbye");
  expect(onlyBackend(workspace)).toBe(backend);

  signalProcess(pid, "SIGTERM");
  await eventually(() => !isRunning(backend));
});

test("the socket is private, also when the home is too long for a socket's path", async () => {
  const { workspace } = hello();
  for (const home of [workspace.home, join(workspace.home, "a long folder".repeat(12))]) {
    const env = { HOTPROOF_HOME: home };
    expect((await workspace.hotproof(["call", CONNECTIONS], { env })).code).toBe(0);
    const socket = socketOf(home);
    const modes = [home, dirname(socket)].map((folder) => statSync(folder).mode & 0o777);
    await workspace.hotproof(["stop"], { env });
    expect(modes).toEqual([0o700, 0o700]);
    expect(existsSync(socket)).toBe(false);
  }
});

test("a backend that cannot start says why", async () => {
  const { workspace } = hello();
  const inAFile = await workspace.hotproof(["jvms"], { env: { HOTPROOF_HOME: join(HOTPROOF_BIN, "home") } });
  expect(inAFile).toMatchObject({ code: 1, stderr: expect.stringContaining("hint: Set HOTPROOF_HOME to a folder") });
  expect(await workspace.hotproof(["jvms"], { env: { HOTPROOF_TERMINAL_STAY_SECONDS: "soon" } })).toMatchObject({
    code: 1,
    stderr: "error: HOTPROOF_TERMINAL_STAY_SECONDS must be a whole number of seconds, not soon.\n",
  });
});

test("projectPath sends a request to the backend of the project that holds it", async () => {
  const { workspace } = hello();
  const pom = (name: string, rest = "") =>
    `<project><groupId>g</groupId><artifactId>${name}</artifactId><version>1</version>${rest}</project>`;
  workspace.write(
    "../built/pom.xml",
    pom("built", "<packaging>pom</packaging><modules><module>core</module></modules>"),
  );
  workspace.write("../built/core/pom.xml", pom("core"));
  const [built, plain] = [join(workspace.root, "../built"), join(workspace.root, "../plain")];
  mkdirSync(join(plain, "deep"), { recursive: true });
  const mcp = await workspace.mcp();
  const projectOf = async (projectPath: string) =>
    (await mcp.call("get_debug_tools_status", { projectPath })).data.project.path;

  expect(await projectOf(join(workspace.root, "src/hello/Greeter.java"))).toBe(workspace.root);
  expect(await projectOf("src/hello")).toBe(workspace.root);
  expect(await projectOf(join(built, "core/pom.xml"))).toBe(built);
  expect(await projectOf(plain)).toBe(plain);
  expect(await projectOf(join(plain, "deep"))).toBe(plain);
  const served = workspace.backends().map(({ project }) => project);
  expect(served.toSorted()).toEqual([built, workspace.root, plain]);

  const missing = await mcp.call("get_debug_tools_status", { projectPath: join(plain, "gone") });
  expect(missing.error).toMatchObject({ code: "NO_PROJECT", message: expect.stringContaining(join(plain, "gone")) });
  await mcp.close();
  await eventually(() => workspace.backends().length === 0);
});
