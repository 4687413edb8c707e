// The agent's socket, spoken to without a backend.

import { readFileSync } from "node:fs";
import { connect, type Socket } from "node:net";
import { join } from "node:path";

import type { Jvm } from "./jvm.ts";
import type { Workspace } from "./workspace.ts";

export interface AgentAddress {
  port: number;
  secret: string;
}

export interface Answer {
  ok?: unknown;
  error?: { code: string; message: string };
}

export function addressFile(workspace: Workspace, jvm: Jvm): string {
  return join(workspace.home, "agents", `${jvm.pid}.json`);
}

export function agentAddress(workspace: Workspace, jvm: Jvm): AgentAddress {
  return JSON.parse(readFileSync(addressFile(workspace, jvm), "utf8"));
}

/** As the agent and the backend take it: after its length. */
export function frame(json: string): Buffer {
  const body = Buffer.from(json);
  const length = Buffer.alloc(4);
  length.writeUInt32BE(body.length);
  return Buffer.concat([length, body]);
}

export class AgentChannel {
  readonly socket: Socket;
  readonly #chunks: AsyncIterator<Buffer>;
  #unread = Buffer.alloc(0);

  constructor(port: number) {
    this.socket = connect({ port, host: "127.0.0.1", noDelay: true }).on("error", () => {});
    this.#chunks = this.socket[Symbol.asyncIterator]();
  }

  static async greet({ port, secret }: AgentAddress): Promise<AgentChannel> {
    const channel = new AgentChannel(port);
    const answer = await channel.ask(JSON.stringify({ id: 1, op: "hello", version: 1, secret }));
    if (!answer?.ok) throw new Error(`The agent did not take the greeting: ${JSON.stringify(answer)}`);
    return channel;
  }

  ask(json: string): Promise<Answer | null> {
    this.socket.write(frame(json));
    return this.answer();
  }

  /** The next frame that is no event. Null when the agent has hung up. */
  async answer(): Promise<Answer | null> {
    for (;;) {
      const end = this.#unread.length < 4 ? Infinity : 4 + this.#unread.readUInt32BE();
      if (end <= this.#unread.length) {
        const message = JSON.parse(this.#unread.subarray(4, end).toString());
        this.#unread = this.#unread.subarray(end);
        if (!message.event) return message;
      } else {
        const { value } = await this.#chunks.next().catch(() => ({ value: undefined }));
        if (!value) return null;
        this.#unread = Buffer.concat([this.#unread, value]);
      }
    }
  }
}
