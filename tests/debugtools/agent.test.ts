// Our client against the bytes of the real DebugTools agent, as one story in order.
// With DEBUGTOOLS_AGENT naming its jar, the story runs against that agent and writes the recording anew.

import { readFileSync, writeFileSync } from "node:fs";
import { networkInterfaces } from "node:os";
import { delimiter, join } from "node:path";

import { afterAll, afterEach, beforeAll, expect, test } from "vitest";

import { eventually, JDK17, type Jvm, type McpSession, Workspace } from "../harness/index.ts";
import { freePort } from "../harness/port.ts";
import { resolveLibraries } from "../http/site.ts";
import { bytesOf, Peer, type Ports, type Recording } from "./peer.ts";
import { TILL, TILL_FILE } from "./till.ts";

const RECORDING = join(import.meta.dirname, "recording.json");
const AGENT_JAR = process.env.DEBUGTOOLS_AGENT;

const workspace = Workspace.create({ files: { [TILL_FILE]: TILL } });
let mcp: McpSession;
let peer: Peer;
let ports: Ports;
let jvm: Jvm | undefined;

async function startRealAgent(jar: string): Promise<Ports> {
  const exposed = Object.values(networkInterfaces()).flatMap((addresses) => addresses?.filter((it) => !it.internal));
  expect(exposed, "This agent lets anyone run code. Use a network namespace with only loopback.").toEqual([]);
  const found = await resolveLibraries(["mvc", "webflux"]);
  const reactor = found
    .get("webflux")!
    .split(delimiter)
    .filter((path) => /reactor-core|reactive-streams/.test(path));
  const libraries = [found.get("mvc"), ...reactor].join(delimiter);
  await workspace.javac(JDK17, ["-cp", libraries, "-proc:none", "-parameters"]);
  const real = { tcpPort: await freePort(), httpPort: await freePort() };
  jvm = await workspace.startJvm(JDK17, "till.Till", {
    jvmOptions: [
      `-javaagent:${jar}=server=true,tcpPort=${real.tcpPort},httpPort=${real.httpPort},printSql=Compress`,
      `-Duser.home=${workspace.home}`,
      "-cp",
      workspace.classes + delimiter + libraries,
    ],
    args: ["--server.port=0"],
    ready: /opening/,
  });
  return real;
}

beforeAll(async () => {
  peer = AGENT_JAR
    ? new Peer({ version: 1, tcp: {}, http: { starting: {}, started: {} } }, await startRealAgent(AGENT_JAR))
    : new Peer(JSON.parse(readFileSync(RECORDING, "utf8")) as Recording);
  ports = await peer.listen();
  mcp = await workspace.mcp();
});
afterEach(() => expect(peer.unknown.splice(0)).toEqual([]));
afterAll(async () => {
  if (AGENT_JAR && peer) writeFileSync(RECORDING, `${JSON.stringify(peer.recording, null, 2)}\n`);
  peer?.close();
  await workspace.dispose();
});

const connect = (given = ports) => mcp.call("connect_debug_tools_agent", { host: "127.0.0.1", ...given });
const call = (methodName: string, argsJson?: unknown, more = {}) =>
  mcp.call("invoke_java_method", { className: "till.Till", methodName, argsJson, ...more });
const connections = async () => (await mcp.call("list_debug_tools_connections")).connections;
const callsSent = () => peer.sent.filter((frame) => frame.includes("targetMethodName")).length;

test("connecting warns that the agent is open to anyone, and says what it cannot do", async () => {
  const connected = await connect();
  expect(connected).toMatchObject({ error: null, message: expect.stringContaining("no authentication") });
  expect((await connect()).connectionId).toBe(connected.connectionId);
  const [connection] = await connections();
  expect(connection).toMatchObject({
    applicationName: "Till",
    port: ports.tcpPort,
    httpPort: ports.httpPort,
    remark: expect.stringMatching(/^DebugTools 5\.1\.0\. .*no authentication/),
    defaultClassLoader: { name: expect.stringContaining("AppClassLoader") },
    capabilities: { invokeJavaMethod: "AVAILABLE", resultFetch: "AVAILABLE", classLoaderQuery: "AVAILABLE" },
  });
  expect(Object.keys(connection!.capabilities.reasons)).toEqual(["debugger", "hotSwap", "logs", "proof", "sql"]);
});

test("nothing is called until Spring is ready", async () => {
  expect((await mcp.call("get_debug_tools_status")).data.nextAction).toBe("WAIT_FOR_SPRING");
  expect((await call("close")).error).toMatchObject({ code: "SPRING_NOT_READY", retryable: true });
  expect(callsSent()).toBe(0);
  peer.phase = "started";
  jvm?.send("go");
  await jvm?.waitFor(/^open$/m);
  expect(await connections()).toMatchObject([{ springReady: true }]);
});

test("arguments get their names and types from the sources", async () => {
  expect(await call("change", [500, 120])).toMatchObject({ result: "380", parameterTypes: ["int", "int"] });
  expect((await call("change", { price: 1, paid: 10 })).result).toBe("9");
  expect((await call("change", { a: 20, b: 1 })).result).toBe("19");
  expect((await call("read", [{ item: "thé", cents: 3 }, "LARGE"])).result).toBe("LARGE thé for 3");
});

test("a result has its views, and is freed in the JVM", async () => {
  const json = await call("receipt", ["tea", 5], { resultView: "JSON" });
  expect(json).toMatchObject({ result: "tea for 5", resultClassType: "OBJECT", resultFetchStatus: "SUCCESS" });
  expect(JSON.parse(json.resultJson!)).toEqual({ item: "tea", cents: 5, notes: ["paid"] });
  const debug = await call("receipt", ["jam", 7], { resultView: "DEBUG" });
  const children = [{ name: "item", value: "jam" }, { name: "cents", value: "7" }, { name: "notes" }];
  expect(JSON.parse(debug.resultJson!)).toMatchObject({ valueClassName: "till.Till$Receipt", children });
  await eventually(() => peer.sent.filter((frame) => frame.includes("fieldOffset")).length === 2);
});

test("void, null, a stream and a throw are told apart", async () => {
  expect(await call("close")).toMatchObject({ resultClassType: "VOID", result: null });
  expect(await call("nothing")).toMatchObject({ resultClassType: "NULL", result: null });
  expect((await call("queue")).result).toBe('["ann","bo"]');
  expect(await call("refund")).toMatchObject({
    state: "THREW",
    throwable: expect.stringContaining("till.Till.refund"),
    error: { code: "INVOCATION_FAILED", message: "refund threw java.lang.IllegalStateException: no refunds" },
  });
});

test("headers and a script reach the call", async () => {
  expect((await call("cashier", [], { headers: { "X-User": "ann" } })).result).toBe("ann");
  const methodAroundContent = `import java.util.*;
    public class RunMethodAround {
      public void onBefore(Map<String, String> headers, String job, String type, String method, List<String> types, Object[] args) {
        args[1] = 0;
      }
    }`;
  expect((await call("change", [7, 5], { methodAroundContent })).result).toBe("7");
  const packaged = { methodAroundContent: `// Mine\npackage my.scripts;\n${methodAroundContent}` };
  expect((await call("change", [8, 5], packaged)).result).toBe("8");
});

test("a method that the agent cannot find did not run, and a call that it never answers is RUNNING", async () => {
  const missing = await call("vanish");
  expect(missing.error).toMatchObject({ code: "INVALID_ARGUMENT", message: expect.stringContaining("did not call") });
  const silent = await call("vanish", { a: 1 }, { parameterTypes: ["no.Such"], timeoutMillis: 200 });
  expect(silent).toMatchObject({ state: "RUNNING", error: { code: "TIMEOUT" } });
});

test("what the agent would ignore is refused before anything is sent", async () => {
  const before = callsSent();
  expect((await call("close", [], { rollback: true })).error?.message).toContain("rollback cannot be used");
  expect((await call("change", [1])).error?.code).toBe("INVALID_ARGUMENT");
  expect((await call("change", { price: 1, payed: 2 })).error?.message).toContain("price is out of place");
  expect((await call("close", [], { classLoaderIdentity: "0" })).error?.availableOptions).not.toEqual([]);
  expect(callsSent()).toBe(before);
});

test("an edit is NOT_SWAPPED, never read back, and nothing is called", async () => {
  const before = callsSent();
  workspace.edit(TILL_FILE, "paid - price", "paid + price");
  const { data } = await mcp.call("run_and_invoke", { className: "till.Till", methodName: "change", argsJson: [1, 2] });
  expect(data).toMatchObject({ verdict: "NOT_SWAPPED", invokeResult: null, hotswap: { readBack: null } });
  expect(data.error).toMatchObject({ code: "HOTSWAP_FAILED", hint: expect.stringContaining("attach_local_jvm") });
  expect(await mcp.call("compile_and_reload_modified_files")).toMatchObject({ status: "FAILED", readBack: null });
  expect(callsSent()).toBe(before);
});

test("this version has no logs or SQL, which is not the same as none so far", async () => {
  expect((await mcp.call("read_target_application_logs")).error?.code).toBe("LOGS_UNAVAILABLE");
  expect((await mcp.call("get_last_sql_statements")).error?.code).toBe("SQL_HISTORY_UNAVAILABLE");
});

test("ports that are mixed up are named", async () => {
  peer.routes.set("/", "Welcome");
  const other = new Peer(peer.recording);
  const { tcpPort } = await other.listen();
  const refused = await connect({ tcpPort, httpPort: ports.httpPort }).finally(() => other.close());
  peer.routes.clear();
  expect(refused.error).toMatchObject({ code: "ATTACH_FAILED", message: expect.stringContaining("(httpPort)") });
});

test("a frame past the limit closes the connection, and the call says that it may have run", async () => {
  peer.nextCall = (socket) => socket.write(Buffer.from("0134d87c000104017fffffff", "hex"));
  const { error } = await call("close");
  expect(error).toMatchObject({ code: "CONNECTION_INACTIVE", message: expect.stringContaining("may have run") });
  expect(await connections()).toEqual([]);
});

// The recorded version lacks these routes, so these two answers follow their description.
test("an agent with the routes for logs and SQL is queried through them", async () => {
  const log = { timestamp: 5, level: "WARN", logger: "agent", thread: "main", message: "slow", throwable: null };
  const sql = { timestamp: 6, sql: "select 1", consumeTimeMillis: 2, dbType: "mysql", applicationName: "till" };
  peer.routes.set("/logs/recent", JSON.stringify([log])).set("/sql/recent", JSON.stringify([sql]));
  await connect();
  const logs = await mcp.call("read_target_application_logs", { level: "warn", keyword: "slo", since: 3, limit: 999 });
  expect(logs).toMatchObject({ data: [log], coverage: { gaps: [expect.stringContaining("only its own messages")] } });
  expect(peer.sent.findLast((it) => it.includes("/logs"))).toContain(
    '{"limit":200,"since":3,"keyword":"slo","level":"WARN"}',
  );
  expect((await mcp.call("get_last_sql_statements")).data).toMatchObject([{ ...sql, invocationId: null }]);
  expect((await mcp.call("get_last_sql_statements", { invocationId: "call-1" })).error?.code).toBe("INVALID_ARGUMENT");
});

test("a stream that does not end is cancelled", async () => {
  const next = Object.values(peer.recording.tcp)
    .flat()
    .find((frame) => frame.includes('"NEXT"'))!;
  peer.nextCall = (socket, id) => {
    for (let sent = 0; sent < 1200; sent++) socket.write(bytesOf(next.replace("call-00000000", id)));
  };
  expect((await call("queue")).notes).toEqual(["The stream was cancelled after 1000 items."]);
  await eventually(() => peer.sent.includes('0134d87c000110010000001c {"identity":"call-00000000"}'));
});
