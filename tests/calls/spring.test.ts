// Calls into one Spring Boot jar, which is attached to before it has a context. The tests run in order.

import { join } from "node:path";

import { afterAll, beforeAll, expect, test } from "vitest";

import { JDK17, type Jvm, ORDERS, PRICING, PRICING_FILE, Workspace } from "../harness/index.ts";
import { run } from "../harness/processes.ts";
import { Client } from "../debugger/rig.ts";
import { addLab, labFile, PACKAGE } from "./lab.ts";
import { argumentsAfter, kind, outline, script } from "./replies.ts";

const workspace = Workspace.create({ copyOf: "sandbox/shop" });
const client = new Client();
let jvm: Jvm;

beforeAll(async () => {
  addLab(workspace);
  const { root, env } = workspace;
  const built = await run("mvn", ["--batch-mode", "--quiet", "package"], { cwd: root, env });
  expect(built.code, built.stdout).toBe(0);
  jvm = await workspace.startJvm(JDK17, "-jar", { args: [join(root, "target/shop.jar")], ready: /waiting/ });
  client.mcp = await workspace.mcp();
  await client.ok("attach_local_jvm", { pid: jvm.pid });
});
afterAll(() => workspace.dispose());

function input(method: string, argsJson: unknown, more: object) {
  const [name = "", methodName] = method.split("#");
  return { className: name.includes(".") ? name : `${PACKAGE}.${name}`, methodName, argsJson, ...more };
}
const call = (method: string, args: unknown = [], more = {}) =>
  client.ok("invoke_java_method", input(method, args, more));
const refusal = (method: string, args: unknown = [], more = {}) =>
  client.fails("invoke_java_method", input(method, args, more));
const prove = async (method: string, args: unknown = [], more = {}) =>
  (await client.ok("run_and_invoke", input(method, args, more))).data;
const stockOf = async (sku: string) => Number((await call("Stock#of", [sku])).result);

test("before the context exists a bean is not guessed at, and once it does the bean works", async () => {
  expect(await refusal("Rates#products")).toMatchObject({ code: "SPRING_NOT_READY", retryable: true });
  jvm.send("");
  const { invokeResult } = await prove("Rates#products", [], { waitMillis: 120_000 });
  // It is a private method of a proxied bean, and needs an injected field.
  expect(invokeResult).toMatchObject({ result: "4", receiver: { kind: "SPRING_BEAN", description: "rates" } });
});

test("a call's headers go over the connection's, and those over the project's", async () => {
  const headers = { "X-User": "project", "X-Shop": "project", "X-Token": "project" };
  workspace.write(".hotproof/settings.json", `\uFEFF${JSON.stringify({ version: 1, headers })}`);
  const configured = await client.ok("configure_connection", { headers: { "x-user": "stored", "x-token": "s3cret" } });
  expect((await call("Pages#headers", [], { headers: { "X-USER": "ada" } })).result).toBe("ada project s3cret");

  const listed = await client.ok("list_debug_tools_connections");
  expect(listed.connections[0]!.headers).toEqual({ "x-user": "******", "x-token": "******" });
  expect(Object.values(configured.projectHeaders)).toEqual(["******", "******", "******"]);
  expect(configured.text + listed.text).not.toContain("s3cret");
  expect((await refusal("Pages#headers", [], { headers: { A: "b\r\nC: d" } })).message).toContain("line break");

  await client.ok("configure_connection", { headers: {} });
  workspace.write(".hotproof/settings.json", "{");
  expect(await call("Pages#headers")).toMatchObject({
    result: "null null null",
    notes: [expect.stringContaining(".hotproof/settings.json is ignored")],
  });
  workspace.write(".hotproof/settings.json", '{"version": 1}');
});

test("the stand-in request and response work, and the reply shows what was written", async () => {
  const headers = { Cookie: "a=1; basket=tea", "Accept-Language": "de-AT,de;q=0.9" };
  const exported = await call("Pages#export", [kind("request"), kind("response")], { headers });
  expect(argumentsAfter(exported)).toEqual({
    response: { status: 201, headers: { "Content-Type": "text/csv" }, body: "tea,de_AT,-1,true" },
  });
  expect((await refusal("Pages#export", [kind("response"), kind("response")])).message).toMatch(/^Parameter request:/);
});

test("unknown is a working Model, BindingResult, RedirectAttributes or Pageable, and else null", async () => {
  const submitted = await call("Pages#submit", [{ name: "x" }, ...Array.from({ length: 5 }, () => kind("unknown"))]);
  expect(submitted.result).toBe("other null");
  expect(argumentsAfter(submitted)).toEqual({
    errors: ["name: is too short"],
    model: { size: 20 },
    redirect: { attributes: {}, flashAttributes: { message: "saved" } },
  });
  expect((await call("Pages#page", [{ page: 1, size: 2, sort: "price,desc" }])).result).toBe("[TEAPOT, MUG]");
});

test("files become uploads, beans are found by type and name, and a lambda may use a bean", async () => {
  workspace.write("in put/a.txt", "Grüße");
  const uploads = { one: kind("file", "in put/a.txt"), many: kind("file", ["in put/a.txt", "in put/a.txt"]) };
  expect((await call("Pages#upload", uploads)).result).toBe("one a.txt text/plain Grüße [7, 7]");
  const missing = await refusal("Pages#upload", { ...uploads, many: kind("file", ["gone.txt"]) });
  expect(missing.message).toMatch(/^Parameter many\[0]: .*gone\.txt/);

  const beans = [kind("bean"), kind("bean"), kind("bean", "london")];
  expect((await call("Pages#beans", beans)).result).toBe("13.00 Asia/Tokyo Europe/London");
  const ambiguous = await refusal("Pages#beans", [kind("bean"), kind("bean"), kind("bean")]);
  expect(ambiguous.availableOptions.map(({ name }) => name)).toEqual(["london", "tokyo"]);

  const scarce = kind("lambda", "it -> bean(Stock.class).of(it.getSku()) < 200");
  expect((await call("Pages#matching", [scarce])).result).toBe("[GRINDER, TEAPOT]");
});

test("xxlJobParam reaches XXL-JOB's context, for that call alone", async () => {
  expect((await call("Pages#job", [], { xxlJobParam: "nightly" })).result).toBe("nightly");
  expect((await call("Pages#job")).resultClassType).toBe("NULL");
});

test("reactive results are awaited, and the work that they put off counts for the call", async () => {
  workspace.edit(labFile("Pages"), "number * 2", "number * 3");
  expect(await prove("Pages#later", [5])).toMatchObject({ verdict: "PROVEN", invokeResult: { result: "got 15" } });
  expect((await call("Pages#count", [3], { resultView: "JSON" })).resultJson).toBe("[1,2,3]");
  for (const [method, result] of Object.entries({ observed: "[1, 2]", single: "3", uni: "4" })) {
    expect((await call(`Pages#${method}`)).result).toBe(result);
  }
  expect((await call("Pages#count", [5000])).notes).toEqual([expect.stringContaining("after 1000 items")]);
  expect((await refusal("Pages#broken")).message).toBe("broken threw java.lang.IllegalStateException: no luck");

  const endless = await client.mcp.call("invoke_java_method", input("Pages#endless", [], { timeoutMillis: 1000 }));
  expect(endless.state).toBe("RUNNING");
  const cancelled = await client.ok("get_invocation", { invocationId: endless.invocationId, cancel: true });
  expect(cancelled).toMatchObject({ result: "[first]", notes: [expect.stringContaining("cancelled")] });
});

test("a cache that hides an edit is named, and evictCaches clears only the caches that the call reads", async () => {
  expect(await call("Rates#rate", [1])).toMatchObject({ result: "2", cache: null });
  const stamp = (await call("Rates#stamp")).result;
  workspace.edit(labFile("Rates"), "base + 1", "base + 2");

  const hidden = await prove("Rates#rate", [1]);
  expect(hidden).toMatchObject({ verdict: "NOT_REACHED", reason: expect.stringContaining("evictCaches") });
  expect(hidden.invokeResult!.cache).toEqual({ servedFromCache: true, hits: ["rates"], evicted: [] });
  expect((await call("Desk#total", [1])).cache).toEqual({ servedFromCache: false, hits: ["rates"], evicted: [] });

  expect(await prove("Desk#total", [1], { evictCaches: true })).toMatchObject({
    verdict: "PROVEN",
    invokeResult: { result: "30", cache: { hits: [], evicted: ["rates"] } },
  });
  expect(await call("Rates#stamp")).toMatchObject({ result: stamp, cache: { servedFromCache: true } });
});

test("rollback shows the statements, those that JPA holds back too, and leaves the data as it was", async () => {
  const order = [{ customer: "Ada", items: [{ sku: "KETTLE", quantity: 3 }] }];
  const placed = await prove(`${ORDERS}#place`, order, { rollback: true });
  expect(placed.sql.map(({ sql }) => sql)).toContainEqual(expect.stringMatching(/^update product .*stock=497/));
  expect(placed.invokeResult!.rollback).toMatchObject({
    rolledBack: true,
    transactionManagers: ["transactionManager"],
    escaped: [],
    notCovered: expect.stringContaining("other threads"),
  });
  expect(await stockOf("KETTLE")).toBe(500);
  expect((await call(`${ORDERS}#list`)).result).not.toContain("Ada");
});

test("compare combines with rollback and evictCaches, and works for a request", async () => {
  workspace.edit(labFile("Stock"), "stock + 1", "stock + 2");
  const { comparison, verdict } = await prove("Stock#add", ["KETTLE"], { compare: true, rollback: true });
  const update = (by: number) => `update product set stock = stock + ${by} where sku = 'KETTLE' -- 1 row`;
  expect(comparison).toMatchObject({ result: { same: true }, sql: { same: false }, notes: [] });
  expect(comparison!.sql!.rows).toContainEqual({ before: update(1), after: update(2), skipped: 0 });
  expect([verdict, await stockOf("KETTLE")]).toEqual(["PROVEN", 500]);
  workspace.edit(labFile("Stock"), "stock + 2", "stock + 1");

  workspace.edit(labFile("Rates"), "return base +", "return 10 + base +");
  expect((await prove("Rates#rate", [5], { compare: true })).comparison).toMatchObject({
    result: { same: true },
    notes: expect.arrayContaining([expect.stringContaining("cache answered in the second call")]),
  });
  workspace.edit(labFile("Rates"), "return 10 + base +", "return base +");
  const [row] = (await prove("Rates#rate", [5], { compare: true, evictCaches: true })).comparison!.result!.rows;
  expect(Number(row!.before) - Number(row!.after)).toBe(10);

  workspace.edit(PRICING_FILE, "subtotal.add(discount)", "subtotal.subtract(discount)");
  const http = { path: "/quote?sku=KETTLE&quantity=10" };
  const sent = (await client.ok("run_and_invoke", { http, compare: true })).data.comparison!;
  expect(sent.summary).toMatch(/^The request was sent twice/);
  expect(sent.result!.rows.filter(({ before, after }) => before !== after)).toEqual([
    { before: '  "total": 275.00', after: '  "total": 225.00', skipped: 0 },
  ]);
});

test("rollback takes in what a script sets up, which is no record of the call", async () => {
  const onBefore = `((${PACKAGE}.Stock) org.springframework.web.context.support.WebApplicationContextUtils
    .getWebApplicationContext(((org.springframework.web.context.request.ServletRequestAttributes)
      org.springframework.web.context.request.RequestContextHolder.currentRequestAttributes()).getRequest().getServletContext())
    .getBean("stock")).add("KETTLE");`;
  const read = await prove("Stock#of", ["KETTLE"], { rollback: true, methodAroundContent: script({ onBefore }) });
  expect([read.invokeResult!.result, read.sql.map(({ sql }) => sql)]).toEqual([
    "501",
    ["select stock from product where sku = 'KETTLE'"],
  ]);
  expect(await stockOf("KETTLE")).toBe(500);
});

test("rollback names what escaped it, and refuses a method that would escape as a whole", async () => {
  for (const [method, why] of Object.entries({ "Stock#addAlone": "REQUIRES_NEW", "Stock#addLater": "@Async" })) {
    expect((await refusal(method, ["MUG"], { rollback: true })).message).toContain(why);
  }
  expect((await refusal("Pages#later", [1], { rollback: true })).message).toContain("reactive");
  expect((await call("Desk#leak", [], { rollback: true })).rollback!.escaped).toEqual([
    expect.stringContaining("set aside 1 time"),
    expect.stringMatching(/^1 statement ran on another thread.*'GRINDER'/),
  ]);
  expect([await stockOf("MUG"), await stockOf("TEAPOT"), await stockOf("GRINDER")]).toEqual([2000, 121, 4]);
});

test("a trace goes through proxies, with statements and mappers in place", async () => {
  const traceMethodDTO = { traceMethod: true, traceSQL: true, traceMyBatis: true };
  const traced = async (method: string, args: unknown, options = {}) => {
    const { trace } = await call(method, args, { traceMethodDTO: { ...traceMethodDTO, ...options } });
    return outline(trace!.root).filter((line) => !/SQL (commit|rollback)/i.test(line));
  };
  expect(
    await traced("Pages#beans", [kind("bean"), kind("bean"), kind("bean", "tokyo")], { traceMaxDepth: 2 }),
  ).toEqual([
    "Pages.beans",
    "  PricingService.quote",
    expect.stringMatching(/^ {4}SQL select .* from product .*'MUG'$/),
    "    Product.getPrice x2",
    "  Quote.total",
  ]);
  expect(await traced("Pages#named", ["MUG"])).toEqual([
    "Pages.named",
    "  MAPPER Names.of",
    "    SQL select name from product where sku = 'MUG'",
  ]);
  expect(await traced("Pages#named", ["MUG"], { traceMyBatis: false, traceSQL: false })).toEqual(["Pages.named"]);

  // Spring binds a request's parameters by names that the JVM leaves out when it shows a class.
  await traced("dev.hotproof.shop.pricing.PricingController#quote", ["MUG", 1]);
  const port = (await jvm.waitFor(/Tomcat started on port (\d+)/))[1];
  expect(await (await fetch(`http://127.0.0.1:${port}/quote?sku=MUG&quantity=2`)).json()).toMatchObject({ total: 13 });
  expect((await prove(`${PRICING}#quote`, ["MUG", 1])).hotswap.status).toBe("NO_CHANGES");
});
