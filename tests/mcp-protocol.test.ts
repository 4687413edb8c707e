// `hotproof mcp` against the MCP and JSON-RPC specifications. The lines are raw, since the official client sends
// no faulty one and speaks one version.

import { spawn } from "node:child_process";
import { createInterface } from "node:readline";

import { expect, onTestFinished, test } from "vitest";

import { eventually, GREETER, hello, HOTPROOF_BIN, type Workspace } from "./harness/index.ts";

interface Message {
  id?: number | string | null;
  method?: string;
  params?: object;
  result?: Record<string, unknown>;
  error?: { code: number; message: string; data?: unknown };
}

const [PARSE_ERROR, INVALID_REQUEST, METHOD_NOT_FOUND, INVALID_PARAMS] = [-32700, -32600, -32601, -32602];
const WITH_HANDSHAKE = ["2024-11-05", "2025-03-26", "2025-06-18", "2025-11-25"];
const STATELESS = "2026-07-28";

class RawClient {
  readonly heard: Message[] = [];
  readonly #server;
  #requests = 0;

  constructor({ root, env }: Workspace) {
    this.#server = spawn(HOTPROOF_BIN, ["mcp"], { cwd: root, env });
    createInterface(this.#server.stdout).on("line", (line) => this.heard.push(JSON.parse(line)));
    onTestFinished(() => void this.#server.stdin.end());
  }

  send(message: Message | string): void {
    this.#server.stdin.write(
      `${typeof message === "string" ? message : JSON.stringify({ jsonrpc: "2.0", ...message })}\n`,
    );
  }

  ask(method: string, params?: object): Promise<Message> {
    const id = ++this.#requests;
    this.send({ id, method, params });
    return eventually(() => this.heard.find((message) => message.id === id) ?? false);
  }

  async initialize(protocolVersion = "2025-11-25"): Promise<Message> {
    const answer = await this.ask("initialize", {
      protocolVersion,
      capabilities: {},
      clientInfo: { name: "raw", version: "0" },
    });
    this.send({ method: "notifications/initialized" });
    return answer;
  }
}

test("a known version is agreed to, and for any other the newest with a handshake is offered", async () => {
  const { workspace } = hello();
  for (const version of [...WITH_HANDSHAKE, "1999-01-01", "2099-01-01"]) {
    const { result } = await new RawClient(workspace).initialize(version);
    expect(result?.protocolVersion).toBe(WITH_HANDSHAKE.includes(version) ? version : "2025-11-25");
    expect(result?.capabilities).toEqual({ tools: {}, resources: {} });
  }
});

test("the stateless version needs no handshake, and a later one is refused with the list of ours", async () => {
  const client = new RawClient(hello().workspace);
  const ask = (method: string, params = {}, version = STATELESS) => {
    const meta = {
      "io.modelcontextprotocol/protocolVersion": version,
      "io.modelcontextprotocol/clientCapabilities": {},
    };
    return client.ask(method, { ...params, _meta: meta });
  };
  const supported = [...WITH_HANDSHAKE, STATELESS];
  expect((await ask("server/discover")).result).toMatchObject({ supportedVersions: supported });
  expect((await ask("tools/list", {}, "2099-01-01")).error).toMatchObject({ code: -32022, data: { supported } });
  const cacheable = { resultType: "complete", ttlMs: expect.any(Number), cacheScope: expect.any(String) };
  expect((await ask("tools/list")).result).toMatchObject(cacheable);
  expect((await ask("resources/read", { uri: "jdwp://jvms" })).result).toMatchObject({
    ...cacheable,
    ttlMs: 0,
    cacheScope: "private",
  });
  expect((await ask("resources/read", { uri: "jdwp://other" })).error?.code).toBe(INVALID_PARAMS);
  const { result } = await ask("tools/call", { name: "list_debug_tools_connections" });
  expect(result).toMatchObject({ resultType: "complete", isError: false, structuredContent: { count: 0 } });
});

test("each fault of a request has its code, and the server goes on", async () => {
  const client = new RawClient(hello().workspace);
  await client.initialize();
  const nested = JSON.parse("[".repeat(200) + "]".repeat(200));
  const faults: [string, object | undefined, number][] = [
    ["no/such", {}, METHOD_NOT_FOUND],
    ["prompts/list", {}, METHOD_NOT_FOUND],
    ["tools/call", { name: "no_such_tool" }, INVALID_PARAMS],
    ["tools/call", {}, INVALID_PARAMS],
    ["tools/call", { name: "jdwp_resume", arguments: [1] }, INVALID_PARAMS],
    ["tools/list", { cursor: "made up" }, INVALID_PARAMS],
    ["resources/list", { cursor: "" }, INVALID_PARAMS],
    ["resources/read", undefined, INVALID_PARAMS],
    ["resources/read", { uri: "jdwp://other" }, -32002],
    ["tools/call", { name: "jdwp_evaluate_expression", arguments: { expression: "😀".slice(0, 1) } }, PARSE_ERROR],
    ["tools/call", { name: "jdwp_resume", arguments: { nested } }, PARSE_ERROR],
  ];
  for (const [method, params, code] of faults) {
    expect((await client.ask(method, params)).error?.code, `${method} ${JSON.stringify(params)}`).toBe(code);
  }

  const unaddressed = () =>
    client.heard.filter(({ id }) => id === undefined || id === null).map(({ error }) => error?.code);
  client.send({ method: "notifications/cancelled", params: { requestId: 999, reason: "\ud800" } });
  client.send({ method: "notifications/unknown" });
  client.send("{no JSON");
  await expect.poll(unaddressed).toEqual([PARSE_ERROR]);
  client.send('{"neither": "request nor notification"}');
  expect((await client.ask("ping")).result).toEqual({});
  expect(unaddressed()).toEqual([PARSE_ERROR, INVALID_REQUEST]);
});

test("progress comes only with a token and before the reply, and a cancelled request gets no reply", async () => {
  const { workspace, start } = hello();
  const [jvm, client] = [await start(), new RawClient(workspace)];
  await client.initialize();
  const call = (name: string, args: object, more = {}) => client.ask("tools/call", { name, arguments: args, ...more });
  const attached = await call("attach_local_jvm", { pid: jvm.pid }, { _meta: { progressToken: "t" } });
  const before = client.heard.slice(1, client.heard.indexOf(attached));
  expect(before.length).toBeGreaterThan(0);
  expect(before).toMatchObject(before.map((_, index) => ({ params: { progressToken: "t", progress: index + 1 } })));

  const hang = { className: GREETER, methodName: "hang", timeoutMillis: 600_000 };
  client.send({ id: "slow", method: "tools/call", params: { name: "invoke_java_method", arguments: hang } });
  await jvm.waitFor("hanging");
  client.send({ method: "notifications/cancelled", params: { requestId: "slow" } });
  await eventually(() => workspace.backendLog().includes("a request was cancelled"));
  const last = await call("run_and_invoke", { className: GREETER, methodName: "leave" });
  expect(client.heard.slice(-2)).toEqual([attached, last]);
});
