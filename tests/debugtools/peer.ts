// Stands where the DebugTools agent would. It answers from a recording, or passes everything to the real agent and records.

import { once } from "node:events";
import { type AddressInfo, connect, createServer, type Server, type Socket } from "node:net";

/** Frames are their header in hex, a space and their body. HTTP messages are their bytes, as UTF-8. */
export interface Recording {
  version: 1;
  /** What the agent answered, by what it was sent. */
  tcp: Record<string, string[]>;
  http: Record<Phase, Record<string, string>>;
}

type Phase = "starting" | "started";

export interface Ports {
  tcpPort: number;
  httpPort: number;
}

const HEARTBEAT = "0134d87c0001010100000000 ";
const HEADER_BYTES = 12;
/** Call ids are random, and all of one length. */
const CALL_ID = /call-[0-9a-f]{8}/g;
const ANY_CALL = "call-00000000";

export function bytesOf(frame: string): Buffer {
  return Buffer.concat([
    Buffer.from(frame.slice(0, 2 * HEADER_BYTES), "hex"),
    Buffer.from(frame.slice(2 * HEADER_BYTES + 1)),
  ]);
}

function onFrames(socket: Socket, take: (frame: string) => void): void {
  let held = Buffer.alloc(0);
  socket.on("data", (chunk: Buffer) => {
    held = Buffer.concat([held, chunk]);
    while (held.length >= HEADER_BYTES && held.length >= HEADER_BYTES + held.readUInt32BE(8)) {
      const end = HEADER_BYTES + held.readUInt32BE(8);
      take(`${held.toString("hex", 0, HEADER_BYTES)} ${held.toString("utf8", HEADER_BYTES, end)}`);
      held = held.subarray(end);
    }
  });
}

function onRequest(socket: Socket, take: (request: string) => void): void {
  let held = Buffer.alloc(0);
  socket.on("data", (chunk: Buffer) => {
    held = Buffer.concat([held, chunk]);
    const [head = "", body] = held.toString().split("\r\n\r\n");
    const length = Number(/content-length: (\d+)/i.exec(head)?.[1] ?? 0);
    if (body !== undefined && Buffer.byteLength(body) >= length) take(held.toString());
  });
}

export class Peer {
  phase: Phase = "starting";
  /** Every frame and request so far, with call ids and ports made constant. */
  readonly sent: string[] = [];
  /** Those that the real agent was never sent. */
  readonly unknown: string[] = [];
  /** Answers that take the place of recorded ones: by path, and for the next call. */
  readonly routes = new Map<string, string>();
  nextCall?: (socket: Socket, id: string) => void;
  readonly #servers: Server[] = [];
  readonly #sockets = new Set<Socket>();

  constructor(
    readonly recording: Recording,
    readonly real?: Ports,
  ) {}

  async listen(): Promise<Ports> {
    const listen = async (serve: (socket: Socket) => void) => {
      const server = createServer((socket) => serve(this.#kept(socket))).listen(0, "127.0.0.1");
      this.#servers.push(server);
      await once(server, "listening");
      return (server.address() as AddressInfo).port;
    };
    return { tcpPort: await listen((it) => this.#serveTcp(it)), httpPort: await listen((it) => this.#serveHttp(it)) };
  }

  close(): void {
    for (const server of this.#servers) server.close();
    for (const socket of this.#sockets) socket.destroy();
  }

  #kept(socket: Socket): Socket {
    this.#sockets.add(socket);
    return socket.on("error", () => {});
  }

  #serveTcp(client: Socket): void {
    const agent = this.real && this.#kept(connect(this.real.tcpPort, "127.0.0.1"));
    let answers: string[] = [];
    if (agent) {
      agent.pipe(client);
      onFrames(agent, (frame) => {
        if (frame.startsWith("0134d87c000102")) this.recording.tcp[HEARTBEAT] = [frame];
        else answers.push(frame.replace(CALL_ID, ANY_CALL));
      });
    }
    onFrames(client, (frame) => {
      const [key, id = ""] = [frame.replace(CALL_ID, ANY_CALL), frame.match(CALL_ID)?.[0]];
      const { nextCall } = this;
      this.sent.push(key);
      if (nextCall && key.includes("targetMethodName")) {
        this.nextCall = undefined;
        nextCall(client, id);
      } else if (agent) {
        if (key !== HEARTBEAT) answers = this.recording.tcp[key] = [];
        agent.write(bytesOf(frame));
      } else {
        const recorded = this.recording.tcp[key];
        if (!recorded) this.unknown.push(key);
        for (const answer of recorded ?? []) client.write(bytesOf(answer.replaceAll(ANY_CALL, id)));
      }
    });
  }

  #serveHttp(client: Socket): void {
    onRequest(client, (request) => {
      const key = request.replace(/127\.0\.0\.1:\d+/, "127.0.0.1:PORT");
      const recorded = this.recording.http[this.phase];
      const body = this.routes.get(key.split(" ")[1]!);
      this.sent.push(key);
      if (body !== undefined) {
        client.end(`HTTP/1.1 200 OK\r\nContent-Length: ${Buffer.byteLength(body)}\r\n\r\n${body}`);
      } else if (this.real) {
        const agent = this.#kept(connect(this.real.httpPort, "127.0.0.1"));
        const chunks: Buffer[] = [];
        agent.on("data", (chunk: Buffer) => {
          chunks.push(chunk);
          recorded[key] = Buffer.concat(chunks).toString();
          client.write(chunk);
        });
        client.on("close", () => agent.destroy());
        agent.write(request);
      } else {
        if (!(key in recorded)) this.unknown.push(key);
        client.end(recorded[key] ?? "");
      }
    });
  }
}
