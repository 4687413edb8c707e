// What another client does while the JVM is in the middle of a redefinition.

import { expect, test } from "vitest";

import { RELOAD, sharedScene } from "./scene.ts";

const scene = sharedScene();

test("a breakpoint that is set during a swap is bound to the new code, and not to the old", async () => {
  await scene.attachLocally();
  const guest = await scene.join();
  await guest.ok("jdwp_get_version");
  scene.edit();
  const arrival = scene.gates.hold("redefinition");
  const swapping = scene.ok(RELOAD);
  const { release } = await arrival;

  const setting = guest.ok("jdwp_set_breakpoint", scene.at("first"));
  // Each look is a trip to the JVM, as is each step of binding.
  for (let look = 0; look < 20; look++) await guest.ok("jdwp_get_version");
  expect((await guest.ok("jdwp_overview")).breakpoints).toEqual([]);
  release();
  await setting;

  const job = scene.run("app.Till.run");
  expect((await guest.next()).summary.at?.line).toBe(scene.line("first"));
  await guest.ok("jdwp_reset");
  expect(await job.result()).toBe(scene.edited);
  expect((await swapping).status).toBe("SUCCESS");
});
