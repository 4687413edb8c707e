// A compiler helper gets SIGKILL: the project's, or the one that compiles expressions.

import { readdirSync, readFileSync } from "node:fs";

import { beforeAll, expect, test } from "vitest";

import { kill, sharedScene } from "./scene.ts";

const LAMBDA = "java.util.stream.IntStream.of(1).map(one -> one + Till.slow()).sum()";

const scene = sharedScene();
beforeAll(() => scene.attachLocally());

/** Kills the children of this scene's backend, which has launched nothing but compilers. */
async function killCompilers() {
  const tasks = `/proc/${scene.backend}/task`;
  const children = readdirSync(tasks).flatMap((task) => readFileSync(`${tasks}/${task}/children`, "utf8").split(" "));
  const pids = children.filter((pid) => pid !== "");
  expect(pids).not.toEqual([]);
  await Promise.all(pids.map(kill));
}

test("in its first compile, the proof fails with the cause, and nothing is swapped", async () => {
  const before = scene.edited;
  const { reply, pid } = await scene.inCompile();
  await kill(pid);
  expect(await reply).toMatchObject({
    data: { verdict: "NOT_SWAPPED", invokeResult: null },
    error: { code: "HOTSWAP_COMPILE_FAILED", message: expect.stringMatching(/its JVM ended\. Try again[^]*SIGKILL/) },
  });
  await scene.expectUnharmed(before);
  await scene.prove();
});

test("in a later compile, another takes its place", async () => {
  const { reply, pid } = await scene.inCompile();
  await kill(pid);
  expect((await reply).data).toMatchObject({ verdict: "PROVEN", invokeResult: { result: scene.edited } });
});

test("in a swap, the proof ends as usual", async () => {
  const { reply, release } = await scene.inSwap();
  await killCompilers();
  release();
  const invocationId = (await reply).data.invokeResult?.invocationId;
  await scene.ok("jdwp_reset");
  expect(await scene.ok("get_invocation", { invocationId })).toMatchObject({ verdict: "PROVEN", result: scene.edited });
});

test("at a stop and in a compiled evaluation, the stop stays and evaluations go on", async () => {
  const job = await scene.atStop();
  const arrival = scene.gates.hold("method");
  const value = scene.evaluate(LAMBDA);
  const { release } = await arrival;
  await killCompilers();
  release();
  expect(await value).toBe("8");
  expect(await scene.evaluate(LAMBDA.replace("of(1)", "of(2)"))).toBe("9");
  await scene.ok("jdwp_reset");
  expect(await job.result()).toBe(scene.edited);
  await scene.expectUnharmed();
});
