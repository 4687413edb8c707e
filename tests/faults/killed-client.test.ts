// An MCP client gets SIGKILL, while another stays and as the last one.

import { beforeEach, expect, test } from "vitest";

import { SOON } from "../debugger/rig.ts";
import { eventually, isRunning } from "../harness/index.ts";
import { kill, RELOAD, sharedScene } from "./scene.ts";

const scene = sharedScene();
beforeEach(() => scene.attachLocally());

test("at a stop, the other client's wait goes on to its own breakpoint", async () => {
  const guest = await scene.join();
  const { breakpointId } = await scene.breakAt("first");
  const job = await scene.atStop(guest);
  await kill(guest.mcp.pid);
  await expect.poll(async () => (await scene.ok("jdwp_overview")).breakpoints, SOON).toHaveLength(1);
  await eventually(async () => (await scene.next()).summary.breakpointId === breakpointId);
  await scene.ok("jdwp_reset");
  expect(await job.result()).toBe(scene.edited);
  await scene.expectUnharmed();
});

test("in an evaluation that never ends, its thread goes back to the program", async () => {
  const guest = await scene.join();
  const { job } = await scene.inEvaluation(guest);
  await kill(guest.mcp.pid);
  expect(await job.result()).toBe(scene.edited);
  await expect
    .poll(() => scene.events("EVALUATION_COMPLETED_LATE"), SOON)
    .toMatchObject([{ summary: expect.stringContaining("cancelled") }]);
  await scene.expectUnharmed();
  await scene.expectDebuggable();
});

test("in a swap, the swap is seen through, and the other client can prove it", async () => {
  const guest = await scene.join();
  const { release } = await scene.inSwap(guest);
  await kill(guest.mcp.pid);
  release();
  expect(await scene.ok(RELOAD)).toMatchObject({ status: "NO_CHANGES" });
  await scene.expectUnharmed();
  await scene.prove();
});

async function expectNextClientCanDebug(backend: number) {
  await eventually(() => !isRunning(backend));
  await scene.expectUnharmed();
  scene.mcp = await scene.workspace.mcp();
  await scene.attachLocally();
  await scene.expectDebuggable();
}

test("the last one, in a swap, leaves a whole swap that the next can prove", async () => {
  const { release } = await scene.inSwap();
  const { backend } = scene;
  await kill(scene.mcp.pid);
  await eventually(() => scene.workspace.backendLog().includes("no client is left"));
  release();
  await expectNextClientCanDebug(backend);
  await scene.prove();
});

test("the last one, in an evaluation that never ends, leaves its thread to the program", async () => {
  const { job } = await scene.inEvaluation();
  const { backend } = scene;
  await kill(scene.mcp.pid);
  expect(await job.result()).toBe(scene.edited);
  await expectNextClientCanDebug(backend);
});
