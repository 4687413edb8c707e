// The main job, on the real shop. The tests of one JVM are one story, in order.

import { afterAll, beforeAll, describe, expect, test } from "vitest";

import { JDKS, ORDERS, PRICING, PRICING_FILE, Shop } from "../harness/index.ts";

const STARTS = JDKS.flatMap((jdk) => [
  { jdk, how: `launched on JDK ${jdk.name}`, start: (shop: Shop) => shop.launch(jdk) },
  { jdk, how: `running from its jar on JDK ${jdk.name}`, start: (shop: Shop) => shop.attachToJar(jdk, { jdwp: true }) },
]);

describe.each(STARTS)("the shop, $how", ({ jdk, start }) => {
  let shop: Shop;
  beforeAll(() => start((shop = new Shop())));
  afterAll(() => shop.workspace.dispose());

  async function prove(className: string, methodName: string, args: unknown, more = {}) {
    const reply = await shop.mcp.call("run_and_invoke", { className, methodName, argsJson: args, ...more });
    expect(reply.data.hotswap, reply.error?.message).toMatchObject({ error: null });
    return reply.data;
  }
  const quote = (quantity: number) => prove(PRICING, "quote", ["KETTLE", quantity]);
  const quoteOverHttp = () => shop.get("/quote?sku=KETTLE&quantity=10");

  test("is connected through both channels, and shows the wrong price", async () => {
    const { connections } = await shop.mcp.call("list_debug_tools_connections");
    expect(connections).toMatchObject([{ applicationName: "shop", springReady: true, javaVersion: Number(jdk.name) }]);
    expect(connections[0]!.capabilities.reasons).toEqual({});
    expect(await quote(10)).toMatchObject({
      verdict: "NO_CHANGES",
      invokeResult: { result: expect.stringContaining("total=275.00") },
    });
    expect(await quoteOverHttp()).toMatchObject({ total: 275 });
  });

  test("the fix is PROVEN with that call's log line and statement alone, and HTTP agrees", async () => {
    shop.workspace.edit(PRICING_FILE, "subtotal.add(discount)", "subtotal.subtract(discount)");
    const run = await quote(10);
    expect(run).toMatchObject({ verdict: "PROVEN", caveats: [], hotswap: { status: "SUCCESS", readBack: "FULL" } });
    expect(run.invokeResult).toMatchObject({ receiver: { kind: "SPRING_BEAN" } });
    expect(run.invokeResult!.result).toContain("total=225.00");
    expect(run.changedMethods).toMatchObject([{ methodName: "quote", file: PRICING_FILE, ran: 1, changedLines: [35] }]);
    const { invocationId } = run.invokeResult!;
    expect(run.logs).toMatchObject([{ level: "INFO", message: "Quoted 10 x KETTLE at 225.00", invocationId }]);
    expect(run.sql).toMatchObject([{ parameters: ["'KETTLE'"], invocationId, error: null }, { kind: "COMMIT" }]);
    expect(run.sql[0]!.sql).toMatch(/^select .* from product \w+ where \w+\.sku='KETTLE'$/);
    expect(run.sql[0]!.caller).toBe(`${PRICING}.quote(PricingService.java:30)`);
    expect(await quoteOverHttp()).toMatchObject({ total: 225 });
  });

  test("a call below the bulk quantity does not reach the fix", async () => {
    expect(await quote(9)).toMatchObject({
      verdict: "NOT_REACHED",
      changedMethods: [{ ran: 1, linesNotReached: [35] }],
    });
  });

  test("a call during which the background job runs has none of its records", async () => {
    shop.workspace.edit(PRICING_FILE, "Product product =", `${SLEEP} Product product =`);
    const run = await quote(10);
    const ended = run.logs[0]!.timestamp;
    expect([run.verdict, run.logs.length, run.sql.length]).toEqual(["PROVEN", 1, 2]);

    const since = Math.ceil(ended - 500);
    const logs = await shop.mcp.call("read_target_application_logs", { keyword: "Stock check", since, limit: 200 });
    const sql = await shop.mcp.call("get_last_sql_statements", { keyword: "count(", since, limit: 200 });
    for (const { data } of [logs, sql]) {
      expect(data.filter((record) => record.timestamp < ended).length).toBeGreaterThan(0);
      expect(data.filter((record) => record.invocationId !== null)).toEqual([]);
    }
    shop.workspace.edit(PRICING_FILE, `${SLEEP} `, "");
  });

  test("listing the orders shows their N+1 query, and the records can be asked for again", async () => {
    const { sql, invokeResult, likelyNPlusOne } = await prove(ORDERS, "list", []);
    expect(likelyNPlusOne).toMatchObject([{ count: 4, caller: expect.stringContaining("dev.hotproof.shop.orders.") }]);
    const lines = sql.slice(1, -1).map((statement) => /from order_line .*order_id=(\d)/.exec(statement.sql)?.[1]);
    expect(lines).toEqual(["1", "2", "3", "4"]);
    const again = await shop.mcp.call("get_last_sql_statements", { invocationId: invokeResult!.invocationId });
    expect(again).toMatchObject({ data: sql, dropped: 0, coverage: { sources: expect.any(Array) } });
  });

  test("takes enum and json_entity arguments, through the bean's transaction", async () => {
    const placed = () => prove(ORDERS, "withStatus", { status: { type: "enum", content: "PLACED" } }, JSON_VIEW);
    const place = (items: object[]) =>
      prove(ORDERS, "place", { request: { type: "json_entity", content: { customer: "O'Neil", items } } });

    const run = await place([{ sku: "KETTLE", quantity: 10 }]);
    expect(run.logs.at(-1)!.message).toMatch(/^Placed order \d+ for O'Neil at 225.00$/);
    expect(run.sql.find(({ sql }) => sql.startsWith("insert into orders"))).toMatchObject({
      sql: expect.stringContaining("'O''Neil'"),
      rows: 1,
    });
    const refused = await place([{ sku: "GRINDER", quantity: 4 }]);
    expect(refused).toMatchObject({ success: false, error: { code: "INVOCATION_FAILED" } });

    const orders = JSON.parse((await placed()).invokeResult!.resultJson!) as { customer: string }[];
    expect(orders.map((order) => order.customer)).toEqual(["Customer 2", "Customer 3", "O'Neil"]);
  });

  test("twenty swaps in a row each take effect, with capture and counters on", async () => {
    let previous = "subtotal.subtract(discount)";
    for (let round = 1; round <= 20; round++) {
      // Every other edit moves the lines below it.
      const next = `${"\n".repeat(round % 2)}subtotal.subtract(discount).add(BigDecimal.valueOf(${round}))`;
      shop.workspace.edit(PRICING_FILE, previous, next);
      previous = next;
      const run = await quote(10);
      expect(run, `swap ${round}`).toMatchObject({
        verdict: "PROVEN",
        hotswap: { readBack: "FULL", reloadedClasses: [PRICING] },
        logs: [{ message: `Quoted 10 x KETTLE at ${225 + round}.00` }],
        sql: [{ parameters: ["'KETTLE'"] }, { kind: "COMMIT" }],
      });
      expect(await quoteOverHttp()).toMatchObject({ total: 225 + round });
    }
    expect((await shop.mcp.call("compile_and_reload_modified_files")).status).toBe("NO_CHANGES");
  });
});

const SLEEP = "java.util.concurrent.locks.LockSupport.parkNanos(600_000_000L);";
const JSON_VIEW = { resultView: "JSON" };
