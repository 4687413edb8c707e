// What stands where the project's backend should be: the remains of a dead one, or one of another version.

import { once } from "node:events";
import { readFileSync, rmSync, writeFileSync } from "node:fs";
import { connect, createServer, type Socket } from "node:net";
import { join } from "node:path";

import { expect, onTestFinished, test } from "vitest";

import { hello, isRunning } from "../harness/index.ts";
import { kill } from "./scene.ts";
import { readRecord, receive, recordFile, send } from "./wire.ts";

const CONNECTIONS = "list_debug_tools_connections";

async function listenAt(path: string, serve: (socket: Socket) => void): Promise<void> {
  const server = createServer((socket) => serve(socket.on("error", () => {})));
  await once(server.listen(path), "listening");
  onTestFinished(() => void server.close());
}

const REMAINS: Record<string, (socket: string, record: string) => unknown> = {
  "a dead socket with no record": (_, record) => rmSync(record),
  "a record with no socket": (socket) => rmSync(socket),
  "half a record": (_, record) => writeFileSync(record, readFileSync(record).subarray(0, 20)),
  "a file in the socket's place": (socket) => {
    rmSync(socket);
    writeFileSync(socket, "text");
  },
  "a socket that accepts and never answers": (socket) => {
    rmSync(socket);
    return listenAt(socket, () => {});
  },
};

test.each(Object.entries(REMAINS))("%s gives way to a new backend", async (_, leave) => {
  const { workspace } = hello();
  await workspace.hotproof(["call", CONNECTIONS]);
  const { pid, address } = readRecord(workspace.home);
  await kill(pid);
  await leave(address, recordFile(workspace.home));

  expect((await workspace.hotproof(["stop"])).stdout).toBe("No backend is running for this project.\n");
  expect(await workspace.hotproof(["call", CONNECTIONS])).toMatchObject({ code: 0, stderr: "" });
  expect(workspace.backends()).toMatchObject([{ pid: readRecord(workspace.home).pid }]);
});

test("a backend of another version is named and left running, and `stop` makes way for this one", async () => {
  const { workspace } = hello();
  await workspace.hotproof(["call", CONNECTIONS]);
  const record = readRecord(workspace.home);
  // In front of a real backend, this makes each side take the other for version 0.0.1.
  const address = join(workspace.home, "front");
  const version = "0.0.1";
  const translate = async (client: Socket) => {
    const backend = connect(record.address).on("error", () => client.destroy());
    const greeting = await receive<"Stop" | { Join: object }>(client);
    send(backend, greeting === "Stop" ? greeting : { Join: { ...greeting.Join, version } });
    send(client, { ...(await receive<object>(backend)), version });
  };
  await listenAt(address, (client) => void translate(client).catch(() => client.destroy()));
  writeFileSync(recordFile(workspace.home), JSON.stringify({ ...record, address }));

  const named = `This project's backend (pid ${record.pid}) is Hotproof 0.0.1, and this is`;
  const mcp = await workspace.mcp();
  expect((await mcp.call(CONNECTIONS)).error).toMatchObject({
    message: expect.stringContaining(named),
    hint: expect.stringContaining("hotproof stop"),
  });
  expect(await workspace.hotproof(["jvms"])).toMatchObject({ code: 1, stderr: expect.stringContaining(named) });
  expect(isRunning(record.pid)).toBe(true);

  expect((await workspace.hotproof(["stop"])).stdout).toBe("The backend has stopped.\n");
  expect((await mcp.call(CONNECTIONS)).error).toBeNull();
});
