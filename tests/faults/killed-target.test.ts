// The program gets SIGKILL. The same backend goes on with its successor.

import { beforeAll, expect, test } from "vitest";

import { SOON } from "../debugger/rig.ts";
import { kill, sharedScene } from "./scene.ts";
import { snapshot } from "./wire.ts";

const scene = sharedScene();
beforeAll(() => scene.attachLocally());

async function expectSuccessorCanBeDebugged() {
  await scene.startProgram();
  await scene.attachLocally();
  await scene.expectDebuggable();
}

const ENDED = { code: "CONNECTION_INACTIVE", message: expect.stringMatching(/ended|closed/) };

test("at a stop, a held call and a wait for it end with the cause", async () => {
  await scene.breakAt("stop");
  const { invocationId, state } = await scene.ok("invoke_java_method", { className: "app.Till", methodName: "run" });
  expect(state).toBe("STOPPED");
  await kill(scene.jvm.pid);
  await expect
    .poll(async () => (await scene.mcp.call("get_invocation", { invocationId })).error, SOON)
    .toMatchObject(ENDED);
  expect(await scene.fails("jdwp_step_over", { wait: true })).toMatchObject(ENDED);
  await expectSuccessorCanBeDebugged();
});

test("in an evaluation, it ends with the cause, and so does another client's wait", async () => {
  const { reply } = await scene.inEvaluation();
  const guest = await scene.join();
  const waiting = guest.mcp.call("jdwp_resume_until_event");
  await kill(scene.jvm.pid);
  expect((await reply).error).toMatchObject(ENDED);
  expect((await waiting).status).toMatch(/^vm_(death|gone)$/);
  await guest.mcp.close();
  await expectSuccessorCanBeDebugged();
});

test("in a swap, there is no proof, and the history keeps the failure", async () => {
  const { reply } = await scene.inSwap();
  await kill(scene.jvm.pid);
  const { data, error } = await reply;
  expect(data).toMatchObject({ verdict: "NOT_SWAPPED", invokeResult: null });
  expect(error).toMatchObject(ENDED);
  expect(await snapshot(scene.workspace.home)).toMatchObject({
    historyProblem: null,
    runs: [{ verdict: "NOT_SWAPPED" }],
  });
  await expectSuccessorCanBeDebugged();
  await scene.prove();
});
