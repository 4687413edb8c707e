// A pid that is not a JVM, and a port that speaks something else, given to every tool that takes one.

import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, symlinkSync, writeFileSync } from "node:fs";
import type { Socket } from "node:net";
import { join } from "node:path";

import { afterAll, beforeAll, expect, onTestFinished, test } from "vitest";

import { listen } from "../debugger/ports.ts";
import { Client, LOOPBACK } from "../debugger/rig.ts";
import { GREETER, Workspace } from "../harness/index.ts";

const CALL = { className: GREETER, methodName: "greet", allowAttach: true };
const HANDSHAKE = "JDWP-Handshake";

const workspace = Workspace.create({ copyOf: "tests/fixtures/hello" });
const client = new Client();
beforeAll(async () => void (client.mcp = await workspace.mcp()));
afterAll(() => workspace.dispose());

test("a process named java that handles SIGQUIT, with the pid of a dead agent, gets no signal", async () => {
  const java = join(workspace.root, "../java");
  symlinkSync(process.execPath, java);
  const script = `for (const name of ["SIGQUIT", "SIGINT", "SIGTERM", "SIGUSR2"]) process.on(name, () => console.log(name));
    process.stdin.on("data", () => console.log("alive"));
    console.log("ready")`;
  const impostor = spawn(java, ["-e", script]);
  onTestFinished(() => void impostor.kill("SIGKILL"));
  await once(impostor.stdout, "data");
  const pid = String(impostor.pid);
  const port = await listen((socket) => socket.end("HTTP/1.1 400 Bad Request\r\n\r\n"));
  mkdirSync(join(workspace.home, "agents"), { recursive: true });
  writeFileSync(join(workspace.home, `agents/${pid}.json`), JSON.stringify({ version: 1, port, secret: "old" }));

  const refusal = { code: "INVALID_ARGUMENT", message: expect.stringContaining("is not a HotSpot JVM") };
  expect(await client.fails("attach_local_jvm", { pid })).toMatchObject(refusal);
  expect(await client.fails("run_and_invoke", { ...CALL, pid })).toMatchObject(refusal);
  impostor.stdin.write("\n");
  expect(String(await once(impostor.stdout, "data"))).toBe("alive\n");
});

const SPEAKERS: Record<string, (socket: Socket) => unknown> = {
  "greets first": (socket) => socket.write("SSH-2.0-OpenSSH_9.2\r\n"),
  "says nothing": (socket) => socket.resume(),
  echoes: (socket) => socket.pipe(socket),
  "follows the handshake with noise": (socket) =>
    socket.write(Buffer.concat([Buffer.from(HANDSHAKE), Buffer.alloc(64, 0xff)])),
};

test.each(Object.entries(SPEAKERS))("a port that %s is named, and nothing is connected", async (_, speak) => {
  const address = { host: LOOPBACK, port: await listen(speak) };
  const errors = await Promise.all([
    client.fails("jdwp_connect", address),
    client.fails("run_and_invoke", { ...CALL, ...address, waitMillis: 500 }),
    client.fails("attach_remote_jvm", { ...address, waitMillis: 500 }),
  ]);
  const named = { code: "ATTACH_FAILED", message: expect.stringMatching(`${address.port}.* no JDWP port`) };
  expect(errors).toMatchObject([named, named, named]);
  expect((await client.ok("list_debug_tools_connections")).connections).toEqual([]);
});
