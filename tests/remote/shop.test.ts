// The whole product through one forwarded port, on the shop's jar. The tests are one story, in order.

import { once } from "node:events";
import { existsSync, mkdtempSync, renameSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";

import { afterAll, beforeAll, expect, onTestFinished, test } from "vitest";

import { eventually, JDK17, type McpSession, ORDERS, PRICING, PRICING_FILE, Shop } from "../harness/index.ts";
import { run } from "../harness/processes.ts";
import { Faraway } from "./faraway.ts";

const STYLE = "src/main/resources/static/shop.css";
const NEW_STYLE = "src/main/resources/static/print.css";

const { workspace } = new Shop();
const deployment = mkdtempSync(join(tmpdir(), "hotproof-deployment-"));
const deploy = () =>
  faraway.start({ jdk: JDK17, folder: deployment, args: ["-jar", "shop.jar"], ready: /Started ShopApplication/ });
let faraway: Faraway;
let mcp: McpSession;

beforeAll(async () => {
  const { root, env } = workspace;
  workspace.edit("src/main/resources/application.properties", "interval=20ms", "interval=200ms");
  workspace.write(STYLE, "body { color: red }");
  const built = await run("mvn", ["--batch-mode", "--quiet", "package"], { cwd: root, env });
  expect(built.code, built.stdout).toBe(0);
  // The project keeps nothing that was built.
  renameSync(join(root, "target/shop.jar"), join(deployment, "shop.jar"));
  rmSync(join(root, "target"), { recursive: true });
  faraway = await Faraway.open();
  await deploy();
  mcp = await workspace.mcp({ JAVA_HOME: JDK17.home });
});
afterAll(async () => {
  await workspace.dispose();
  await faraway?.dispose();
  rmSync(deployment, { recursive: true });
});

async function prove(input: object) {
  const reply = await mcp.call("run_and_invoke", input);
  expect(reply.data?.hotswap, reply.error?.message).toMatchObject({ error: null });
  return reply.data;
}
const QUOTE = { className: PRICING, methodName: "quote", argsJson: ["KETTLE", 10] };
const agentJars = () => faraway.files().filter((name) => name.startsWith("hotproof"));

test("the agent is not loaded unless it is asked for", async () => {
  const webPort = (await faraway.jvm.waitFor(/Tomcat started on port (\d+)/))[1];
  expect(existsSync(`/proc/${faraway.jvm.pid}/root${workspace.root}`)).toBe(false);
  const attached = await mcp.call("attach_remote_jvm", { port: faraway.port });
  expect(attached).toMatchObject({ state: "CONNECTED", loadAgent: false, name: null });
  expect(attached.message).toMatch(/debugger alone.*loadAgent: true/);
  const refused = await mcp.call("run_and_invoke", { http: { path: `http://localhost:${webPort}/products` } });
  expect(refused.error?.message).toMatch(/needs Hotproof's agent.*loadAgent: true/);
  expect(agentJars()).toEqual([]);
});

test("with loadAgent the fix is PROVEN, with that call's log line and SQL", async () => {
  workspace.edit(PRICING_FILE, "subtotal.add(discount)", "subtotal.subtract(discount)");
  const proof = await prove({ ...QUOTE, port: faraway.port, loadAgent: true });
  expect(proof).toMatchObject({
    verdict: "PROVEN",
    caveats: [],
    hotswap: { readBack: "FULL", reloadedClasses: [PRICING] },
  });
  expect(proof.invokeResult).toMatchObject({ receiver: { kind: "SPRING_BEAN" } });
  expect(proof.invokeResult!.result).toContain("total=225.00");
  expect(proof.logs).toMatchObject([{ level: "INFO", message: "Quoted 10 x KETTLE at 225.00" }]);
  expect(proof.sql).toMatchObject([{ sql: expect.stringMatching(/from product .*sku='KETTLE'$/) }, { kind: "COMMIT" }]);
  expect(await prove({ ...QUOTE, argsJson: ["KETTLE", 9] })).toMatchObject({ verdict: "NOT_REACHED" });

  const { connections } = await mcp.call("list_debug_tools_connections");
  expect(connections).toMatchObject([{ source: "REMOTE", pid: null, port: faraway.port, applicationName: "shop" }]);
  expect(connections[0]!.capabilities.reasons).toEqual({});
  expect(agentJars()).toEqual([expect.stringMatching(/^hotproof-agent-\d+\.jar$/)]);
  expect(existsSync(join(workspace.home, "agents"))).toBe(false);
});

test("the background job's logs and SQL arrive with no call", async () => {
  const since = Date.now();
  for (const [tool, keyword] of [
    ["read_target_application_logs", "Stock check"],
    ["get_last_sql_statements", "count("],
  ] as const) {
    await eventually(async () => (await mcp.call(tool, { keyword, since })).data.length > 0);
  }
});

test("requests reach the shop's own server, and are judged", async () => {
  const quoted = await prove({ http: { path: "/quote?sku=KETTLE&quantity=10" } });
  expect([quoted.verdict, quoted.logs.at(-1)?.message]).toEqual(["PROVEN", "Quoted 10 x KETTLE at 225.00"]);
  expect(JSON.parse(quoted.invokeResult!.response!.body!)).toMatchObject({ total: 225 });

  // The body is several times what the tunnel holds at once.
  const body = `{"customer": "Far",${" ".repeat(900_000)}"items": [{"sku": "MUG", "quantity": 1}]}`;
  const headers = { "Content-Type": "application/json" };
  const placed = await prove({ http: { method: "POST", path: "/orders", headers, body } });
  expect(placed.sql.map(({ sql }) => sql)).toContainEqual(expect.stringMatching(/^insert into orders.*'Far'/));
});

test("a request cannot go to another program's port on that side", async () => {
  const neighbour = faraway.spawn("socat", "-d", "-d", "TCP-LISTEN:8099,bind=127.0.0.1", "STDOUT");
  onTestFinished(() => void neighbour.kill());
  await once(neighbour.stderr, "data");
  const { error } = await mcp.call("run_and_invoke", { http: { path: "http://localhost:8099/" } });
  expect(error).toMatchObject({ code: "INVALID_ARGUMENT", message: expect.stringContaining("only its own") });
  // It ends after its first connection.
  expect(neighbour.exitCode).toBeNull();
});

test("an edited resource is served", async () => {
  workspace.write(STYLE, "body { color: green }");
  expect(await prove({ http: { path: "/shop.css" } })).toMatchObject({
    verdict: "PROVEN",
    invokeResult: { response: { body: "body { color: green }" } },
  });
});

test("the console compiles against the JVM's classes and the local build's libraries", async () => {
  const expression = `org.springframework.util.StringUtils.capitalize("of ") + bean(PricingService.class).quote("MUG", 1).sku()`;
  expect(await mcp.call("jdwp_evaluate_expression", { expression })).toMatchObject({ error: null, value: '"Of MUG"' });
});

test("the channel works while a breakpoint holds every thread", async () => {
  await mcp.call("jdwp_set_breakpoint", { className: PRICING, lineNumber: 37, condition: "quantity == 10" });
  const { invokeResult } = await prove(QUOTE);
  expect(invokeResult).toMatchObject({ state: "STOPPED" });
  const expression = "java.util.stream.Stream.of(product).map(it -> it.getSku()).findFirst().get()";
  expect(await mcp.call("jdwp_evaluate_expression", { expression })).toMatchObject({ value: '"KETTLE"' });
  const { invocationId } = invokeResult!;
  expect((await mcp.call("get_last_sql_statements", { invocationId })).data).toHaveLength(1);

  workspace.edit(PRICING_FILE, '"Quoted {}', '"Priced {}');
  expect(await mcp.call("compile_and_reload_modified_files")).toMatchObject({ status: "SUCCESS", readBack: "FULL" });
  await mcp.call("jdwp_reset");
  const ended = await mcp.call("get_invocation", { invocationId });
  expect(ended).toMatchObject({ state: "RETURNED" });
  expect(await prove(QUOTE)).toMatchObject({
    verdict: "PARTLY_PROVEN",
    caveats: [{ kind: "OLD_FRAMES" }],
    logs: [{ message: "Priced 10 x KETTLE at 225.00" }],
  });
});

test("a swap is reverted", async () => {
  expect(await mcp.call("revert_hotswap")).toMatchObject({ error: null });
  const { invocationId } = await mcp.call("invoke_java_method", QUOTE);
  const logs = await mcp.call("read_target_application_logs", { invocationId });
  expect(logs.data).toMatchObject([{ message: "Quoted 10 x KETTLE at 225.00" }]);
});

test("when the link is cut at a stop, the shop runs on and keeps its swaps", async () => {
  await mcp.call("jdwp_set_breakpoint", { className: ORDERS, methodName: "list" });
  expect(await mcp.call("invoke_java_method", { className: ORDERS, methodName: "list" })).toMatchObject({
    state: "STOPPED",
  });
  const checks = () => faraway.jvm.output().split("Stock check").length;
  const before = checks();
  faraway.cut();
  await eventually(() => checks() > before + 2);
  await eventually(async () => (await mcp.call("list_debug_tools_connections")).count === 0);

  faraway.mend();
  const attached = await mcp.call("attach_remote_jvm", { port: faraway.port, loadAgent: true });
  expect(attached).toMatchObject({ state: "CONNECTED", lostSwaps: [] });
  const { threads } = await mcp.call("jdwp_get_threads", { includeSystemThreads: true });
  expect(threads.length).toBeGreaterThan(10);
  expect(threads.filter((thread) => thread.suspended)).toEqual([]);
  expect((await mcp.call("invoke_java_method", QUOTE)).result).toContain("total=225.00");
  expect(agentJars().filter((name) => name.endsWith(".jar"))).toHaveLength(1);
});

test("once saved it is followed through a restart, and a reload brings back its code and resources", async () => {
  workspace.write(NEW_STYLE, "body { color: black }");
  // The JVM's own libraries are what a saved build file is held against.
  workspace.edit("pom.xml", "</project>", "</project>\n");
  expect(await mcp.call("compile_and_reload_modified_files")).toMatchObject({ status: "SUCCESS", caveats: [] });
  await mcp.call("save_remote_target", { name: "shop", port: faraway.port, loadAgent: true });
  await mcp.call("jdwp_reset");
  await deploy();
  const { lostSwaps } = await eventually(async () => {
    const [target] = (await mcp.call("list_remote_targets")).targets;
    return target!.state === "CONNECTED" && target!.lostSwaps.length > 0 && target!;
  });
  expect(new Set(lostSwaps.flatMap((swap) => swap.changedFiles))).toEqual(new Set([PRICING_FILE, STYLE, NEW_STYLE]));
  expect((await mcp.call("invoke_java_method", QUOTE)).result).toContain("total=275.00");

  const again = await prove(QUOTE);
  expect(again.invokeResult!.result).toContain("total=225.00");
  expect(again.hotswap.changedResources.map(({ file }) => file).toSorted()).toEqual([NEW_STYLE, STYLE]);
  expect(again.sql).toHaveLength(2);
});
