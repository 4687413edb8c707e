// What can be sent and what comes back, on Spring MVC.

import { once } from "node:events";
import { type AddressInfo, createServer } from "node:net";

import { afterAll, beforeAll, expect, onTestFinished, test } from "vitest";

import { JDK17 } from "../harness/index.ts";
import { only, resolveLibraries, Site, WORK_FILE } from "./site.ts";

const site = new Site({ jdk: JDK17, main: "OnMvc", files: ["templates/order.html"] });
beforeAll(async () => site.start((await resolveLibraries(["mvc"])).get("mvc")!));
afterAll(() => site.workspace.dispose());

const refusal = async (input: object) => (await site.mcp.call("run_and_invoke", input)).error;

test("with nothing swapped a request is NO_CHANGES, and a browser's statements carry an id of their own", async () => {
  const run = await site.request({ path: "/plain" });
  expect(run).toMatchObject({ verdict: "NO_CHANGES", call: { result: "200 OK" }, logged: ["handler"] });
  await site.browse("/order?item=mug&count=1");
  const { data } = await site.mcp.call("get_last_sql_statements", { keyword: "'mug'" });
  expect(data).toMatchObject([{ invocationId: expect.stringMatching(/^request-/) }]);
});

test("a form is bound, and code that only the template calls is PROVEN, with the request's SQL", async () => {
  site.workspace.edit(WORK_FILE, '"page", "old"', '"page", "new"');
  const run = await site.request({ path: "/order", form: { item: "thé & co", count: 2 } });
  expect(run).toMatchObject({ verdict: "PROVEN", methodName: "POST /order", ran: ["page"], logged: ["page", "task"] });
  expect(run.response!.body).toBe("<p>thé &amp; co x 2</p><p>new page</p>\n");
  expect(run.sql).toMatchObject([{ sql: "select concat('thé & co', ' x ', 2)", invocationId: run.call.invocationId }]);
});

test("a request that binding turns away is NOT_REACHED, and says so", async () => {
  expect(await site.request({ path: "/order", form: { item: "mug", count: "many" } })).toMatchObject({
    success: true,
    verdict: "NOT_REACHED",
    reason: expect.stringContaining("The server answered 400."),
    ...only(),
  });
});

test("a cache that keeps the new code from running is named, and evictCaches gets past it", async () => {
  await site.browse("/menu");
  const cached = await site.request({ path: "/menu" });
  expect(cached).toMatchObject({ verdict: "NOT_REACHED", reason: expect.stringContaining("Spring cache menu") });
  expect(await site.request({ path: "/menu" }, { evictCaches: true })).toMatchObject({ verdict: "PROVEN" });
});

test("the method, a JSON body and headers arrive, over those stored for the connection", async () => {
  await site.mcp.call("configure_connection", { headers: { "X-User": "stored" } });
  const sent = { method: "patch", path: "/echo", body: { a: [1] } };
  expect((await site.request(sent)).response!.body).toBe('PATCH|application/json|stored|{"a":[1]}');
  const headers = { "x-user": "given", "Content-Type": "text/csv", "Content-Length": "1" };
  expect((await site.request({ ...sent, headers })).response!.body).toMatch(/^PATCH\|text\/csv.*\|given\|{"a":\[1]}$/);
});

test("a redirect is shown and not followed, and a large body is capped", async () => {
  const moved = await site.request({ path: "/moved" });
  expect(moved).toMatchObject({ response: { status: 302, headers: { location: [expect.stringMatching(/\/plain/)] } } });
  expect(moved.logged).toEqual([]);
  const { response } = await site.request({ path: `http://localhost:${site.port}/large` });
  expect(response).toMatchObject({ body: "x".repeat(32 * 1024), bodyBytes: 1_000_000, truncated: true });
});

test("a server that cannot be followed gives its answer and UNVERIFIED", async () => {
  const [, port] = await site.jvm.waitFor(/also on (\d+)/);
  expect(await site.request({ path: `http://localhost:${port}/` })).toMatchObject({
    verdict: "UNVERIFIED",
    reason: expect.stringContaining("could not be followed"),
    response: { status: 204 },
  });
});

test("nothing is sent to a port that is not the target's web server", async () => {
  let visits = 0;
  const neighbour = createServer(() => visits++).listen(0, "127.0.0.1");
  onTestFinished(() => void neighbour.close());
  await once(neighbour, "listening");
  for (const port of [(neighbour.address() as AddressInfo).port, site.jvm.debugPort]) {
    const error = await refusal({ http: { path: `http://127.0.0.1:${port}/` } });
    expect(error).toMatchObject({ code: "INVALID_ARGUMENT", message: expect.stringContaining("only its own") });
  }
  expect(visits).toBe(0);
});

test.each([
  [{ http: { path: "/echo", headers: { "X-User": "a\r\nX-Role: b" } } }, "X-User holds a line break"],
  [{ http: { path: "/echo", headers: { "X-User: a": "b" } } }, "is not valid"],
  [{ http: { path: "/echo", verb: "PUT" } }, "no verb"],
  [{ http: { path: "/echo" }, rollback: true }, "rollback is for a method call"],
  [{ http: { path: "/echo" }, className: "app.Work", methodName: "page" }, "exactly one of"],
  [{}, "exactly one of"],
])("%j is refused", async (input, message) => {
  expect(await refusal(input)).toMatchObject({ code: "INVALID_ARGUMENT", message: expect.stringContaining(message) });
});

test("hotproof verify sends a request", async () => {
  const proven = await site.workspace.hotproof(["verify", "POST /order", "-F", "item=cup", "-F", "count=3"]);
  expect(proven).toMatchObject({
    code: 0,
    stdout: expect.stringMatching(/PROVEN[^]*200 OK[^]*cup x 3[^]*select concat/),
  });
  const missed = await site.workspace.hotproof(["verify", "/echo", "hello", "-H", "X-User: ann"]);
  expect(missed.stdout).toMatch(/NOT_REACHED[^]*POST\|text\/plain.*\|ann\|hello/);
  expect(missed.code).not.toBe(0);
});
