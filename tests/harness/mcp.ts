// `hotproof mcp` behind the official client.

import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import type { RequestOptions } from "@modelcontextprotocol/sdk/shared/protocol.js";
import { expect } from "vitest";

import type * as api from "../../ui/src/backend/bindings.ts";
import { HOTPROOF_BIN } from "./environment.ts";
import type { RunOptions } from "./processes.ts";

type Records<T> = Omit<api.Page<T>, "records"> & { data: T[] };

export interface Payloads {
  run_and_invoke: { data: api.Run };
  get_debug_tools_status: { data: api.Status };
  list_attachable_jvms: api.JvmList;
  attach_local_jvm: api.Attached;
  connect_debug_tools_agent: api.Attached;
  attach_remote_jvm: api.RemoteTarget;
  list_remote_targets: api.RemoteTargetList;
  save_remote_target: api.RemoteTargetList;
  delete_remote_target: api.RemoteTargetList;
  list_debug_tools_connections: api.ConnectionList;
  list_debug_tools_run_configurations: api.ConfigurationList;
  execute_debug_tools_run_configuration: api.Launched;
  control_launched_program: api.Controlled;
  read_program_console: api.ProgramConsole;
  search_http_url: { data: api.UrlMatches };
  generate_method_args_template: api.ArgsTemplate;
  compile_and_reload_modified_files: api.Operation;
  revert_hotswap: api.Operation;
  get_hotswap_operation: { data: api.Operation };
  invoke_java_method: api.Invocation;
  get_invocation: api.Followed;
  list_method_around_scripts: { data: api.ScriptList };
  get_method_around_script: { data: api.Script };
  save_call: api.SavedCall;
  list_saved_calls: api.SavedCallList;
  delete_saved_call: api.DeletedCall;
  configure_connection: api.Configured;
  read_target_application_logs: Records<api.LogRecord>;
  get_last_sql_statements: Records<api.SqlRecord> & Pick<api.SqlPage, "likelyNPlusOne">;
  jdwp_connect: api.Attachment;
  jdwp_wait_for_attach: api.Attachment;
  jdwp_disconnect: api.Dropped;
  jdwp_reconnect: api.Attachment;
  jdwp_get_version: api.VmVersion;
  jdwp_diagnose: api.Diagnosis;
  jdwp_set_breakpoint: api.Breakpoint;
  jdwp_set_logpoint: api.Breakpoint;
  jdwp_set_exception_breakpoint: api.Breakpoint;
  jdwp_set_exception_logpoint: api.Breakpoint;
  jdwp_set_field_breakpoint: api.Breakpoint;
  jdwp_set_field_logpoint: api.Breakpoint;
  jdwp_set_fast_logpoint: api.Probed;
  jdwp_set_fast_breakpoint: api.Probed;
  jdwp_restore_fast_logpoints: api.Probed;
  jdwp_clear_breakpoint: api.Cleared;
  jdwp_set_breakpoint_dependency: api.Breakpoint;
  jdwp_clear_breakpoint_dependency: api.Breakpoint;
  jdwp_disarm_until_trigger: api.Breakpoint;
  jdwp_overview: api.Overview;
  jdwp_clear: api.Cleared;
  jdwp_reset: api.Dropped;
  jdwp_resume_until_event: api.Waited;
  jdwp_resume: api.Resumed;
  jdwp_resume_thread: api.ThreadHeld;
  jdwp_suspend_thread: api.ThreadHeld;
  jdwp_step_over: api.Waited;
  jdwp_step_into: api.Waited;
  jdwp_step_out: api.Waited;
  jdwp_pop_frame: api.Waited;
  jdwp_force_return: api.Waited;
  jdwp_get_current_thread: api.CurrentThread;
  jdwp_get_breakpoint_context: api.Stop;
  jdwp_get_threads: api.Threads;
  jdwp_get_stack: api.Stack;
  jdwp_get_locals: api.Locals;
  jdwp_get_source: api.Source;
  jdwp_dump_locks: api.Locks;
  jdwp_get_fields: api.Fields;
  jdwp_get_instances: api.Instances;
  jdwp_to_string: api.Evaluated;
  jdwp_evaluate_expression: api.Evaluated;
  jdwp_assert_expression: api.Asserted;
  jdwp_cancel_evaluation: api.Cancelled;
  jdwp_set_local: api.Assigned;
  jdwp_set_field: api.Assigned;
  jdwp_get_events: api.Events;
  jdwp_clear_events: api.EventsCleared;
  jdwp_attach_watcher: api.Watcher;
  jdwp_detach_watcher: api.Cleared;
  jdwp_list_watchers_for_breakpoint: api.Watchers;
  jdwp_evaluate_watchers: api.WatchResults;
  jdwp_mark_instance: api.Mark;
  jdwp_unmark_instance: api.Cleared;
  jdwp_rename_mark: api.Mark;
}

interface Envelope {
  success: boolean;
  error: api.ToolError | null;
  requestId: string;
  timestamp: string;
  /** News for this client, such as what another has done. */
  notices?: string[];
  /** The text content. It is not enumerable, so comparisons pass over it. */
  readonly text: string;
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

  constructor({ cwd, env }: RunOptions, flags: string[] = []) {
    this.#transport = new StdioClientTransport({ command: HOTPROOF_BIN, args: ["mcp", ...flags], cwd, env });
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
    if (tool.startsWith("jdwp_")) expect(blocks.map((block) => block.text)).toEqual([expect.stringMatching(/^[^{]/)]);
    else expect(blocks.map((block) => JSON.parse(block.text) as unknown)).toEqual([reply]);
    const failed = reply.error !== null;
    expect({ isError: result.isError, success: reply.success }).toEqual({ isError: failed, success: !failed });
    expect(this.#garbage).toEqual([]);
    return Object.defineProperty(reply, "text", { value: blocks[0]?.text, enumerable: false });
  }

  close(): Promise<void> {
    return this.client.close();
  }
}
