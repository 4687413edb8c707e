// What a request runs is its own, on every server. The tests of one server are one story, in order.

import { afterAll, beforeAll, describe, expect, test } from "vitest";

import { eventually, JDK17, JDK21, JDK25 } from "../harness/index.ts";
import { only, resolveLibraries, Site, type SiteOptions, stagesOf, WORK_FILE } from "./site.ts";

const files = ["app/Routes.java"];
const jakarta = { "javax.servlet": "jakarta.servlet" };
const ee10 = { ...jakarta, "jetty.servlet": "jetty.ee10.servlet" };
const SERVERS: (SiteOptions & { name: string; module: string })[] = [
  { name: "Tomcat 9", module: "tomcat9", jdk: JDK17, main: "OnTomcat", files },
  { name: "Tomcat 11", module: "mvc", jdk: JDK25, main: "OnTomcat", files, renamed: jakarta, agent: true },
  { name: "Jetty 9", module: "jetty9", jdk: JDK17, main: "OnJetty", files },
  { name: "Jetty 12", module: "jetty12", jdk: JDK21, main: "OnJetty", files, renamed: ee10 },
  { name: "WebFlux", module: "webflux", jdk: JDK17, main: "OnWebFlux" },
];

let libraries: Map<string, string>;
beforeAll(async () => {
  libraries = await resolveLibraries(SERVERS.map((server) => server.module));
});

describe.each(SERVERS)("$name", (server) => {
  let site: Site;
  beforeAll(() => (site = new Site(server)).start(libraries.get(server.module)!));
  afterAll(() => site.workspace.dispose());

  const stagesLogged = async (filter: object) =>
    (await site.mcp.call("read_target_application_logs", filter)).data.filter((record) => record.logger === "work");

  /** Swaps the edits, browses, and gives the stages that were counted and logged for that request. */
  async function browsed(path: string, answer: string) {
    const { operationId } = await site.mcp.call("compile_and_reload_modified_files", { waitMillis: 300_000 });
    expect(await site.browse(path)).toBe(answer);
    const operation = await eventually(async () => {
      const { data } = await site.mcp.call("get_hotswap_operation", { operationId });
      return data.invocationIds.length > 0 && data;
    });
    expect(operation).toMatchObject({ verdict: "PARTLY_PROVEN", invocationIds: [expect.stringMatching(/^request-/)] });
    return stagesOf({ ...operation, logs: await stagesLogged({ invocationId: operation.invocationIds[0] }) });
  }

  test("a browser's request is followed from thread to thread", async () => {
    site.editEveryStage("old", "interim");
    expect(await browsed("/async", "interim page")).toEqual(only("filter", "task", "page", "last"));
  });

  test("a browser's request counts toward the swap, and its records carry its id", async () => {
    site.editEveryStage("interim", "new");
    expect(await browsed("/plain", "new handler")).toEqual(only("filter", "handler", "last"));
  });

  test("a request takes in its filter, and what runs after the answer", async () => {
    expect(await site.request({ path: "/plain" })).toMatchObject({
      success: true,
      verdict: "PARTLY_PROVEN",
      methodName: "GET /plain",
      response: { status: 200, body: "new handler", headers: { "content-length": ["11"] } },
      ...only("filter", "handler", "last"),
    });
  });

  test("it is followed from thread to thread", async () => {
    const run = await site.request({ path: "/async" });
    expect(run).toMatchObject({ response: { body: "new page" }, ...only("filter", "task", "page", "last") });
  });

  test("its error page counts, and a status of 500 is a failure beside the verdict", async () => {
    expect(await site.request({ path: "/fail" })).toMatchObject({
      success: false,
      verdict: "PARTLY_PROVEN",
      error: { code: "INVOCATION_FAILED", message: "GET /fail was answered with 500 Internal Server Error." },
      response: { status: 500, body: "new error" },
      ...only("filter", "error"),
    });
  });

  test("requests that pass while it waits, and the one that wakes it, are not its own", async () => {
    const waiting = site.request({ path: "/park?ours" });
    await site.jvm.waitFor("parked ours");
    await Promise.all(Array.from({ length: 20 }, (_, index) => site.browse(index % 2 ? "/plain" : "/async")));
    await site.browse("/release");
    expect(await waiting).toMatchObject({ response: { body: "new page" }, ...only("filter", "page") });
  });

  test("a request that it wakes is not its own", async () => {
    const theirs = site.browse("/park?theirs");
    await site.jvm.waitFor("parked theirs");
    expect(await site.request({ path: "/release" })).toMatchObject(only("filter", "release"));
    expect(await theirs).toBe("new page");
  });

  test("at a breakpoint it is STOPPED, and get_invocation follows it to PROVEN", async () => {
    site.workspace.edit(WORK_FILE, '"page", "new"', '"page", "newest"');
    const lineNumber = site.workspace.read(WORK_FILE).split('"page"')[0]!.split("\n").length;
    const { breakpointId } = await site.mcp.call("jdwp_set_breakpoint", { className: "app.Work", lineNumber });
    const { call, verdict } = await site.request({ path: "/async" });
    const { invocationId } = call;
    expect({ verdict, ...call }).toMatchObject({ verdict: null, state: "STOPPED", stop: { invocationId } });
    await site.mcp.call("jdwp_clear_breakpoint", { breakpointId });
    await site.mcp.call("jdwp_resume");
    const followed = await site.mcp.call("get_invocation", { invocationId });
    expect(followed).toMatchObject({ state: "RETURNED", verdict: "PROVEN", response: { body: "newest page" } });
  });

  if (server.name !== "WebFlux") return;

  test("it goes on after a WebClient call, and the request that this makes is another", async () => {
    const run = await site.request({ path: "/relay", body: "/plain" });
    expect(run).toMatchObject({ verdict: "PROVEN", response: { body: "new handler, newest page" } });
    expect(run.logged).toEqual(["filter", "page"]);
  });

  test("an endless answer is RUNNING until it is cancelled, which hangs up and keeps what came", async () => {
    site.workspace.edit(WORK_FILE, '"task", "new"', '"task", "newest"');
    const { call } = await site.request({ path: "/endless" }, { timeoutMillis: 50 });
    const { invocationId, state } = call;
    expect(state).toBe("RUNNING");
    await eventually(async () => (await stagesLogged({ invocationId })).length > 5);
    const cancelled = await site.mcp.call("get_invocation", { invocationId, cancel: true });
    expect(cancelled).toMatchObject({ verdict: "PROVEN", response: { body: expect.stringMatching(/^newest task\n/) } });
    await site.jvm.waitFor("hung up");
  });
});
