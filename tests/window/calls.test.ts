// The Call and SQL panels of the real window, on the running shop. One story, in order.

import { Key } from "selenium-webdriver";
import { afterAll, beforeAll, expect, test } from "vitest";

import { JDK17, ORDERS, PRICING, PRICING_FILE, Shop } from "../harness/index.ts";
import { addPricingTest } from "../launching/pricing.ts";
import { Display } from "./display.ts";
import { ENTRY, part, rowsOf, stepsIn, VERDICT } from "./proofs.ts";
import { AppWindow, named } from "./window.ts";

const FORM = named("The call");
const OUTCOME = named("The outcome");
const RESULT = `${OUTCOME} ${named("Result")}`;
const TOOLBAR = "#call > header";
const STATEMENT = named("The statement in full");

const BANNER = "src/main/resources/static/banner.txt";

const AUDIT = `package dev.hotproof.shop;

import org.springframework.stereotype.Component;

@Component
class Audit {
    String header(String name) {
        var request = org.springframework.web.context.request.RequestContextHolder.currentRequestAttributes();
        return ((org.springframework.web.context.request.ServletRequestAttributes) request).getRequest().getHeader(name);
    }
}
`;

const shop = new Shop();
const { workspace } = shop;
let display: Display;
let window: AppWindow;
const { shown, listed, diff, tab, choose } = stepsIn(() => window);

async function pick(field: string, typed: string, offer = typed) {
  await window.fill(`${FORM} ${named(field)}`, typed);
  await choose(named(`${field}: choices`), offer);
}

/** As a paste does: typing key by key is slow. */
async function paste(field: string, text: string) {
  await window.driver.executeScript("document.querySelector(arguments[0]).focus()", `${FORM} ${named(field)}`);
  await window.key("a", Key.CONTROL);
  await window.key(Key.BACK_SPACE);
  await window.driver.executeScript("document.execCommand('insertText', false, arguments[0])", text);
  await shown(`${FORM} ${named(field)}`).toBe(text);
}

beforeAll(async () => {
  workspace.edit("src/main/resources/application.properties", "interval=20ms", "interval=1h");
  workspace.write("src/main/java/dev/hotproof/shop/Audit.java", AUDIT);
  workspace.write(BANNER, "Open");
  addPricingTest(workspace);
  display = await Display.start();
  [window] = await Promise.all([
    AppWindow.open(workspace.root, { ...workspace.env, ...display.env }),
    shop.launch(JDK17),
  ]);
  await tab("call");
});

afterAll(async () => {
  await window?.close().catch(() => {});
  await display?.stop();
  await workspace.dispose();
});

test("a method is picked, gets its template, and its result is text, JSON or a tree", async () => {
  await pick("Class", "pricings", "PricingService");
  await shown(`${FORM} ${named("Class")}`).toBe(PRICING);
  await pick("Method", "quo");
  await shown(`${FORM} ${named("Arguments")}`).toMatch(/"sku": .*"quantity": /);
  await paste("Arguments", '["KETTLE", 10]');
  await choose(TOOLBAR, "Call");
  await shown(RESULT).toContain("total=275.00");
  await choose(RESULT, "JSON");
  await shown(named("Result as JSON")).toContain('"total": 275.00');
  await choose(RESULT, "Tree");
  await listed(`${named("Result as a tree")} [role=treeitem]`).toContain("total 275.00");
  await window.photograph("call-tree");
  await choose(RESULT, "Text");
});

test("a saved call is replayed from the terminal, which the history shows", async () => {
  await choose(TOOLBAR, "Save…");
  await window.fill(named("Name of the call"), "bulk quote");
  await window.key(Key.ENTER);
  await listed(`${named("Saved calls")} [role=option]`).toEqual(["bulk quote"]);
  const { stdout } = await workspace.hotproof(["call", "invoke_java_method", '{"savedCall": "bulk quote"}']);
  expect(stdout).toContain("total=275.00");
  await listed(`${named("Past calls")} [role=option]`).toEqual(
    Array(2).fill(expect.stringContaining("quote PricingService")),
  );
});

test("headers and a script reach the call", async () => {
  const script = `import java.util.*;
public class RunMethodAround {
  public void onBefore(Map<String, String> h, String x, String c, String m, List<String> t, Object[] args) { args[0] = "X-Tenant"; }
}`;
  workspace.write(".hotproof/scripts/tenant.java", script);
  await pick("Class", "Audit");
  await pick("Method", "header");
  await shown(`${FORM} ${named("Arguments")}`).toContain('"name"');
  await paste("Headers", "no colon");
  await choose(TOOLBAR, "Call");
  await shown("#call > [role=alert]").toContain("line 1 of the headers");
  await paste("Headers", "X-Tenant: north");
  await tab("timeline");
  await tab("call");
  await choose(named("Pre/post script"), "tenant");
  await choose(TOOLBAR, "Call");
  await shown(`${RESULT} .result`).toBe("north");
  await choose(FORM, "Open");
  await shown("#source .cm-content").toContain("class RunMethodAround");
  await tab("call");
  await choose(named("Saved calls"), "bulk quote");
  await shown(`${FORM} ${named("Method")}`).toBe("quote");
});

test("a call that is rolled back leaves no order, and its trace has the SQL in place", async () => {
  const before = await shop.get("/orders");
  await pick("Class", "OrderService");
  await pick("Method", "place");
  await shown(`${FORM} ${named("Arguments")}`).toContain("customer");
  await paste("Arguments", '[{"customer": "Ada", "items": [{"sku": "MUG", "quantity": 1}]}]');
  await window.click(`${FORM} [name=rollback]`);
  await window.click(`${FORM} [name=trace]`);
  await window.key(Key.ENTER, Key.CONTROL);
  await shown(RESULT).toMatch(/customer=Ada.* rolled back/);
  expect(await shop.get("/orders")).toEqual(before);
  const trace = await window.texts(`${named("Call trace")} [role=treeitem]`);
  expect(trace[0]).toMatch(/^OrderService.place [\d.]+ m?s$/);
  expect(trace).toEqual(
    expect.arrayContaining([expect.stringMatching(/^PricingService.quote/), expect.stringMatching(/^insert into/)]),
  );
  await window.photograph("call-trace");
});

test("a URL is found, and a request to it proves a fix", async () => {
  workspace.edit(PRICING_FILE, "subtotal.add(discount)", "subtotal.subtract(discount)");
  await choose(TOOLBAR, "URL");
  await pick("Path", "/quote?sku=KETTLE&quantity=10", "GET /quote");
  await choose(TOOLBAR, "Prove");
  await shown(RESULT).toMatch(/HTTP 200 .*"total":225.00/);
  expect(await window.text(`${OUTCOME} h3`)).toBe("PROVEN");
  await tab("timeline");
  await window.photograph("timeline-proven");
  await tab("call");
});

test("an edited resource is listed, and marked once a request has read it", async () => {
  workspace.write(BANNER, "Closed");
  await choose(TOOLBAR, "Prove");
  await tab("timeline");
  await shown(part("Resources")).toMatch(/banner.txt static file not read$/);
  await tab("call");
  await window.fill(`${FORM} ${named("Path")}`, "/banner.txt");
  await choose(TOOLBAR, "Prove");
  await shown(`${RESULT} .result`).toBe("Closed");
  await tab("timeline");
  await shown(part("Resources")).toMatch(/banner.txt static file read$/);
  await tab("call");
});

test("an N+1 is one row, which opens to its formatted statement, its runs and its line", async () => {
  await shop.mcp.call("invoke_java_method", { className: ORDERS, methodName: "list" });
  await shown(RESULT).toContain("OrderService.list");
  await choose(RESULT, "Filter Logs and SQL");
  await tab("sql");
  const runs = ((await shop.get("/orders")) as unknown[]).length;
  await shown(rowsOf("sql")).toContain(`N+1 ×${runs}`);
  const folded = (await window.texts(rowsOf("sql"))).length;
  await choose("#sql", "N+1");
  await listed(`${named("Its runs")} li`).toHaveLength(runs);
  const lines = () => window.driver.findElement({ css: `${STATEMENT} ${named("Statement")}` }).getText();
  await expect.poll(lines).toMatch(/^select .*^from .*^where /ms);
  await window.photograph("sql");
  await window.click(`#sql ${named("Group N+1")}`);
  await shown("#sql .tally").toMatch(new RegExp(`^${folded + runs - 1} of`));
  await choose(STATEMENT, "Order.java:");
  await shown("#source .cm-activeLine").toContain("lines");
});

test("Copy takes a statement as it ran", async () => {
  await choose(STATEMENT, "Copy");
  await shown(STATEMENT).toContain("Copied");
  await window.click(named("Search SQL"));
  await window.key("v", Key.CONTROL);
  await shown(named("Search SQL")).toMatch(/^select .* from .*=\d+/);
});

test("the method at the caret goes into the form", async () => {
  await choose(STATEMENT, "Order.java:");
  await shown("#source .cm-activeLine").toContain("lines");
  await window.key(Key.F10, Key.CONTROL, Key.SHIFT);
  await shown(`${FORM} ${named("Class")}`).toBe("dev.hotproof.shop.orders.Order");
});

test("a test is picked, and its next run shows the edit since, with its failure", async () => {
  await choose(TOOLBAR, "Test");
  await pick("Test", "bulk", "PricingTest#bulk");
  await choose(TOOLBAR, "Prove");
  await shown(`${OUTCOME} ${named("Tests")}`).toContain("1 passed");
  workspace.edit(PRICING_FILE, "subtotal.subtract(discount)", "subtotal.max(discount)");
  await choose(TOOLBAR, "Prove");
  await tab("timeline");
  await shown(part("Tests")).toMatch(/1 failed .*expected: <225.00> but was: <250.00>/);
  await diff().toEqual([expect.stringMatching(/^− .*subtract/), expect.stringMatching(/^\+ .*max.* \[ran\]$/)]);
  expect([await window.text(VERDICT), await window.text(`${ENTRY} header .badge`)]).toEqual(["PROVEN", "failed"]);
  await window.photograph("timeline-test");
});

test("a call still goes to the program, and not to the JVM that was kept for that test", async () => {
  await shown(named("Connected JVMs")).toContain("Tests of shop");
  await tab("call");
  await choose(named("Saved calls"), "bulk quote");
  await choose(TOOLBAR, "Call");
  await shown(RESULT).toContain("total=225.00");
});
