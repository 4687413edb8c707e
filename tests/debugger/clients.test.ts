// Two MCP clients on one JVM.

import { afterEach, beforeEach, expect, test } from "vitest";

import { type Client, sharedRig, SOON } from "./rig.ts";

const rig = sharedRig({
  "app.Shared": `class Shared {
    static int run() {
      int value = 1; // @first
      value++; // @second
      return value; // @third
    }
    static int other() {
      return 7; // @other
    }
  }`,
});

const RUN = "app.Shared.run";
const THREAD = { suspendPolicy: "thread" };
const clients = async () => (await rig.ok("jdwp_diagnose")).clients.filter((name) => name.startsWith("MCP"));

let guest: Client;
beforeEach(async () => {
  guest = await rig.join();
  await guest.ok("jdwp_get_version");
});
afterEach(async () => {
  await guest.ok("jdwp_reset").catch(() => {});
  await guest.mcp.close();
  await expect.poll(clients, SOON).toHaveLength(1);
});

test("a stop that one has seen is still unseen by the other", async () => {
  const { job, threadId } = await rig.stopAt("first", RUN);
  expect(await guest.ok("jdwp_resume")).toMatchObject({ stops: 0, unseen: [{ threadId }] });
  expect((await guest.next()).summary.threadId).toBe(threadId);
  expect(await guest.evaluate("other()")).toBe("7");
  expect(await rig.finish(job)).toBe("2");
});

test.each([
  ["jdwp_resume", /released|resumed/],
  ["jdwp_step_over", /stepped/],
])("after the other's %s, the next reply says once who did it", async (tool, deed) => {
  const { owner } = await guest.ok("jdwp_set_breakpoint", rig.at("other"));
  await rig.stopAt("first", RUN);
  await guest.next();
  expect((await guest.ok(tool)).notices ?? []).toEqual([]);
  const { notices, text } = await rig.ok("jdwp_get_version");
  expect(notices).toEqual([expect.stringMatching(deed)]);
  expect(text).toContain(owner);
  expect((await rig.ok("jdwp_get_version")).notices ?? []).toEqual([]);
});

test.each([
  ["jdwp_clear", { types: "all" }, { kept: 1 }],
  ["jdwp_reset", {}, { shared: true, breakpoints: 1 }],
  ["jdwp_disconnect", {}, { shared: true, breakpoints: 1, detached: false }],
])("%s drops only the caller's breakpoints and stops", async (tool, args, reply) => {
  const { breakpointId, job } = await rig.stopAt("second", RUN, THREAD);
  const theirs = await guest.ok("jdwp_set_breakpoint", rig.at("other"));
  expect(theirs.owner).not.toBe((await rig.breakpoint(breakpointId))?.owner);
  expect(await guest.ok(tool, args)).toMatchObject(reply);
  expect((await rig.ok("jdwp_overview")).breakpoints).toMatchObject([{ breakpointId }]);
  expect(await rig.run("app.Shared.other", "free").result()).toBe("7");
  expect(await rig.evaluate("value")).toBe("1");
  expect(await rig.finish(job)).toBe("2");
});

test("a reset releases the caller's own stop", async () => {
  await guest.ok("jdwp_set_breakpoint", rig.at("first"));
  const job = rig.run(RUN);
  await guest.next();
  expect(await guest.ok("jdwp_reset")).toMatchObject({ shared: true, stops: 1 });
  expect(await job.result()).toBe("2");
});

test("a client that dies at a stop leaves nothing frozen, and the other's breakpoints stay", async () => {
  const { breakpointId } = await rig.breakAt("other");
  await guest.ok("jdwp_set_breakpoint", rig.at("first"));
  await guest.ok("jdwp_set_breakpoint", rig.at("third"));
  const job = rig.run(RUN);
  await guest.next();
  process.kill(guest.mcp.pid, "SIGKILL");
  expect(await job.result()).toBe("2");
  expect((await rig.ok("jdwp_overview")).breakpoints).toMatchObject([{ breakpointId }]);
});

test("a terminal command sees the same stop, and releases none that it has not seen", async () => {
  const { job } = await rig.stopAt("second", RUN);
  const resumed = await rig.workspace.hotproof(["call", "jdwp_resume", "{}"]);
  expect([resumed.code, resumed.stdout]).toEqual([0, expect.stringContaining("worker")]);
  expect(await rig.evaluate("value")).toBe("1");
  expect(await rig.finish(job)).toBe("2");
});
