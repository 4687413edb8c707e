// The real window beside a real MCP client, on the running shop. The tests are one story, in order.

import { Key } from "selenium-webdriver";
import { afterAll, beforeAll, expect, test } from "vitest";

import { eventually, type McpSession, Workspace } from "./harness/index.ts";
import { Display } from "./window/display.ts";
import { AppWindow, named } from "./window/window.ts";

const PRICING = "src/main/java/dev/hotproof/shop/pricing/PricingService.java";
const QUOTE = { className: "dev.hotproof.shop.pricing.PricingService", methodName: "quote" };
const MARKUP = "<img src=x onerror=alert(1)><b>bold</b>";

const ENTRY = named("The open operation");
const VERDICT = `${ENTRY} h3`;
const part = (title: string) => `${ENTRY} ${named(title)}`;
const TIMELINE = `${named("Operations")} [role=option] strong`;
const LOG_ROWS = "#logs [role=option]";
const SQL_ROWS = "#sql [role=option]";

let workspace: Workspace;
let display: Display;
let agent: McpSession;
let window: AppWindow;

const openWindow = (folder = workspace.root) => AppWindow.open(folder, { ...workspace.env, ...display.env });
const shown = (selector: string) => expect.poll(() => window.text(selector));
const lineOf = (text: string) =>
  workspace
    .read(PRICING)
    .split("\n")
    .findIndex((line) => line.includes(text)) + 1;

async function proveOverMcp(...values: unknown[]) {
  return (await agent.call("run_and_invoke", { ...QUOTE, argsJson: JSON.stringify(values) })).data;
}

async function expectTheFixIsShown() {
  await shown(part("Result")).toContain("total=225.00");
  expect(await window.text(VERDICT)).toBe("PROVEN");
  expect(await window.text(part("Changed"))).toMatch(
    new RegExp(`PricingService.quote .* line ${lineOf("subtract")} ran`),
  );
  expect(await window.texts(`${part("Logs")} pre`)).toEqual(["Quoted 10 x KETTLE at 225.00"]);
  expect(await window.texts(`${part("SQL")} pre`)).toEqual([
    expect.stringMatching(/^select .* from product .*'KETTLE'$/),
  ]);
  expect(await window.text(named("Stages"))).toMatch(/Compile [\d.]+ m?s/);

  await window.press("Filter Logs and SQL");
  await expect.poll(() => window.texts(LOG_ROWS)).toEqual([expect.stringContaining("Quoted 10 x KETTLE at 225.00")]);
  await expect.poll(() => window.texts(SQL_ROWS)).toEqual([expect.stringContaining("'KETTLE'")]);
}

beforeAll(async () => {
  workspace = Workspace.create({ copyOf: "sandbox/shop" });
  display = await Display.start();
  window = await openWindow();
});

afterAll(async () => {
  await window?.close().catch(() => {});
  await display?.stop();
  await workspace?.dispose();
});

test("the window starts a backend, and says what to do first", async () => {
  await shown("#connections").toContain("No JVM is connected. Start a run configuration");
  await shown(named("Run configurations")).toContain("ShopApplication");
  expect(workspace.backends()).toMatchObject([{ project: workspace.root }]);
});

test("a shop launched over MCP appears, with its background logs and SQL", async () => {
  agent = await workspace.mcp();
  const launched = await agent.call("execute_debug_tools_run_configuration", { configurationName: "ShopApplication" });
  expect(launched.error).toBeNull();
  await shown(named("Connected JVMs")).toMatch(
    new RegExp(`pid ${launched.pid} .*Spring ready web port ${launched.webPort}`),
  );
  await shown(LOG_ROWS).toContain("StockMonitor");
  await shown(SQL_ROWS).toContain("select");
});

test("a fix proven over MCP appears live, with that call's log line and statement alone", async () => {
  workspace.edit(PRICING, "subtotal.add(discount)", "subtotal.subtract(discount)");
  expect((await proveOverMcp("KETTLE", 10)).verdict).toBe("PROVEN");
  await expectTheFixIsShown();
});

test("a window opened afterwards shows the same", async () => {
  await window.close();
  window = await openWindow();
  await expectTheFixIsShown();
  await window.click(`#logs ${named("Call")} option[value=""]`);
  await shown(LOG_ROWS).toContain("StockMonitor");
});

test("a compile error shows its file, line and message", async () => {
  workspace.edit(PRICING, "subtotal.subtract(discount)", "subtotal.minus(discount)");
  await proveOverMcp("KETTLE", 10);
  await shown(VERDICT).toBe("NOT SWAPPED");
  const errors = await window.text(part("Errors"));
  expect(errors).toContain(`${PRICING}:${lineOf("minus")}:`);
  expect(errors).toContain("cannot find symbol");
  workspace.edit(PRICING, "subtotal.minus(discount)", "subtotal.subtract(discount)");
});

test("markup in a log line stays text", async () => {
  workspace.edit(PRICING, 'log.info("Quoted {}', `log.warn("${MARKUP} {}`);
  await proveOverMcp("MUG", 1);
  await shown(part("Logs")).toContain(`${MARKUP} 1 x MUG`);

  await window.fill(named("Search Logs"), "ONERROR");
  await expect.poll(() => window.texts(LOG_ROWS)).toEqual([expect.stringContaining(MARKUP)]);
  await window.click(LOG_ROWS);
  await shown(named("The log record in full")).toContain(MARKUP);
  expect(await window.driver.findElements({ css: "main img, main b" })).toEqual([]);
});

test("the level filter leaves out what is below it", async () => {
  await window.click(named("The log record in full", "Close"));
  await window.fill(named("Search Logs"), "PricingService");
  await shown(LOG_ROWS).toContain("Quoted 10 x KETTLE");
  await window.click(`${named("Least level")} option[value="3"]`);
  await expect.poll(() => window.texts(LOG_ROWS)).toEqual([expect.stringContaining("WARN")]);
});

test("the form proves an edit, and tells a branch that was not taken from one that was", async () => {
  expect(await window.texts(`${named("Class")}, ${named("Method")}`)).toEqual(Object.values(QUOTE));
  workspace.edit(PRICING, "subtotal.subtract(discount)", "subtotal.subtract(discount).subtract(discount)");
  const line = lineOf("subtract");

  await window.fill(named("Arguments"), '["KETTLE", 1]');
  await window.press("Prove");
  await shown(part("Result")).toContain("total=25.00");
  expect(await window.text(VERDICT)).toBe("NOT REACHED");
  expect(await window.text(part("Changed"))).toContain(`line ${line} not reached`);

  await window.fill(`[aria-busy=false] ${named("Arguments")}`, '["KETTLE", 10]');
  await window.key(Key.ENTER, Key.CONTROL);
  await shown(part("Result")).toContain("total=200.00");
  expect(await window.text(VERDICT)).toBe("PROVEN");
});

test("a throw is shown beside the verdict", async () => {
  await window.fill(`[aria-busy=false] ${named("Arguments")}`, '["KETTLE", 0]');
  await window.press("Prove");
  await shown(part("Threw")).toContain("The quantity must be at least 1, not 0");
  expect(await window.text(`${ENTRY} header`)).toContain("NOT REACHED threw");
});

test("a method that cannot be called shows the reason", async () => {
  await window.fill(`[aria-busy=false] ${named("Method")}`, "quoet");
  await window.press("Prove");
  await shown("#hotswap [role=alert]").toContain("quoet");
});

test("Reload swaps an edit in and claims no proof", async () => {
  workspace.edit(PRICING, "must be at least 1", "must be 1 or more");
  await window.click("[aria-busy=false] button[type=button]");
  await shown(VERDICT).toBe("SWAPPED");
  expect(await window.text(part("Changed"))).toContain(`line ${lineOf("1 or more")} not reached`);
});

test("the keyboard reaches the oldest operation and comes back", async () => {
  await window.key("2", Key.ALT);
  await window.key(Key.END);
  await shown(part("Result")).toContain("total=225.00");
  await window.key(Key.HOME);
  await shown(VERDICT).toBe("SWAPPED");
});

test("when the backend ends, the window starts another and can launch the shop again", async () => {
  await agent.close();
  const [first] = workspace.backends();
  process.kill(first!.pid);
  await expect.poll(() => window.texts(TIMELINE)).toEqual([]);
  await eventually(() => workspace.backends().some(({ pid }) => pid !== first!.pid));

  await window.press("Start");
  await shown(named("Connected JVMs")).toContain("Spring ready");
});

test("closing the last client ends the backend", async () => {
  await window.close();
  await expect.poll(() => workspace.backends()).toEqual([]);
});

test("a folder that does not exist is named, with what to do", async () => {
  window = await openWindow(`${workspace.root}/missing`);
  await shown("[role=alert]").toMatch(/no project at .*missing.* Give the project's folder/);
});
