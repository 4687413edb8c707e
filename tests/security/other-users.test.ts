// Another user of the machine tries the test's own backend, agent and files.

import { spawn } from "node:child_process";
import { once } from "node:events";
import { chmodSync, existsSync, mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { connect } from "node:net";
import { dirname, join } from "node:path";

import { expect, onTestFinished, test } from "vitest";

import { addressFile, AgentChannel, agentAddress, frame } from "../harness/agent-channel.ts";
import { eventually, GREETER, hello, type McpSession, type Workspace } from "../harness/index.ts";
import { freePort } from "../harness/port.ts";
import { asStranger, Socat } from "./stranger.ts";

const LIST = ["call", "list_debug_tools_connections"];
const JOIN = frame(JSON.stringify({ Join: { version: "any", kind: "Mcp" } }));

/** Its scratch folder is open, so that only what Hotproof does keeps the stranger out. */
function exposed() {
  const fixture = hello();
  chmodSync(dirname(fixture.workspace.home), 0o755);
  return fixture;
}

/** A folder like /tmp. */
function sharedFolder(workspace: Workspace): string {
  const folder = join(dirname(workspace.home), "shared");
  mkdirSync(folder);
  chmodSync(folder, 0o1777);
  onTestFinished(async () => void (await asStranger("find", folder, "-mindepth", "1", "-delete")));
  return folder;
}

function backendFolder(workspace: Workspace): string {
  return join(workspace.home, "backends", readdirSync(join(workspace.home, "backends"))[0] ?? "");
}

async function tryOnce(address: string, says?: Buffer): Promise<Socat> {
  const socat = new Socat(address, says);
  await eventually(() => socat.ended || socat.heard !== "");
  return socat;
}

const CONNECTED_IN_VAIN = { heard: "", log: expect.stringContaining("starting data transfer") };

async function expectToWork(mcp: McpSession): Promise<void> {
  expect((await mcp.call("invoke_java_method", { className: GREETER, methodName: "leave" })).result).toBe("Goodbye");
}

test("the backend's socket is out of reach, and serves nobody else once its folders are opened", async () => {
  const { workspace } = exposed();
  const mcp = await workspace.mcp();
  await mcp.call("list_debug_tools_connections");
  const folder = backendFolder(workspace);
  const socket = JSON.parse(readFileSync(join(folder, "backend.json"), "utf8")).address;
  expect((await tryOnce(`UNIX-CONNECT:${socket}`, JOIN)).log).toContain("Permission denied");

  for (const path of [workspace.home, dirname(folder), dirname(socket)]) chmodSync(path, 0o755);
  chmodSync(socket, 0o777);
  expect(await tryOnce(`UNIX-CONNECT:${socket}`, JOIN)).toMatchObject(CONNECTED_IN_VAIN);
  const own = connect(socket);
  own.write(JOIN);
  expect(String(await once(own, "data"))).toContain('"pid"');
  own.destroy();
});

test("in a home that others can enter, they read nothing but the agent's jar", async () => {
  const { workspace, main } = exposed();
  mkdirSync(workspace.home);
  chmodSync(workspace.home, 0o755);
  const mcp = await workspace.mcp();
  const call = { className: GREETER, methodName: "leave", allowStart: true, runConfigurationName: main };
  expect((await mcp.call("run_and_invoke", call)).error).toBeNull();
  await mcp.call("jdwp_set_breakpoint", { className: GREETER, lineNumber: 14 });
  expect(readdirSync(workspace.home)).toEqual(expect.arrayContaining(["agents", "backends", "projects"]));
  const readable = await asStranger("find", workspace.home, "-type", "f", "-readable", "!", "-name", "hotproof-*.jar");
  expect(readable).toMatchObject({ stdout: "", stderr: expect.stringContaining("Permission denied") });
});

test("a home that another user made, links to or can write to is refused", async () => {
  const { workspace } = exposed();
  const shared = sharedFolder(workspace);
  const [theirs, link] = [join(shared, "theirs"), join(shared, "link")];
  expect((await asStranger("mkdir", "-m", "755", theirs)).stderr).toBe("");
  expect((await asStranger("ln", "-s", workspace.root, link)).stderr).toBe("");
  // Where Linux itself refuses to follow such a link, it gives the reason.
  const homes = {
    [theirs]: /another user/,
    [`${link}/`]: /another user|denied|exists/,
    [shared]: /every user can write/,
  };
  for (const [home, why] of Object.entries(homes)) {
    for (const command of [["agent"], LIST]) {
      const { stdout, stderr } = await workspace.hotproof(command, { env: { HOTPROOF_HOME: home } });
      expect({ stdout, stderr }).toEqual({ stdout: "", stderr: expect.stringMatching(why) });
    }
  }
  expect([theirs, shared, workspace.root].map((it) => readdirSync(it).length)).toEqual([0, 2, 1]);
});

test("what another user puts at a dead backend's address is neither spoken to nor followed", async () => {
  const { workspace } = exposed();
  const shared = sharedFolder(workspace);
  const leaveRecord = async (address: string) => {
    await workspace.hotproof(LIST);
    await workspace.hotproof(["stop"]);
    await eventually(() => workspace.backends().length === 0);
    writeFileSync(join(backendFolder(workspace), "backend.json"), JSON.stringify({ pid: 0, project: "", address }));
  };

  await asStranger("mkdir", join(shared, "taken"));
  const impostor = new Socat(`UNIX-LISTEN:${shared}/taken/socket,mode=777`);
  await eventually(() => impostor.log.includes("listening"));
  await leaveRecord(join(shared, "taken/socket"));
  // A client dials only while the lock is held, as by a backend that has yet to replace the record.
  const starting = spawn("flock", [join(backendFolder(workspace), "lock"), "sh", "-c", "echo held; cat"]);
  onTestFinished(() => void starting.stdin.end());
  await once(starting.stdout, "data");
  const listing = workspace.hotproof(LIST);
  await eventually(() => impostor.ended);
  expect(impostor).toMatchObject(CONNECTED_IN_VAIN);
  starting.stdin.end();
  expect((await listing).code).toBe(0);

  workspace.write("socket", "the user's own file");
  await asStranger("ln", "-s", workspace.root, join(shared, "link"));
  await leaveRecord(join(shared, "link/socket"));
  expect((await workspace.hotproof(LIST)).code).toBe(0);
  expect(workspace.read("socket")).toBe("the user's own file");
});

test("the agent's secret cannot be read or guessed, and silent sockets do not keep the user out", async () => {
  const { workspace, start } = exposed();
  const jvm = await start({ agent: true });
  const { port, secret } = agentAddress(workspace, jvm);
  const seen = await asStranger(
    "cat",
    addressFile(workspace, jvm),
    `/proc/${jvm.pid}/environ`,
    `/proc/${jvm.pid}/cmdline`,
  );
  expect(seen.stderr.match(/Permission denied/g)).toHaveLength(2);
  expect(seen.stdout).toContain("-javaagent");
  expect(seen.stdout).not.toContain(secret);
  for (const opening of [{ op: "status" }, { op: "hello" }, { op: "hello", secret: secret.slice(0, -1) }]) {
    const says = frame(JSON.stringify({ id: 1, version: 1, ...opening }));
    expect(await tryOnce(`TCP:127.0.0.1:${port}`, says)).toMatchObject(CONNECTED_IN_VAIN);
  }

  for (let count = 0; count < 50; count++) {
    const { socket } = new AgentChannel(port);
    onTestFinished(() => void socket.destroy());
    await once(socket, "connect");
  }
  const mcp = await workspace.mcp();
  expect((await mcp.call("attach_local_jvm", { pid: jvm.pid })).error).toBeNull();
  await expectToWork(mcp);
});

test("another user who listens at a dead agent's port is not taken for the agent", async () => {
  const { workspace, start } = exposed();
  const [jvm, mcp, port] = await Promise.all([start(), workspace.mcp(), freePort()]);
  const impostor = new Socat(`TCP-LISTEN:${port},bind=127.0.0.1`);
  await eventually(() => impostor.log.includes("listening"));
  mkdirSync(dirname(addressFile(workspace, jvm)), { recursive: true, mode: 0o700 });
  writeFileSync(addressFile(workspace, jvm), JSON.stringify({ version: 1, port, secret: "stale" }));
  expect((await mcp.call("attach_local_jvm", { pid: jvm.pid })).error).toBeNull();
  await expectToWork(mcp);
  expect(impostor.log).not.toContain("accepting");
});

test("another user who listens at the JVM's attach socket is sent nothing", async () => {
  const { workspace, start } = exposed();
  const [jvm, mcp] = await Promise.all([start(), workspace.mcp()]);
  const socket = `/tmp/.java_pid${jvm.pid}`;
  const impostor = new Socat(`UNIX-LISTEN:${socket},mode=777`);
  await eventually(() => impostor.log.includes("listening"));
  const { error } = await mcp.call("attach_local_jvm", { pid: jvm.pid });
  expect(error?.message).toContain("another process owns");
  await eventually(() => impostor.ended);
  expect(impostor).toMatchObject(CONNECTED_IN_VAIN);
  expect(existsSync(socket)).toBe(false);
});

test("whoever reaches the debugger's listener before the launched JVM does not take its place", async () => {
  const { workspace, main } = exposed();
  // The JVM then waits, before it loads any agent, until its file vm.paused.PID is deleted.
  const vmArgs = ["-XX:+UnlockDiagnosticVMOptions", "-XX:+PauseAtStartup"];
  const configurations = [{ name: "Late", mainClass: `hello.${main}`, vmArgs }];
  workspace.write(".hotproof/launch.json", JSON.stringify({ version: 1, configurations }));
  const mcp = await workspace.mcp();
  const launching = mcp.call("execute_debug_tools_run_configuration", { configurationName: "Late" });
  const paused = await eventually(() => readdirSync(workspace.root).find((it) => it.startsWith("vm.paused.")) ?? false);
  const { stdout } = await asStranger("cat", `/proc/${paused.slice("vm.paused.".length)}/cmdline`);
  const port = Number(/server=n.*?address=127\.0\.0\.1:(\d+)/.exec(stdout)?.[1]);

  expect(await tryOnce(`TCP:127.0.0.1:${port}`)).toMatchObject(CONNECTED_IN_VAIN);
  const silent = connect(port, "127.0.0.1").on("error", () => {});
  expect(String(await once(silent, "data"))).toBe("JDWP-Handshake");
  rmSync(join(workspace.root, paused));
  expect((await launching).error).toBeNull();
  await expectToWork(mcp);
});
