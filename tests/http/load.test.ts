// Capture while a load test runs against the program.

import { connect } from "node:net";

import { beforeAll, expect, onTestFinished, test } from "vitest";

import { eventually, JDK17 } from "../harness/index.ts";
import { resolveLibraries, Site } from "./site.ts";

const AT_ONCE = 200;

/** Sends requests in batches, without waiting for each. `stop` gives how many were answered. */
function load(port: number) {
  const batch = "GET /load?bulk HTTP/1.1\r\nHost: localhost\r\n\r\n".repeat(AT_ONCE);
  const socket = connect(port, "127.0.0.1").setEncoding("latin1");
  let isStopping = false;
  const answered = (async () => {
    let count = 0;
    socket.write(batch);
    for await (const text of socket) {
      count += (text as string).split("!").length - 1;
      if (count % AT_ONCE !== 0 || !(text as string).endsWith("!")) continue;
      if (isStopping) break;
      socket.write(batch);
    }
    return count;
  })();
  return {
    stop: () => {
      isStopping = true;
      return answered;
    },
  };
}

let libraries: string;
beforeAll(async () => {
  libraries = (await resolveLibraries(["mvc"])).get("mvc")!;
});

async function startSite(): Promise<Site> {
  const site = new Site({ jdk: JDK17, main: "UnderLoad" });
  onTestFinished(() => site.workspace.dispose());
  await site.start(libraries);
  return site;
}

test("under load, every request counts toward a swap, also the only one that reaches the edit", async () => {
  const site = await startSite();
  site.workspace.edit("src/app/UnderLoad.java", "old handler", "new handler");
  const { operationId } = await site.mcp.call("compile_and_reload_modified_files", { waitMillis: 300_000 });
  const operation = async () => (await site.mcp.call("get_hotswap_operation", { operationId })).data;

  const running = load(site.port);
  await expect.poll(async () => (await operation()).invocationIds).toHaveLength(100);
  expect((await operation()).verdict).toBe("NOT_REACHED");
  expect(await site.browse("/plain")).toBe("new handler");
  await expect.poll(async () => (await operation()).verdict).toBe("PROVEN");

  const answered = await running.stop();
  await expect.poll(async () => (await operation()).changedMethods).toMatchObject([{ ran: answered + 1 }]);
});

test("under load, failures and a sample of whole requests are recorded, and the rest is counted", async () => {
  const site = await startSite();
  const logs = (filter: object) => site.mcp.call("read_target_application_logs", filter);
  const sql = (filter: object) => site.mcp.call("get_last_sql_statements", filter);
  let sent = 0;
  /** The records of one more request, whose first step fails. */
  const trouble = async () => {
    const keyword = `case${++sent} `;
    await site.browse(`/trouble?${keyword.trim()}`);
    return { keyword, logs: (await logs({ keyword })).data, sql: (await sql({ keyword })).data };
  };

  const running = load(site.port);
  // A full buffer loses the oldest first, so only sparing keeps a request's first record without the others.
  const spared = await eventually(async () => {
    const records = await trouble();
    return records.logs[0]?.level === "WARN" && records.logs.length === 1 && records.sql.length === 1 && records;
  });
  expect(spared.sql).toMatchObject([
    { sql: expect.stringContaining(`'${spared.keyword}step 0'`), error: expect.stringContaining("Division by zero") },
  ]);

  const since = Date.now();
  await eventually(async () => {
    const { invocationId } = (await logs({ keyword: "bulk step 3", since, limit: 1 })).data[0]!;
    expect([(await logs({ invocationId })).data.length, (await sql({ invocationId })).data.length]).toEqual([4, 4]);
  });

  const { logs: own, sql: ownSql } = await site.request({ path: "/load?ours" });
  expect([own.length, ownSql.length]).toEqual([4, 4]);

  const answered = await running.stop();
  await eventually(async () => (await trouble()).logs.length === 4);
  for (const { data, omitted, dropped } of [await logs({ keyword: " step " }), await sql({})]) {
    expect(data.length + omitted + dropped).toBe(4 * (answered + sent + 1));
  }
});
