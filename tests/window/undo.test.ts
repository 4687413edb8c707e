// Comparing, reverting and restarting in the real window, on the running shop. One story, in order.

import { afterAll, beforeAll, expect, test } from "vitest";

import { JDK17, PRICING, PRICING_FILE, Shop } from "../harness/index.ts";
import { Display } from "./display.ts";
import { ENTRY, part, rowsOf, stepsIn, VERDICT } from "./proofs.ts";
import { AppWindow, named } from "./window.ts";

const QUOTE = { className: PRICING, methodName: "quote", argsJson: '["KETTLE", 10]' };

const shop = new Shop();
const { workspace } = shop;
let display: Display;
let window: AppWindow;
const { shown, listed, diff, tab, choose } = stepsIn(() => window);
const total = async () => ((await shop.get("/quote?sku=KETTLE&quantity=10")) as { total: number }).total;

async function proveWith(option: string) {
  await tab("call");
  await window.click(`${named("The call")} [name=${option}]`);
  await tab("timeline");
  await choose(named("Prove an edit"), "Prove");
}

beforeAll(async () => {
  workspace.edit("src/main/resources/application.properties", "interval=20ms", "interval=1h");
  display = await Display.start();
  [window] = await Promise.all([
    AppWindow.open(workspace.root, { ...workspace.env, ...display.env }),
    shop.launch(JDK17),
  ]);
  await shop.mcp.call("invoke_java_method", QUOTE);
  await tab("timeline");
});

afterAll(async () => {
  await window?.close().catch(() => {});
  await display?.stop();
  await workspace.dispose();
});

test("a comparison shows both calls side by side, and says that the method ran twice", async () => {
  await shown(named("Prove an edit", "Method")).toBe("quote");
  workspace.edit(PRICING_FILE, "subtotal.add(discount)", "subtotal.subtract(discount)");
  await proveWith("compare");
  await shown(VERDICT).toBe("PROVEN");
  await shown(part("Comparison")).toMatch(/^The method ran twice.* Different: result, logs\. The same: SQL\./);
  await listed(`${part("Result compared")} :is([data-side=before], [data-side=after])`).toEqual([
    '"total": 275.00',
    '"total": 225.00',
  ]);
  await listed(`${part("Logs compared")} mark`).toEqual(["275", "225"]);
});

test("Revert brings the earlier code back, and the proof is no longer one", async () => {
  expect(await total()).toBe(225);
  await choose(ENTRY, "Revert");
  await listed(`${rowsOf("timeline")} strong`).toEqual(["REVERT", "REVERTED"]);
  await diff().toEqual(["− total = subtotal.subtract(discount);", "+ total = subtotal.add(discount); [not reached]"]);
  expect(await total()).toBe(275);
  await diff().toContain("+ total = subtotal.add(discount); [ran]");
  expect(workspace.read(PRICING_FILE)).toContain("subtotal.subtract(discount)");

  await choose("#timeline", "PricingService.quote");
  await shown(VERDICT).toBe("REVERTED");
  await listed(`${ENTRY} .revert`).toEqual([]);
});

test("an edit with a caveat is proven through a restart", async () => {
  workspace.edit(PRICING_FILE, '"0.10"', '"0.20"');
  await proveWith("allowRestart");
  await shown(part("Restart")).toMatch(/ShopApplication was restarted.*static initialiser/);
  await shown(VERDICT).toBe("PROVEN");
  await listed(`${part("Logs compared")} mark`).toEqual(["275", "200"]);
});
