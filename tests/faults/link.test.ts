// The link to a debug port is cut, or stalls: with the debugger alone, and with the agent's channel inside it.

import { afterAll, beforeAll, beforeEach, describe, expect, onTestFinished, test } from "vitest";

import { SOON } from "../debugger/rig.ts";
import { eventually } from "../harness/index.ts";
import { Link } from "./link.ts";
import { RELOAD, RUN, sharedScene, SLOW } from "./scene.ts";

const CLOSED = { code: "CONNECTION_INACTIVE", message: expect.stringMatching(/closed/) };
const STALLED = { code: "TIMEOUT", hint: expect.stringContaining("Threads that were held may still be") };

const scene = sharedScene({ env: { HOTPROOF_STALL_SECONDS: "5" } });
let link: Link;
beforeAll(async () => void (link = await Link.to(scene.jvm)));
afterAll(() => link.close());

describe.each([
  { way: "the debugger alone", loadAgent: false, best: "UNVERIFIED" },
  { way: "the agent", loadAgent: true, best: "PROVEN" },
])("with $way", ({ loadAgent, best }) => {
  const attach = () => scene.ok("attach_remote_jvm", { ...link.address, loadAgent });
  const cut = async () => {
    link.cut();
    await eventually(async () =>
      (await scene.ok("list_debug_tools_connections")).connections.every((it) => !it.active),
    );
  };
  beforeEach(async () => void (await attach()));

  test("cut at a stop, the program runs on", async () => {
    const job = await scene.atStop();
    await cut();
    expect(await job.result()).toBe(scene.edited);
    expect((await scene.fails("jdwp_get_locals")).code).toBe("CONNECTION_INACTIVE");
    await scene.expectUnharmed();
    await attach();
    await scene.expectDebuggable();
  });

  test("cut in an evaluation, its thread runs on when the method returns", async () => {
    const { job, reply, release } = await scene.inEvaluation();
    await cut();
    expect((await reply).error).toMatchObject(CLOSED);
    release();
    expect(await job.result()).toBe(scene.edited);
    await scene.expectUnharmed();
    await attach();
    await scene.expectDebuggable();
  });

  test("cut in a swap, the JVM takes all of it, and the reply says that it may have", async () => {
    const { reply, release } = await scene.inSwap();
    await cut();
    const { error, data } = await reply;
    expect(error).toMatchObject(CLOSED);
    expect(data).toMatchObject({ invokeResult: null, reason: expect.stringContaining("may have taken the new code") });
    release();
    await scene.expectUnharmed();
    await attach();
    await scene.ok("jdwp_reset");
    scene.edit();
    await scene.prove(best);
  });

  test("stalled at a stop, every call times out with a warning, and works again once it flows", async () => {
    await scene.stopAt("stop", "app.Till.run", { suspendPolicy: "thread" });
    const arrival = scene.gates.hold("method");
    const evaluation = scene.mcp.call("jdwp_evaluate_expression", { expression: SLOW });
    const { release } = await arrival;
    scene.edit();
    link.stall();
    onTestFinished(() => link.cut());
    release();
    const calls: [string, object][] = [
      ["jdwp_get_threads", {}],
      ["jdwp_resume", {}],
      ["jdwp_resume_until_event", { timeoutMs: 1 }],
      ["jdwp_clear", { types: "all" }],
      ["invoke_java_method", RUN],
      [RELOAD, {}],
    ];
    const errors = await Promise.all(
      calls.map(async ([tool, args]) => [tool, (await scene.mcp.call(tool, args)).error]),
    );
    expect(errors).toMatchObject(calls.map(([tool]) => [tool, STALLED]));
    expect((await evaluation).error).toMatchObject(STALLED);

    link.flow();
    await expect.poll(async () => (await scene.ok("jdwp_overview")).breakpoints, SOON).toEqual([]);
    await scene.ok("jdwp_reset");
    await scene.expectUnharmed();
    await scene.prove(best);
    await scene.expectDebuggable();
    await cut();
  });
});

test("a disconnect on a stalled link warns too, and the threads run once the link closes", async () => {
  await scene.ok("attach_remote_jvm", link.address);
  await scene.ok("jdwp_reset");
  const job = await scene.atStop();
  link.stall();
  expect(await scene.fails("jdwp_disconnect")).toMatchObject(STALLED);
  expect(job.ended()).toBe(false);
  link.cut();
  expect(await job.result()).toBe(scene.edited);
  await scene.expectUnharmed();
});
