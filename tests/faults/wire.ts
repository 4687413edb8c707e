// The backend's own socket, for what only a window asks, and for posing as another version.

import { once } from "node:events";
import { readdirSync, readFileSync } from "node:fs";
import { connect, type Socket } from "node:net";
import { join } from "node:path";

import type * as api from "../../ui/src/backend/bindings.ts";

export function recordFile(home: string): string {
  const [folder = ""] = readdirSync(join(home, "backends"));
  return join(home, "backends", folder, "backend.json");
}

export function readRecord(home: string): { pid: number; project: string; address: string } {
  return JSON.parse(readFileSync(recordFile(home), "utf8")) as ReturnType<typeof readRecord>;
}

export function send(socket: Socket, message: unknown): void {
  const body = Buffer.from(JSON.stringify(message));
  const length = Buffer.alloc(4);
  length.writeUInt32BE(body.length);
  socket.write(Buffer.concat([length, body]));
}

export async function receive<T>(socket: Socket): Promise<T> {
  const take = async (length: number): Promise<Buffer> => {
    for (;;) {
      const bytes = socket.read(length) as Buffer | null;
      if (bytes) return bytes;
      await once(socket, "readable");
    }
  };
  return JSON.parse(String(await take((await take(4)).readUInt32BE()))) as T;
}

/** What a window that opens now is shown. The backend must be running. */
export async function snapshot(home: string): Promise<api.Snapshot> {
  const greet = async (version: string) => {
    const socket = connect(readRecord(home).address);
    send(socket, { Join: { version, kind: "Window" } });
    return { socket, welcome: await receive<{ version: string }>(socket) };
  };
  const refused = await greet("unknown");
  refused.socket.destroy();
  const { socket } = await greet(refused.welcome.version);
  try {
    send(socket, { Request: { id: 1, name: "get_snapshot", input: {} } });
    for (;;) {
      const { Reply } = await receive<{ Reply?: { reply: { output: api.Snapshot } } }>(socket);
      if (Reply) return Reply.reply.output;
    }
  } finally {
    socket.destroy();
  }
}
