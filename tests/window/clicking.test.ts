// The click that all tests of the window use, against a page that changes at the worst moment.

import { afterAll, beforeAll, expect, test } from "vitest";

import { Workspace } from "../harness/index.ts";
import { Display } from "./display.ts";
import { stepsIn } from "./proofs.ts";
import { AppWindow } from "./window.ts";

let workspace: Workspace;
let display: Display;
let window: AppWindow;

beforeAll(async () => {
  workspace = Workspace.create({ files: { "src/Empty.java": "class Empty {}" } });
  display = await Display.start();
  window = await AppWindow.open(workspace.root, { ...workspace.env, ...display.env });
  await stepsIn(() => window).element("#connections", "No JVM is connected");
});

afterAll(async () => {
  await window?.close().catch(() => {});
  await display?.stop();
  await workspace?.dispose();
});

const BUTTONS = `document.querySelector("#buttons")?.remove();
  const box = Object.assign(document.body.appendChild(document.createElement("div")), { id: "buttons" });
  box.style = "position: fixed; inset: 0; z-index: 1000";
  window.clicked = [];
  const button = (id) => Object.assign(document.createElement("button"), {
    id, style: "display: block; width: 100px; height: 30px", onclick: () => clicked.push(id),
  });
  const [wanted, other] = [box.appendChild(button("wanted")), button("other")];
  const once = (type, change) => box.addEventListener(type, change, { once: true });`;

test.each([
  ["moves as the pointer arrives", `once("mouseover", () => box.prepend(other))`],
  ["moves between the press and the release", `once("mousedown", () => box.prepend(other))`],
  ["is drawn anew between them", `once("mousedown", () => wanted.replaceWith(button("wanted")))`],
  ["is disabled at first", `wanted.disabled = true; setTimeout(() => (wanted.disabled = false), 500)`],
])("a button that %s is clicked once, and no other is", async (_, change) => {
  await window.driver.executeScript(BUTTONS + change);
  await window.click("#wanted");
  expect(await window.driver.executeScript("return clicked")).toEqual(["wanted"]);
});
