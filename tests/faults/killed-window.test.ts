// The real window gets SIGKILL, while an MCP client keeps the backend alive.

import { readdirSync, readFileSync } from "node:fs";

import { Key } from "selenium-webdriver";
import { afterAll, beforeAll, beforeEach, expect, test } from "vitest";

import { Display } from "../window/display.ts";
import { AppWindow, named } from "../window/window.ts";
import { STATE, workbenchIn } from "../window/workbench.ts";
import { kill, RELOAD, sharedScene, SLOW } from "./scene.ts";

const BOUND = "#source .dot[data-standing=bound]";

const scene = sharedScene();
let display: Display;
let window: AppWindow;
const { shown, listed, focused, goTo } = workbenchIn(() => window);

beforeAll(async () => {
  display = await Display.start();
  await scene.attachLocally();
});
beforeEach(async () => {
  window = await AppWindow.open(scene.workspace.root, { ...scene.workspace.env, ...display.env });
  await shown(STATE).toMatch(/is running$/);
  return () => window.close().catch(() => {});
});
afterAll(() => display.stop());

/** The window is WebDriver's child, and the only one with this scratch project on its command line. */
async function killWindow() {
  const isOurs = (pid: string) => {
    try {
      const [program, ...args] = readFileSync(`/proc/${pid}/cmdline`, "utf8").split("\0");
      return program?.endsWith("hotproof-desktop") && args.includes(scene.workspace.root);
    } catch {
      return false;
    }
  };
  const pids = readdirSync("/proc").filter(isOurs);
  expect(pids).toHaveLength(1);
  await kill(pids[0]!);
}

async function stop() {
  await listed(BOUND).toHaveLength(1);
  const job = scene.run("app.Till.run");
  await shown(STATE).toBe(`Stopped at Till:${scene.line("stop")}`);
  return job;
}

test("at a stop, the program runs on", async () => {
  await goTo("Till.java", scene.line("stop"));
  await window.key(Key.F8, Key.CONTROL);
  const job = await stop();
  await killWindow();
  expect(await job.result()).toBe(scene.edited);
  await scene.expectUnharmed();
});

test("the next has its breakpoint, and in an evaluation that never ends, the thread goes back to the program", async () => {
  await goTo("Till.java", scene.line("stop"));
  const job = await stop();
  const arrival = scene.gates.hold("method");
  await window.key(Key.F8, Key.ALT);
  await focused(named("Expression")).toBe(true);
  await window.key(SLOW + Key.ENTER);
  await arrival;
  await killWindow();
  expect(await job.result()).toBe(scene.edited);
  await scene.expectUnharmed();
});

test("in a swap, the swap is seen through, and another client can prove it", async () => {
  scene.edit();
  const arrival = scene.gates.hold("redefinition");
  await window.key(Key.F9, Key.CONTROL);
  const { release } = await arrival;
  await killWindow();
  release();
  expect(await scene.ok(RELOAD)).toMatchObject({ status: "NO_CHANGES" });
  await scene.expectUnharmed();
  await scene.prove();
});
