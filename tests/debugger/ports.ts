// Loopback ports that belong to the running test.

import { once } from "node:events";
import { type AddressInfo, connect, createServer, type Socket } from "node:net";

import { onTestFinished } from "vitest";

import { LOOPBACK } from "./rig.ts";

/** A port on which `serve` gets each connection. */
export async function listen(serve: (socket: Socket) => void): Promise<number> {
  const server = createServer((socket) => serve(socket.on("error", () => {})));
  await once(server.listen(0, LOOPBACK), "listening");
  onTestFinished(() => void server.close());
  return (server.address() as AddressInfo).port;
}

/** A port that refuses connections, and that nothing else can take before `release`: one end of a connection. */
export async function reservePort(): Promise<{ port: number; release(): Promise<void> }> {
  const socket = connect({ host: LOOPBACK, localAddress: LOOPBACK, port: await listen(() => {}) });
  await once(socket, "connect");
  onTestFinished(() => void socket.destroy());
  // A reset leaves the port free at once, where a close would leave it in TIME_WAIT.
  return { port: socket.localPort ?? 0, release: async () => void (await once(socket.resetAndDestroy(), "close")) };
}
