// A person's way through the real window, on the shop: from opening it to a proven fix. One story, in order.

import { join } from "node:path";

import { Key } from "selenium-webdriver";
import { afterAll, beforeAll, expect, test } from "vitest";

import { HOTPROOF_BIN, isRunning, type McpSession, PRICING_FILE, Workspace } from "./harness/index.ts";
import { Display } from "./window/display.ts";
import { part, VERDICT } from "./window/proofs.ts";
import { AppWindow, named } from "./window/window.ts";
import { OPEN_FILE, STATE, workbenchIn } from "./window/workbench.ts";

let workspace: Workspace;
let display: Display;
let agent: McpSession;
let window: AppWindow;
const { shown, listed, diff, tab, choose, pick, search, goTo, answer } = workbenchIn(() => window);

const openProject = () =>
  expect.poll(() => window.driver.executeScript(`return document.querySelector("h1 button")?.title`));

async function openWindow(folder: string | null) {
  window = await AppWindow.open(folder, { ...workspace.env, ...display.env });
}

async function shopInTheWindow() {
  await shown(named("Connected JVMs")).toMatch(/Spring ready web port \d+/);
  const [, pid = "", port] = /pid (\d+) .*?web port (\d+)/.exec(await window.text(named("Connected JVMs")))!;
  return { pid, url: `http://127.0.0.1:${port}` };
}

beforeAll(async () => {
  workspace = Workspace.create({ copyOf: "sandbox/shop" });
  display = await Display.start();
  await openWindow(workspace.root);
});

afterAll(async () => {
  await window?.close().catch(() => {});
  await display?.stop();
  await workspace?.dispose();
});

test("the window starts a backend, and says what to do first", async () => {
  await shown("#connections").toContain("No JVM is connected. Start a run configuration");
  await shown(named("Run configurations")).toContain("ShopApplication");
  await shown("#source").toContain("The shop quotes 275.00");
  expect(workspace.backends()).toMatchObject([{ project: workspace.root }]);
  expect(JSON.parse(await window.text(`${named("MCP settings")} pre`))).toEqual({
    mcpServers: { hotproof: { command: HOTPROOF_BIN, args: ["mcp", "--project", workspace.root] } },
  });
  await window.photograph("first-steps");
});

test("a URL leads to its handler, and the humps of a name to its class", async () => {
  await search("GET /quote", "\\");
  await shown(OPEN_FILE).toMatch(/Controller.java$/);
  await shown("#source .cm-activeLine").toMatch(/quote/);
  await search("PrSe", "n");
  await shown(OPEN_FILE).toBe("PricingService.java");
});

test("the shop is started with a key, and its output is shown", async () => {
  await window.key(Key.F9, Key.SHIFT);
  const { url } = await shopInTheWindow();
  await shown(STATE).toBe("shop is running");
  expect(await (await fetch(`${url}/quote?sku=KETTLE&quantity=10`)).text()).toContain('"total":275.00');
  await tab("output");
  await shown("#output pre").toContain("Started ShopApplication");
  await window.photograph("running");
  await tab("logs");
});

test("the bug is fixed in the editor, and one key saves and proves the fix", async () => {
  await tab("timeline");
  await window.fill(`#timeline ${named("Class")}`, "dev.hotproof.shop.pricing.PricingService");
  await window.fill(`#timeline ${named("Method")}`, "quote");
  await window.fill(`#timeline ${named("Arguments")}`, '["KETTLE", 10]');

  const before = workspace.read(PRICING_FILE);
  await goTo("PricingService.java", before.split("\n").findIndex((line) => line.includes("subtotal.add(")) + 1);
  await window.key(Key.ARROW_RIGHT.repeat("total = subtotal.".length) + Key.DELETE.repeat("add".length) + "subtract");
  await listed(named("not saved")).toHaveLength(1);
  await window.key(Key.ENTER, Key.CONTROL);

  await shown(VERDICT).toBe("PROVEN");
  await shown(part("Result")).toContain("225.00");
  await diff().toEqual([
    expect.stringMatching(/^. total = subtotal.add\(discount\);$/),
    "+ total = subtotal.subtract(discount); [ran]",
  ]);
  expect(workspace.read(PRICING_FILE)).toBe(before.replace("subtotal.add(", "subtotal.subtract("));
  const { url } = await shopInTheWindow();
  expect(await (await fetch(`${url}/quote?sku=KETTLE&quantity=10`)).text()).toContain('"total":225.00');
  await window.photograph("proven");
});

test("an MCP client joins the window's session, with its JVM, its swap and its breakpoint", async () => {
  await goTo("PricingService.java", 37);
  await window.key(Key.F8, Key.CONTROL);
  await listed("#source .dot[data-standing=bound]").toHaveLength(1);

  agent = await workspace.mcp();
  const { pid, url } = await shopInTheWindow();
  expect((await agent.call("list_debug_tools_connections")).connections).toMatchObject([{ pid, active: true }]);
  expect(workspace.backends()).toHaveLength(1);
  await shown(".title-bar").toContain("1 agent");

  const request = fetch(`${url}/quote?sku=KETTLE&quantity=10`);
  await shown(STATE).toBe("Stopped at PricingService:37");
  expect((await agent.call("jdwp_resume_until_event")).text).toContain("PricingService");
  expect((await agent.call("jdwp_evaluate_expression", { expression: "total" })).value).toContain("225.00");
  await tab("files");
  await window.photograph("shop-stopped");
  await tab("connections");
  await goTo("PricingService.java", 37);
  await window.key(Key.F8, Key.CONTROL);
  await listed("#source .dot").toEqual([]);
  await window.key(Key.F9);
  expect((await request).status).toBe(200);
});

test("the shop is restarted and stopped with a key each", async () => {
  const before = await shopInTheWindow();
  await window.key(Key.F5, Key.CONTROL);
  await expect.poll(async () => (await shopInTheWindow()).pid).not.toBe(before.pid);
  await shown(STATE).toBe("shop is running");
  const { pid, url } = await shopInTheWindow();
  expect(await (await fetch(`${url}/quote?sku=KETTLE&quantity=10`)).text()).toContain('"total":225.00');
  await window.key(Key.F2, Key.CONTROL);
  await shown(STATE).toMatch(/has ended|No JVM/);
  await expect.poll(() => isRunning(Number(pid))).toBe(false);
});

test("closing the last client ends the backend", async () => {
  await agent.close();
  await window.close();
  await expect.poll(() => workspace.backends()).toEqual([]);
});

test("started from the desktop, it offers the sample and the recent projects", async () => {
  await openWindow(null);
  await shown(named("Recent projects")).toContain(workspace.root);
  await window.photograph("welcome");
  await choose("main", "Try the sample shop");
  await openProject().toBe(join(workspace.home, "samples/shop"));
  await shown(named("Run configurations")).toContain("ShopApplication");
  expect(workspace.backends()).toMatchObject([{ project: join(workspace.home, "samples/shop") }]);

  await window.click("h1 button");
  await shown("[role=menu]").toContain("Open a project…");
  await window.photograph("project-menu");
  await pick("[role=menuitem]", workspace.root);
  await openProject().toBe(workspace.root);
  await expect.poll(() => workspace.backends()).toMatchObject([{ project: workspace.root }]);
});

test("a folder that does not exist is named, and the open project stays", async () => {
  await window.key("o", Key.CONTROL);
  await window.fill(named("Folder"), `${workspace.root}/missing`);
  await answer();
  await shown("dialog [role=alert]").toMatch(/no project at .*missing/);
  await window.photograph("open-project");
  await openProject().toBe(workspace.root);

  await window.close();
  await openWindow(`${workspace.root}/missing`);
  await shown("[role=alert]").toMatch(/no project at .*missing.* Give the project's folder/);
  await pick(`${named("Recent projects")} button`, workspace.root);
  await openProject().toBe(workspace.root);
});
