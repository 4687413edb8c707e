// Debugging in the real window, on a JVM that works when it is sent a line. One story, in order.

import { Key } from "selenium-webdriver";
import { afterAll, beforeAll, expect, test } from "vitest";

import { JDK17, type Jvm, type McpSession, Workspace } from "../harness/index.ts";
import { signalProcess } from "../harness/processes.ts";
import { Display } from "./display.ts";
import { AppWindow, named } from "./window.ts";
import { NOTICES, OPEN_FILE, rowsIn, STATE, workbenchIn } from "./workbench.ts";

const MARKUP = "<img src=x onerror=alert(1)>  <b>bold</b>";
const SOURCE = `package app;

import java.io.*;
import java.util.*;
import java.util.concurrent.Phaser;

public class Counter {
    private String owner = "Ada";
    private final List<Integer> sales = new ArrayList<>();

    public static void main(String[] args) throws Exception {
        BufferedReader in = new BufferedReader(new InputStreamReader(System.in));
        Counter counter = new Counter();
        for (int sale = 0; sale < 150; sale++) counter.sales.add(sale);
        System.out.println("ready");
        for (String line; (line = in.readLine()) != null; ) {
            switch (line) {
                case "values" -> values();
                case "deep" -> descend(700);
                case "deadlock" -> deadlock();
                case "fail" -> fail();
                default -> System.out.println(counter.total(Integer.parseInt(line)) + " for " + line + " by " + counter.owner);
            }
        }
    }

    int total(int count) {
        int price = 10;
        int total = price * count;
        total += postage(total);
        return total;
    }

    static int postage(int worth) {
        return worth > 100 ? 0 : 5;
    }

    static void values() {
        double tiny = 3e-7;
        double odd = Double.NaN;
        long big = 9007199254740993L;
        String text = "😀 \\0 \\ud800";
        String markup = "${MARKUP}";
        System.out.println("values made");
    }

    static void descend(int depth) {
        if (depth > 0) descend(depth - 1);
        else System.out.println("at the bottom");
    }

    static void fail() {
        try {
            throw new IllegalStateException("jammed");
        } catch (IllegalStateException expected) {
            System.out.println("failed");
        }
    }

    static void deadlock() throws InterruptedException {
        Object[] locks = {new Object(), new Object()};
        Phaser both = new Phaser(2);
        for (int side : new int[] {0, 1}) {
            new Thread(() -> {
                synchronized (locks[side]) {
                    both.arriveAndAwaitAdvance();
                    synchronized (locks[1 - side]) {}
                }
            }, side == 0 ? "left" : "right").start();
        }
    }
}
`;
const lineOf = (text: string) => SOURCE.split("\n").findIndex((line) => line.includes(text)) + 1;
const MULTIPLY = lineOf("price * count");
const VARIABLES = rowsIn("Variables");
const BREAKPOINTS = rowsIn("All breakpoints");
const BOUND = "#source .dot[data-standing=bound]";

let workspace: Workspace;
let display: Display;
let jvm: Jvm;
let agent: McpSession;
let window: AppWindow;
const { shown, listed, tab, choose, element, pick, focused, act, goTo, answer } = workbenchIn(() => window);

const startJvm = async () => void (jvm = await workspace.startJvm(JDK17, "app.Counter", { jdwp: true }));
const stoppedAt = (line: number) => shown(STATE).toBe(`Stopped at Counter:${line}`);

async function openWindow() {
  window = await AppWindow.open(workspace.root, { ...workspace.env, ...display.env });
  await shown("h1").toBe("my project");
}

async function press(key: string, line: number, ...modifiers: string[]) {
  await window.key(key, ...modifiers);
  await stoppedAt(line);
}

async function resume() {
  await window.key(Key.F9);
  await shown(STATE).toMatch(/is running$/);
}

async function evaluate(expression: string) {
  await window.key(Key.F8, Key.ALT);
  await focused(named("Expression")).toBe(true);
  await window.key(expression + Key.ENTER);
}

async function setValue(row: string, value: string) {
  await pick(`${VARIABLES} .value-name`, row);
  await window.key(Key.F2);
  await focused(".value-tree input").toBe(true);
  await window.key(value + Key.ENTER);
}

/** Stops once at a line, which this input makes the program reach. */
async function stopAt(line: number, input: string) {
  await goTo("Counter.java", line);
  const before = (await window.texts(BOUND)).length;
  await window.key(Key.F8, Key.CONTROL);
  await listed(BOUND).toHaveLength(before + 1);
  jvm.send(input);
  await stoppedAt(line);
  await window.key(Key.F8, Key.CONTROL);
  await listed(BOUND).toHaveLength(before);
}

beforeAll(async () => {
  workspace = Workspace.create({ files: { "src/app/Counter.java": SOURCE } });
  await workspace.javac(JDK17);
  await startJvm();
  display = await Display.start();
});

afterAll(async () => {
  await window?.close().catch(() => {});
  await display?.stop();
  await workspace?.dispose();
});

test("a window that joins an MCP client's session shows its stop, and leaves the stop to it", async () => {
  agent = await workspace.mcp();
  expect((await agent.call("attach_local_jvm", { pid: jvm.pid })).error).toBeNull();
  const { breakpointId } = await agent.call("jdwp_set_breakpoint", { className: "app.Counter", lineNumber: MULTIPLY });
  jvm.send("1");
  await openWindow();

  await shown(STATE).toMatch(new RegExp(`^Stopped at Counter:${MULTIPLY} by .*MCP`));
  await shown(OPEN_FILE).toBe("Counter.java");
  await shown("#source .current-line").toContain("int total = price * count;");
  await listed(VARIABLES).toEqual([expect.stringMatching(/^this = Counter@/), "count = 1", "price = 10"]);
  await tab("breakpoints");
  await listed(BREAKPOINTS).toEqual([expect.stringMatching(/Counter.* 1 hit .*MCP/)]);

  const waited = await agent.call("jdwp_resume_until_event");
  expect(waited.text).toContain(`total:${MULTIPLY}`);
  expect(jvm.output()).not.toContain("for 1");
  await agent.call("jdwp_clear_breakpoint", { breakpointId });
  await agent.call("jdwp_resume");
  await jvm.waitFor("15 for 1 by Ada");
  await shown(STATE).toMatch(/is running$/);
  await listed("#source .current-line, #source .dot").toEqual([]);
});

test("a click in the gutter sets a breakpoint, and IntelliJ's keys step", async () => {
  await pick("#source .cm-lineNumbers .cm-gutterElement:not([style*=hidden])", String(MULTIPLY));
  await listed(BOUND).toHaveLength(1);
  jvm.send("3");
  await stoppedAt(MULTIPLY);
  await press(Key.F8, MULTIPLY + 1);
  await listed("#debug .value-name[data-changed=true]").toEqual(["total"]);
  await press(Key.F7, lineOf("worth > 100"));
  await listed(rowsIn("Frames")).toEqual([
    `postage:${lineOf("worth > 100")}, Counter app`,
    `total:${MULTIPLY + 1}, Counter app`,
    `main:${lineOf("default ->")}, Counter app`,
  ]);
  await listed(VARIABLES).toEqual(["worth = 30"]);
  await pick(rowsIn("Frames"), "total:");
  await shown(VARIABLES).toContain("total = 30");
  await shown("#source .caller-line").toContain("postage(total)");
  await press(Key.F8, MULTIPLY + 1, Key.SHIFT);
  await press(Key.F8, MULTIPLY + 2);
});

test("values stand beside the code, and under the pointer", async () => {
  await shown("#source .current-line .inline-value").toBe("total: 35");
  const origin = await element("#source .cm-line", "int total = price");
  const place = `const text = [...arguments[0].childNodes].find((node) => node.textContent.includes("price"));
    const range = document.createRange(), at = text.textContent.indexOf("price");
    range.setStart(text, at + 2), range.setEnd(text, at + 3);
    const { x, y } = range.getBoundingClientRect();
    return { x: Math.round(x), y: Math.round(y + 6) }`;
  await window.driver
    .actions()
    .move(await window.driver.executeScript(place, origin))
    .perform();
  await shown(".hovered-value").toBe("price = 10");
});

test("an object opens a page at a time, and can be marked", async () => {
  await pick(`${VARIABLES} .value-name`, "this");
  await window.key(Key.ARROW_RIGHT);
  await pick(`${VARIABLES} .value-name`, "sales");
  await window.key(Key.ARROW_RIGHT);
  await shown(VARIABLES).toContain("[0] = 0");
  await window.key(Key.END);
  await shown(VARIABLES).toContain("Show more (50 left)");
  await pick(VARIABLES, "Show more");
  await shown(VARIABLES).toContain("[100] = 100");
  await window.key(Key.HOME + Key.ARROW_DOWN + Key.ARROW_DOWN + Key.ARROW_LEFT + Key.F11);
  await answer({ label: "sold" });
  await shown(VARIABLES).toMatch(/sales = \$sold ArrayList@/);
});

test("a watch, an edited local and an edited field agree with the console and with the program", async () => {
  await window.click(named("Add a watch"));
  await window.key(`total * 2${Key.ENTER}`);
  await shown(VARIABLES).toContain("total * 2 = 70");
  await window.photograph("stopped");

  await setValue("owner", '"Grace"');
  await shown(VARIABLES).toContain('owner = "Grace"');
  await window.key(Key.END + Key.ARROW_UP + Key.F2);
  await focused(named("New value of total")).toBe(true);
  await window.key(`true${Key.ENTER}`);
  await shown(NOTICES).toMatch(/boolean/);
  await window.fill(named("New value of total"), `price * 4${Key.ENTER}`);
  await shown(VARIABLES).toContain("total * 2 = 80");

  await evaluate("total + $sold.size()");
  await shown(rowsIn("Results")).toContain("total + $sold.size() = 190");
  await evaluate("totl");
  await shown(`${named("Results")} [data-failed=true]`).toContain("totl");
  await window.key("owner.toUpp");
  await shown(".cm-tooltip-autocomplete").toContain("toUpperCase");
  await window.photograph("console");
  await evaluate("erCase()");
  await shown(rowsIn("Results")).toContain('owner.toUpperCase() = "GRACE"');

  await resume();
  await jvm.waitFor("40 for 3 by Grace");
});

test("a condition chooses the hit, and a log expression records without stopping", async () => {
  await goTo("Counter.java", MULTIPLY);
  await window.key(Key.F8, Key.CONTROL, Key.SHIFT);
  await answer({ condition: "count >" });
  await shown("dialog [role=alert]").not.toBe("");
  await window.photograph("breakpoint-form");
  await answer({ condition: "count > 5" });
  await listed("#source .dot[data-conditional=true]").toHaveLength(1);
  await goTo("Counter.java", lineOf("worth > 100"));
  await window.key(Key.F8, Key.CONTROL, Key.SHIFT);
  await answer({ expression: "worth + 1" });
  await listed(BOUND).toHaveLength(2);

  jvm.send("4");
  await jvm.waitFor("45 for 4");
  await tab("events");
  await shown(rowsIn("History")).toMatch(/Logpoint.*41/);
  await window.photograph("events");
  jvm.send("6");
  await stoppedAt(MULTIPLY);
  await shown(VARIABLES).toContain("count = 6");
  await resume();
  await jvm.waitFor("65 for 6");
});

test("values are exact, and markup in one is text", async () => {
  await stopAt(lineOf("values made"), "values");
  const values = `return [...document.querySelectorAll('#debug .value-text')].map((value) => value.textContent)`;
  const exact = ["3.0E-7", "NaN", "9007199254740993", '"😀 \\u0000 \\ud800"', `"${MARKUP}"`];
  await expect.poll(() => window.driver.executeScript(values)).toEqual(expect.arrayContaining(exact));
  await shown("#source .inline-value").toContain("big: 9007199254740993");
  await shown("#source .inline-value").toContain("<b>bold</b>");
  await evaluate("big + 2");
  await shown(rowsIn("Results")).toContain("big + 2 = 9007199254740995");
  expect(await window.driver.findElements({ css: "main img[src=x], main b" })).toEqual([]);
  await resume();
});

test("the frames of a deep stack are read on request", async () => {
  await stopAt(lineOf("at the bottom"), "deep");
  await choose("#debug", "Show more of the 202 deeper frames");
  await shown("#debug").not.toContain("deeper frames");
  await pick(rowsIn("Frames"), "descend");
  await window.key(Key.END);
  await shown(VARIABLES).toContain('line = "deep"');
  await shown(`${rowsIn("Frames")}[aria-selected=true]`).toContain("main:");
  await resume();
});

test("an exception breakpoint shows what was thrown, and where it will be caught", async () => {
  await act("Add an exception breakpoint");
  await answer({ className: "java.lang.IllegalStateException" });
  await tab("breakpoints");
  await shown(BREAKPOINTS).toContain("throw IllegalStateException");
  await window.photograph("breakpoints");
  jvm.send("fail");
  await stoppedAt(lineOf("jammed"));
  await shown(VARIABLES).toMatch(/exception = IllegalStateException@.*jammed/);
  await shown("#debug").toContain(`It will be caught at Counter.fail:${lineOf("jammed") + 1}`);
  await resume();
  await tab("breakpoints");
  await pick(`${BREAKPOINTS} .breakpoint-title`, "IllegalStateException");
  await window.key(Key.DELETE);
  await listed(BREAKPOINTS).toHaveLength(2);
});

test("a frame is popped, a line run to, a call stepped into and a return forced", async () => {
  jvm.send("20");
  await stoppedAt(MULTIPLY);
  await act("Pop the frame");
  await stoppedAt(MULTIPLY - 1);
  await press(Key.F8, MULTIPLY);
  await goTo("Counter.java", MULTIPLY + 1);
  await press(Key.F9, MULTIPLY + 1, Key.ALT);
  await window.key(Key.F7, Key.SHIFT);
  await shown("dialog [name=name]").toBe("postage");
  await answer();
  await stoppedAt(lineOf("worth > 100"));
  await act("Force a return");
  await answer({ value: "1000" });
  await stoppedAt(MULTIPLY + 1);
  await press(Key.F8, MULTIPLY + 2);

  await act("Assert a value");
  await answer({ text: "total", expected: "200" });
  await shown(rowsIn("Results")).toContain("assert total is 200 = No, it is 1200");
  await act("List the instances");
  await answer({ name: "app.Counter" });
  await shown(rowsIn("Results")).toContain("instances of app.Counter = 1 instance");
  await resume();
  await jvm.waitFor("1200 for 20");
});

test("a field breakpoint waits for a method breakpoint, which has a watcher", async () => {
  await act("Add a method breakpoint");
  await answer({ className: "app.Counter", methodName: "fail" });
  await act("Add a field breakpoint");
  await choose("dialog [name=mode]", "Read");
  await choose("dialog [name=after]", "Counter.fail()");
  await window.photograph("field-form");
  await answer({ className: "app.Counter", fieldName: "owner" });
  await tab("breakpoints");
  await listed(BREAKPOINTS).toHaveLength(4);
  await pick(`${BREAKPOINTS} .breakpoint-title`, "Counter.fail()");
  await window.key(Key.F10, Key.SHIFT);
  await pick("[role=menuitem]", "Watch an expression here");
  await answer({ expression: "postage(7) * 3", label: "thrice" });

  jvm.send("-1");
  await jvm.waitFor("-5 for -1");
  jvm.send("fail");
  await stoppedAt(lineOf("jammed"));
  await shown(VARIABLES).toContain("thrice = 15");
  await resume();
  jvm.send("-2");
  await stoppedAt(lineOf("counter.owner"));
  await window.photograph("field-stop");
  await resume();
  await jvm.waitFor("-15 for -2");
  await tab("breakpoints");
  for (const title of ["Counter.owner", "Counter.fail()"]) {
    await pick(`${BREAKPOINTS} .breakpoint-title`, title);
    await window.key(Key.DELETE);
    await shown(BREAKPOINTS).not.toContain(title);
  }
});

test("a fast breakpoint stops at the hit that its condition picks", async () => {
  await goTo("Counter.java", MULTIPLY + 1);
  await act("Add a fast breakpoint");
  await window.fill("dialog [name=condition]", `count == -4${Key.ENTER}`);
  await shown("dialog h2").toBe("Rewrite this class in the running JVM?");
  await answer();
  jvm.send("-3");
  jvm.send("-4");
  await stoppedAt(MULTIPLY + 1);
  await shown(VARIABLES).toContain("count = -4");
  await resume();
  await jvm.waitFor("-35 for -4");
  await tab("breakpoints");
  await pick(`${BREAKPOINTS} .badge`, "fast");
  await window.key(Key.DELETE);
  await listed(BREAKPOINTS).toHaveLength(2);
});

test("a fast logpoint asks before it rewrites the class, and then records", async () => {
  await goTo("Counter.java", MULTIPLY + 2);
  await act("Add a fast logpoint");
  await window.fill("dialog [name=expression]", `total * 100${Key.ENTER}`);
  await shown("dialog h2").toBe("Rewrite this class in the running JVM?");
  await window.photograph("consent");
  await answer();
  jvm.send("5");
  await tab("events");
  await shown(rowsIn("History")).toContain("5500");
  await tab("breakpoints");
  await pick(`${BREAKPOINTS} .badge`, "fast");
  await window.key(Key.F10, Key.SHIFT);
  await window.photograph("menu");
  await pick("[role=menuitem]", "Remove");
  await listed(BREAKPOINTS).toHaveLength(2);
});

test("the JVM's menu has its health, and its stored headers", async () => {
  await window.click(named("More for Counter"));
  await pick("[role=menuitem]", "health");
  await shown("dialog").toMatch(/JVM OpenJDK.* 17.* Round trip [\d,]+ µs/);
  await window.photograph("health");
  await window.click(`dialog ${named("Close")}`);
  await act("Set headers");
  await window.fill("dialog [name=headers]", "X-Tenant: north");
  await window.photograph("settings");
  await answer();
  expect(Object.keys((await agent.call("configure_connection")).headers)).toEqual(["X-Tenant"]);
});

test("a deadlock is marked among the threads, and Pause shows where the program is", async () => {
  jvm.send("deadlock");
  await tab("threads");
  const refreshed = () => window.click(named("Refresh: Threads")).then(() => window.text("#threads [role=alert]"));
  await expect.poll(refreshed).toMatch(/^Deadlock (left → right → left|right → left → right)$/);
  await shown(rowsIn("All threads")).toMatch(/left Blocked deadlocked waits for Object@\d+, held by right/);
  await window.photograph("threads");

  await window.click(named("Pause"));
  await shown(`${rowsIn("Frames")}[aria-selected=true]`).toContain("main:");
  await shown("#source .caller-line").toContain("in.readLine()");
  await window.photograph("paused");
  await resume();
});

test("when the target dies at a stop, the window says so and what to do", async () => {
  jvm.send("7");
  await stoppedAt(MULTIPLY);
  signalProcess(jvm.pid, "SIGKILL");
  await shown(STATE).toMatch(/has ended or disconnected$/);
  await shown("#debug").toContain("The JVM has gone Your breakpoints are kept.");
  await listed(`#source .current-line, #source .inline-value, ${BOUND}`).toEqual([]);
  await listed(`${named("Move the program on")} button:enabled`).toEqual([]);
  await window.photograph("target-gone");
});

test("breakpoints and watches outlast the backend, and work in a JVM attached by its port", async () => {
  await agent.close();
  await window.close();
  await expect.poll(() => workspace.backends()).toEqual([]);
  await startJvm();
  await openWindow();
  await tab("breakpoints");
  await listed(BREAKPOINTS).toEqual([
    expect.stringContaining("if count > 5"),
    expect.stringContaining("log worth + 1"),
  ]);

  await choose("#connections", "Attach by host and port");
  await window.photograph("attach");
  await answer({ host: "127.0.0.1", port: String(jvm.debugPort) });
  await listed(`${BREAKPOINTS} .dot[data-standing=bound]`).toHaveLength(2);
  jvm.send("2");
  jvm.send("8");
  await stoppedAt(MULTIPLY);
  await press(Key.F8, MULTIPLY + 1);
  await shown(VARIABLES).toContain("total * 2 = 160");
});

test("when the backend dies at a stop, the program runs on, and the window starts another backend", async () => {
  const [first] = workspace.backends();
  process.kill(first!.pid, "SIGKILL");
  await jvm.waitFor("85 for 8");
  await shown(STATE).toBe("No JVM is connected");
  await listed(".app > [role=alert], #source .current-line").toEqual([]);
  expect(workspace.backends()).toHaveLength(1);

  await window.click(`${named("Local JVMs")} [aria-label$="pid ${jvm.pid} · this project"]`);
  await listed(BOUND).toHaveLength(2);
  jvm.send("9");
  await stoppedAt(MULTIPLY);
});

test("every control of every panel has a name", async () => {
  const nameless = `return [...document.querySelectorAll(
    "button, input, select, textarea, [role=textbox], [role=tab], [role=tree], [role=listbox], [role=separator]")]
    .filter((it) => !(it.getAttribute("aria-label") || it.labels?.[0]?.textContent.trim()
      || (it.matches("button, [role=tab]") && it.textContent.trim())))
    .map((it) => it.outerHTML.slice(0, 200))`;
  const tabs = await window.driver.executeScript<string[]>(
    `return [...document.querySelectorAll("[data-tab]")].map((tab) => tab.dataset.tab)`,
  );
  expect(tabs).toContain("debug");
  for (const id of tabs) {
    await tab(id);
    await listed(`[data-panel=${id}] .pane[aria-label]`).toHaveLength(1);
    expect(await window.driver.executeScript(nameless), id).toEqual([]);
  }
});

test("closing the window at a stop lets the program go on", async () => {
  await window.close();
  await jvm.waitFor("95 for 9");
});
