// What is left of a session after a reset, a disconnect, the target's death and a reconnect.

import { expect, test } from "vitest";

import { signalProcess } from "../harness/processes.ts";
import { reservePort } from "./ports.ts";
import { ownRig, type Rig, SOON } from "./rig.ts";

const SOURCES = {
  "app.Life": `class Life {
    static final StringBuilder KEPT = new StringBuilder("kept");
    static int run() {
      Object other = new int[1];
      int sum = 0; // @trigger
      for (int i = 1; i <= 3; i++) {
        sum += i; // @body
      }
      return sum;
    }
  }`,
};

/** A session at a stop, with one of everything. */
async function busySession() {
  const rig = await ownRig(SOURCES).prepare();
  const { port, release } = await reservePort();
  await release();
  await rig.start({ port });
  await rig.attach();
  const triggerId = (await rig.ok("jdwp_set_logpoint", { ...rig.at("trigger"), expression: "1" })).breakpointId;
  const gated = { triggerBreakpointId: triggerId, condition: "i == 2" };
  const { breakpointId, job } = await rig.stopAt("body", "app.Life.run", gated);
  await rig.ok("jdwp_attach_watcher", { breakpointId, label: "sum", expression: "sum" });
  await rig.ok("jdwp_mark_instance", { label: "kept", objectId: await rig.objectId("KEPT") });
  const kept = {
    breakpoints: [{ breakpointId: triggerId }, { breakpointId, condition: "i == 2", chain: { triggerId } }],
    watchers: [{ breakpointId, label: "sum" }],
    marks: [],
  };
  return { rig, port, job, kept, breakpointId, objectId: await rig.objectId("other") };
}

async function expectObjectIsLost(rig: Rig, objectId: unknown) {
  expect((await rig.fails("jdwp_get_fields", { objectId })).code).toBe("OBJECT_NOT_FOUND");
}

test("a reset keeps the marks alone", async () => {
  const { rig, job, objectId } = await busySession();
  expect(await rig.ok("jdwp_reset")).toMatchObject({
    breakpoints: 2,
    watchers: 1,
    marks: 0,
    stops: 1,
    detached: false,
  });
  expect(await job.result()).toBe("6");
  expect(await rig.ok("jdwp_overview")).toMatchObject({ breakpoints: [], watchers: [], marks: [{ label: "kept" }] });
  expect(await rig.events()).toEqual([]);
  await rig.stopAt("body", "app.Life.run");
  await expectObjectIsLost(rig, objectId);
  expect(await rig.evaluate("$kept.length()")).toBe("4");
});

test("a disconnect keeps nothing, not even the address", async () => {
  const { rig, job, objectId } = await busySession();
  // A terminal that has only looked is no second client.
  expect((await rig.workspace.hotproof(["call", "get_debug_tools_status", "{}"])).code).toBe(0);
  expect(await rig.ok("jdwp_disconnect")).toMatchObject({
    breakpoints: 2,
    watchers: 1,
    marks: 1,
    stops: 1,
    detached: true,
  });
  expect(await job.result()).toBe("6");
  await rig.fails("jdwp_get_threads");
  await rig.fails("jdwp_reconnect");
  await rig.attach();
  expect(await rig.ok("jdwp_overview")).toMatchObject({ breakpoints: [], watchers: [], marks: [] });
  expect(await rig.events("BREAKPOINT")).toEqual([]);
  await rig.stopAt("body", "app.Life.run");
  await expectObjectIsLost(rig, objectId);
});

test("a reconnect to the same JVM keeps breakpoints and history, and lets the stop go", async () => {
  const { rig, job, kept, objectId } = await busySession();
  expect((await rig.ok("jdwp_reconnect")).status).toBe("attached");
  expect(await job.result()).toBe("6");
  expect(await rig.ok("jdwp_overview")).toMatchObject(kept);
  expect((await rig.ok("jdwp_get_current_thread")).stop).toBeNull();
  rig.run("app.Life.run");
  await rig.next();
  await expectObjectIsLost(rig, objectId);
  expect((await rig.events("BREAKPOINT")).map(({ session }) => session)).toEqual([1, 2]);
});

test("the target's death keeps breakpoints and history, for a reconnect after its restart", async () => {
  const { rig, port, job, kept, breakpointId, objectId } = await busySession();
  const waiting = rig.ok("jdwp_resume_until_event");
  await job.result();
  signalProcess(rig.jvm.pid, "SIGKILL");
  expect(await waiting).toMatchObject({ status: "vm_death", text: expect.stringContaining("[VM_DEATH]") });
  const gone = await rig.ok("jdwp_resume_until_event");
  expect(gone).toMatchObject({ status: "vm_gone", text: expect.stringContaining("[VM_GONE]") });
  const inactive = await rig.fails("jdwp_get_threads");
  expect([inactive.code, inactive.text]).toEqual(["CONNECTION_INACTIVE", expect.stringContaining("jdwp_reconnect")]);
  expect(await rig.ok("jdwp_overview")).toMatchObject(kept);
  expect(await rig.events("VM_DEATH")).toHaveLength(1);
  expect((await rig.ok("jdwp_diagnose")).session).toMatchObject({ vm: null, problem: expect.any(String) });

  await expect.poll(() => rig.jvm.alive(), SOON).toBe(false);
  await rig.start({ port, suspend: true });
  expect((await rig.ok("jdwp_reconnect")).breakpoints).toMatchObject(kept.breakpoints);
  rig.run("app.Life.run");
  const { threadId } = (await rig.next()).summary;
  expect((await rig.ok("jdwp_evaluate_watchers", { threadId })).results).toMatchObject([{ value: "1" }]);
  await expectObjectIsLost(rig, objectId);
  expect(await rig.events("BREAKPOINT")).toMatchObject([1, 2].map((session) => ({ session, breakpointId })));
  expect((await rig.ok("jdwp_get_events")).text).toMatch(/\[s2\] \[RECONNECT\]/);
  expect(await rig.events("VM_START")).toHaveLength(1);
});

test("when the last client dies at a stop, the program runs on", async () => {
  const { rig, job } = await busySession();
  process.kill(rig.mcp.pid, "SIGKILL");
  expect(await job.result()).toBe("6");
});
