// `hotproof mcp` behind the official client.

import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import type { RequestOptions } from "@modelcontextprotocol/sdk/shared/protocol.js";
import { expect } from "vitest";

import type * as api from "../../ui/src/backend/bindings.ts";
import { HOTPROOF_BIN } from "./environment.ts";
import type { RunOptions } from "./processes.ts";

type Records<T> = Omit<api.Page<T>, "records"> & { data: T[] };

interface Payloads {
  run_and_invoke: { data: api.Run };
  get_debug_tools_status: { data: api.Status };
  list_attachable_jvms: api.JvmList;
  attach_local_jvm: api.Attached;
  list_debug_tools_connections: api.ConnectionList;
  list_debug_tools_run_configurations: api.ConfigurationList;
  execute_debug_tools_run_configuration: api.Launched;
  compile_and_reload_modified_files: api.Operation;
  get_hotswap_operation: { data: api.Operation };
  invoke_java_method: api.Invocation;
  read_target_application_logs: Records<api.LogRecord>;
  get_last_sql_statements: Records<api.SqlRecord>;
}

interface Envelope {
  success: boolean;
  error: api.ToolError | null;
  requestId: string;
  timestamp: string;
}

/** A tool's reply. A request that failed with nothing to show lacks the payload. */
export type Reply<Tool extends string> = Envelope & (Tool extends keyof Payloads ? Payloads[Tool] : unknown);

/** A first reload runs the project's build. */
const CALL_TIMEOUT_MILLIS = 600_000;

export class McpSession {
  readonly client = new Client({ name: "hotproof-tests", version: "0" });
  readonly #transport: StdioClientTransport;
  /** Whatever on standard output was not the protocol. */
  readonly #garbage: string[] = [];

  constructor({ cwd, env }: RunOptions) {
    this.#transport = new StdioClientTransport({ command: HOTPROOF_BIN, args: ["mcp"], cwd, env });
    this.client.onerror = (error) => {
      if (error instanceof SyntaxError || error.name === "ZodError") this.#garbage.push(error.message);
    };
  }

  async open(): Promise<this> {
    await this.client.connect(this.#transport, { timeout: CALL_TIMEOUT_MILLIS });
    return this;
  }

  /** The process id of `hotproof mcp`. */
  get pid(): number {
    const { pid } = this.#transport;
    if (pid === null) throw new Error("`hotproof mcp` has ended.");
    return pid;
  }

  /** Calls a tool and gives its structured content, after checking what must hold of every reply. */
  async call<Tool extends string>(tool: Tool, args: object = {}, options: RequestOptions = {}): Promise<Reply<Tool>> {
    const request = { name: tool, arguments: { ...args } };
    const result = await this.client.callTool(request, undefined, { timeout: CALL_TIMEOUT_MILLIS, ...options });
    const reply = result.structuredContent as Reply<Tool>;
    const blocks = result.content as { text: string }[];
    expect(blocks.map((block) => JSON.parse(block.text) as unknown)).toEqual([reply]);
    const failed = reply.error !== null;
    expect({ isError: result.isError, success: reply.success }).toEqual({ isError: failed, success: !failed });
    expect(this.#garbage).toEqual([]);
    return reply;
  }

  close(): Promise<void> {
    return this.client.close();
  }
}
