// Frame times of the real window's log panel, full and under load. docs/performance.md has the method.

import { cpus } from "node:os";

import { expect, onTestFinished, test } from "vitest";

import { JDK17, Workspace } from "../tests/harness/index.ts";
import { Display } from "../tests/window/display.ts";
import { AppWindow } from "../tests/window/window.ts";

const HELD = 100_000;
const RATE = 2_000;
const FILLING_RATE = 3_000;
const SECONDS = 10;
const LONGEST_FRAME_MILLIS = 100;

/** How far the list is moved in each frame. The first leaves it following its newest record. */
const MOTIONS = {
  Following: "",
  "Scrolling, 3 rows a frame": "list.scrollTop -= 60",
  "Dragging across all rows":
    "list.scrollTop = (list.scrollHeight - 2 * list.clientHeight) * Math.abs(Math.cos(now / 1500))",
};

interface Measured {
  frames: number[];
  /** Frames in which the rows drawn did not cover the middle of the list. */
  blank: number;
}

const measure = (motion: string) => `
  const [seconds, done] = arguments;
  const list = document.querySelector("#logs [role=listbox]");
  const frames = [];
  let [began, last, blank] = [0, 0, 0];
  const frame = () => {
    const now = performance.now();
    if (last) frames.push(now - last);
    [began, last] = [began || now, now];
    const middle = list.scrollTop + list.clientHeight / 2;
    const rows = list.firstElementChild.children;
    if (parseFloat(rows[0].style.top) > middle || parseFloat(rows[rows.length - 1].style.top) < middle) blank++;
    ${motion};
    if (now - began < seconds * 1000) requestAnimationFrame(frame);
    else done({ frames, blank });
  };
  requestAnimationFrame(frame);`;

test("the log panel with 100,000 records, taking 2,000 more a second", async () => {
  const workspace = Workspace.create({ copyOf: "bench/src" });
  onTestFinished(() => workspace.dispose());
  await workspace.javac(JDK17, ["-Xlint:all", "-Werror"]);
  const display = await Display.start();
  onTestFinished(() => display.stop());
  // Xvfb has no GPU. WebKit would emulate one, and the frames would time that emulation.
  const painting = { WEBKIT_DISABLE_COMPOSITING_MODE: process.env.WEBKIT_DISABLE_COMPOSITING_MODE ?? "1" };
  const window = await AppWindow.open(workspace.root, { ...workspace.env, ...display.env, ...painting });
  onTestFinished(() => window.close());
  await window.resize(1920, 1080);
  await window.driver.manage().setTimeouts({ script: 60_000 });
  await window.click("[data-tab=logs]");

  const jvm = await workspace.startJvm(JDK17, "bench.Chatty", { agent: true });
  const mcp = await workspace.mcp();
  expect((await mcp.call("attach_local_jvm", { pid: jvm.pid })).error).toBeNull();

  const number = (text: string) => Number(/([\d,]+)\D*$/.exec(text)?.[1]?.replaceAll(",", "") ?? 0);
  /** All that the window has taken in, also while the list is held. */
  const received = async () => {
    const texts = await window.texts("#logs .tally, #logs .newer span");
    return texts.reduce((sum, text) => sum + number(text), 0);
  };
  jvm.send(String(FILLING_RATE));
  await expect.poll(received, { timeout: 300_000, interval: 500 }).toBeGreaterThan(HELD);
  jvm.send(String(RATE));
  await expect.poll(() => window.text("#logs .tally")).toMatch(/^100,000 of/);

  const results = [];
  for (const [name, motion] of Object.entries(MOTIONS)) {
    const [before, began] = [await received(), performance.now()];
    const { frames, blank } = await window.driver.executeAsyncScript<Measured>(measure(motion), SECONDS);
    const rate = (((await received()) - before) / (performance.now() - began)) * 1000;
    const sorted = frames.toSorted((a, b) => a - b);
    const at = (share: number) => Math.round(sorted[Math.floor((sorted.length - 1) * share)]!);
    const times = { "median ms": at(0.5), "99th ms": at(0.99), "longest ms": at(1) };
    results.push({ name, frames: frames.length, blank, ...times, "records/s": Math.round(rate) });
  }

  console.log(`1920×1080 under Xvfb, with no GPU, on ${cpus().length} cores of ${cpus()[0]?.model}.`);
  console.table(results);
  expect(await window.text("#logs .tally"), "the list was full throughout").toMatch(/^100,000 of/);
  for (const result of results) {
    expect.soft(result["records/s"], `${result.name}: records a second`).toBeGreaterThan(RATE * 0.95);
    expect.soft(result["longest ms"], `${result.name}: the longest frame`).toBeLessThanOrEqual(LONGEST_FRAME_MILLIS);
  }
});
