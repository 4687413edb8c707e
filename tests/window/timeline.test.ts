// The timeline, the logs and the agent's activity in the real window, beside a real MCP client. One story, in order.

import { execFileSync } from "node:child_process";
import { readdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";

import { Key } from "selenium-webdriver";
import { afterAll, beforeAll, expect, test } from "vitest";

import { JDK17, type Jvm, type McpSession, Workspace } from "../harness/index.ts";
import { Display } from "./display.ts";
import { ENTRY, part, rowsOf, stepsIn, VERDICT } from "./proofs.ts";
import { AppWindow, named } from "./window.ts";

const TILL = "src/app/Till.java";
const STAMP = "src/app/Stamp.java";
const LABEL = "src/app/Label.java";
const MARKUP = "<img src=x onerror=alert(1)><b>bold</b>";
const SECRET = "k3y-0f-the-d00r";
const ENTRIES = `${named("Operations")} [role=option] strong`;

const FILES = {
  "src/app/Main.java": `package app;
public class Main {
    public static void main(String[] args) throws Exception {
        System.out.println("ready " + Till.total(1) + Stamp.text() + Label.text());
        System.in.read();
    }
}
`,
  [TILL]: `package app;

import java.util.logging.*;

public class Till {
    private static final Logger LOG = Logger.getLogger("app.Till");

    public static int total(int count) {
        int total = count * 10;
        if (count > 5) {
            total += 1;
        }
        LOG.info("Charged " + total);
        return total;
    }

    public static String complain(String text) {
        LOG.log(Level.WARNING, text, new IllegalStateException("jammed"));
        return text;
    }
}
`,
  [STAMP]: `package app;\npublic class Stamp {\n    static String text() {\n        return "committed";\n    }\n}\n`,
  [LABEL]: `package app;\npublic class Label {\n    static String text() {\n        return "café";\n    }\n}\n`,
};

let workspace: Workspace;
let display: Display;
let jvm: Jvm;
let agent: McpSession;
let window: AppWindow;
const { shown, listed, diff, tab, choose } = stepsIn(() => window);

async function openWindow() {
  window = await AppWindow.open(workspace.root, { ...workspace.env, ...display.env });
  await tab("timeline");
}

async function prove(method: string, ...args: unknown[]) {
  const [name, methodName] = method.split(".");
  const call = { className: `app.${name}`, methodName, argsJson: JSON.stringify(args) };
  return (await agent.call("run_and_invoke", call)).data;
}

async function endBackend() {
  await agent.close();
  await window.close();
  await expect.poll(() => workspace.backends()).toEqual([]);
}

const historyFiles = () =>
  readdirSync(join(workspace.home, "history")).map((name) => join(workspace.home, "history", name));

beforeAll(async () => {
  workspace = Workspace.create({ files: { ...FILES, [LABEL]: FILES[LABEL].replaceAll("\n", "\r\n") } });
  const git = (...args: string[]) =>
    execFileSync("git", ["-c", "user.name=T", "-c", "user.email=t@example.com", ...args], {
      cwd: workspace.root,
      stdio: "pipe",
    });
  git("init");
  git("add", ".");
  git("commit", "--no-gpg-sign", "-m", "First");
  // The JVM runs a Stamp that is in no commit, and a Label that is not the newest commit's.
  workspace.edit(STAMP, "committed", "built");
  await workspace.javac(JDK17);
  jvm = await workspace.startJvm(JDK17, "app.Main", { jdwp: true });
  workspace.edit(LABEL, "café", "tea");
  git("commit", "--no-gpg-sign", "-m", "Second", LABEL);
  workspace.edit(LABEL, "tea", "juice");
  workspace.edit(STAMP, "built", "edited");

  agent = await workspace.mcp();
  expect((await agent.call("attach_local_jvm", { pid: jvm.pid })).error).toBeNull();
  display = await Display.start();
});

afterAll(async () => {
  await window?.close().catch(() => {});
  await display?.stop();
  await workspace?.dispose();
});

test("a window opened after a proof shows it, each file against a text that the JVM really ran", async () => {
  workspace.edit(TILL, "count * 10", "count * 12");
  workspace.edit(TILL, "total += 1", "total -= 1");
  expect((await prove("Till.total", 2)).verdict).toBe("PARTLY_PROVEN");
  await openWindow();

  await diff().toEqual([
    "− int total = count * 10;",
    "+ int total = count * 12; [ran]",
    "− total += 1;",
    "+ total -= 1; [not reached]",
    '− return "café";',
    '+ return "juice"; [not reached]',
    'return "edited"; [not reached]',
  ]);
  expect(await window.texts(`${ENTRY} .origin`)).toEqual([
    "against what the JVM ran",
    expect.stringMatching(/^against git [0-9a-f]+$/),
    "new source only",
  ]);
  expect(await window.text(VERDICT)).toBe("PARTLY PROVEN");
  expect(await window.text(named("Stages"))).toMatch(/Compile [\d.]+ m?s Swap [\d.]+ m?s Read back [\d.]+ m?s Call/);
  expect(await window.text(`${part("Result")} pre`)).toBe("24");
  expect(await window.texts(`${part("Logs")} pre`)).toEqual(["Charged 24"]);
  await window.photograph("timeline-diffs");
});

test("the next edit appears live, against the one before", async () => {
  workspace.edit(TILL, "total -= 1", "total -= 2");
  await prove("Till.total", 6);
  await diff().toEqual(["− total -= 1;", "+ total -= 2; [ran]"]);
  expect(await window.text(VERDICT)).toBe("PROVEN");
});

test("with nothing changed, the form judges the last edit by its own call and says so once", async () => {
  expect(await window.texts("#timeline form input")).toEqual(["app.Till", "total", "[6]"]);
  await window.fill(`#timeline ${named("Arguments")}`, "[1]");
  await window.key(Key.ENTER, Key.CONTROL);
  await shown(VERDICT).toBe("NOT REACHED");
  await diff().toEqual(["− total -= 1;", "+ total -= 2; [not reached]"]);
  expect((await window.text(`${ENTRY} header p`)).match(/changed/g)).toHaveLength(1);
});

test("the keyboard reaches the oldest entry and comes back", async () => {
  await window.key("3", Key.ALT);
  await window.key(Key.END);
  await shown(VERDICT).toBe("PARTLY PROVEN");
  await window.key(Key.HOME);
  await shown(VERDICT).toBe("NOT REACHED");
});

test("a compile error leads to its line", async () => {
  workspace.edit(TILL, "total -= 2", "totl -= 3");
  await prove("Till.total", 6);
  await shown(part("Errors")).toMatch(/^ERRORS Till.java:11:13 cannot find symbol/i);
  expect(await window.text(VERDICT)).toBe("NOT SWAPPED");
  await window.photograph("timeline-error");
  await choose(part("Errors"), "Till.java");
  await shown("#source .cm-activeLine").toBe("totl -= 3;");
  await tab("timeline");
});

test("Reload claims no proof, and a later call marks its line", async () => {
  workspace.edit(TILL, "totl -= 3", "total -= 3");
  await choose("#timeline form", "Reload");
  await shown(VERDICT).toBe("SWAPPED");
  await diff().toContain("+ total -= 3; [not reached]");
  await agent.call("invoke_java_method", { className: "app.Till", methodName: "total", argsJson: "[6]" });
  await diff().toContain("+ total -= 3; [ran]");
});

test("markup stays text, the logs filter, and a stack frame leads to its line", async () => {
  await prove("Till.complain", MARKUP);
  await shown(part("Result")).toContain(MARKUP);
  await tab("logs");
  await shown(rowsOf("logs")).toContain("Charged 24");
  await window.click(`${named("Least level")} option[value="3"]`);
  await listed(rowsOf("logs")).toEqual([expect.stringContaining(MARKUP)]);
  await window.click(rowsOf("logs"));
  await shown(named("The log record in full")).toContain(MARKUP);
  expect(await window.driver.findElements({ css: "main .pane :is(img, b)" })).toEqual([]);
  await window.photograph("logs");
  await choose(named("The log record in full"), "Till.java:18");
  await shown("#source .cm-activeLine").toContain("LOG.log(Level.WARNING");
  await tab("timeline");
});

test("a held list stands still and counts what it misses; a search and a call narrow it", async () => {
  await window.click(`${named("Least level")} option[value="0"]`);
  await window.fill(named("Search Logs"), "CHARGED 2");
  await listed(rowsOf("logs")).toEqual([expect.stringContaining("Charged 24")]);
  await window.click(`#logs ${named("Hold the list")}`);
  await prove("Till.total", 2);
  await shown("#logs .newer span").toMatch(/^\d newer log record/);
  expect(await window.texts(rowsOf("logs"))).toHaveLength(1);
  await window.click("#logs .newer");
  await listed(rowsOf("logs")).toHaveLength(2);
  await choose(ENTRY, "Filter Logs and SQL");
  await listed(rowsOf("logs")).toHaveLength(1);
});

test("an agent's proof that stops at a breakpoint gets its verdict when it ends", async () => {
  workspace.edit(TILL, "total -= 3", "total -= 4");
  await agent.call("jdwp_set_breakpoint", { className: "app.Till", lineNumber: 13 });
  expect((await prove("Till.total", 6)).invokeResult?.state).toBe("STOPPED");
  await shown("#source .cm-content").toContain("total -= 4");
  await tab("timeline");
  await shown(VERDICT).toBe("STOPPED");
  await agent.call("jdwp_reset");
  await shown(VERDICT).toBe("PROVEN");
  expect(await window.text(`${part("Result")} pre`)).toBe("68");
});

test("an agent's call shows while it runs, and with its outcome", async () => {
  await tab("agent");
  await shown(rowsOf("agent")).toMatch(/run_and_invoke Till total \[6\] stopped/);
  const giveUp = new AbortController();
  const waiting = agent.call("jdwp_resume_until_event", {}, { signal: giveUp.signal }).catch(() => {});
  await shown(`${rowsOf("agent")}:has(${named("running")})`).toContain("jdwp_resume_until_event");
  giveUp.abort();
  await waiting;
  await shown(`${rowsOf("agent")}:has(${named("cancelled")})`).toContain("jdwp_resume_until_event");
});

test("while the person has taken over, the agent can only read", async () => {
  const call = { className: "app.Till", methodName: "total", argsJson: "[777]" };
  await choose("#agent", "Pause and take over");
  await shown("#agent header").toContain("Hand back");
  for (const [tool, input] of [
    ["invoke_java_method", call],
    ["jdwp_resume", {}],
  ] as const) {
    expect((await agent.call(tool, input)).error).toMatchObject({ code: "AGENT_PAUSED", retryable: true });
  }
  const logs = await agent.call("read_target_application_logs", { keyword: "Charged 9320" });
  expect(logs).toMatchObject({ error: null, data: [] });
  await shown(rowsOf("agent")).toMatch(/invoke_java_method Till total \[777\] refused/);
  await window.photograph("agent");

  await window.fill(`#timeline ${named("Arguments")}`, "[3]");
  await choose("#timeline form", "Prove");
  await shown(`${part("Result")} pre`).toBe("36");

  await choose("#agent", "Hand back");
  await shown("#agent header").toContain("Pause and take over");
  const notices = [expect.stringContaining("has handed back")];
  expect(await agent.call("invoke_java_method", call)).toMatchObject({
    result: "9320",
    notices: expect.arrayContaining(notices),
  });
});

test("watch mode replays a saved call after each save", async () => {
  await agent.call("save_call", {
    name: "six",
    input: { className: "app.Till", methodName: "total", argsJson: "[6]" },
  });
  await choose(named("On save, prove"), "six");
  await shown(`${part("Result")} pre`).toBe("68");
  workspace.edit(TILL, "total -= 4", "total -= 5");
  await diff().toEqual(["− total -= 4;", "+ total -= 5; [ran]"]);
  expect(await window.text(`${part("Result")} pre`)).toBe("67");
});

test("a pause and watch mode end with their window", async () => {
  await choose("#agent", "Pause and take over");
  await shown("#agent header").toContain("Hand back");
  await window.close();
  const input = {
    className: "app.Till",
    methodName: "complain",
    argsJson: [`key ${SECRET}`],
    headers: { "X-Door": SECRET },
  };
  await expect.poll(async () => (await agent.call("run_and_invoke", input)).error).toBeNull();
  await openWindow();
  await shown(part("Result")).toContain(SECRET);
  expect(await window.text(named("On save, prove"))).toBe("");
  await tab("agent");
  await shown(rowsOf("agent")).toContain('headers={"X-Door":"•••"}');
});

test("the history outlives the backend, in a private file that holds no header's value", async () => {
  const before = await window.texts(ENTRIES);
  await endBackend();
  const [file, ...others] = historyFiles();
  expect([statSync(file!).mode & 0o777, others]).toEqual([0o600, []]);
  expect(readFileSync(file!).includes(SECRET)).toBe(false);

  await openWindow();
  await listed(ENTRIES).toEqual(before);
  await shown(`${part("Result")} pre`).toBe("key •••");
  await diff().toEqual(["− total -= 4;", "+ total -= 5; [not reached]"]);
});

test("after that restart, the stored text of the last swap is the old side of the next", async () => {
  workspace.edit(TILL, "total -= 5", "total -= 6");
  await endBackend();
  agent = await workspace.mcp();
  await agent.call("attach_local_jvm", { pid: jvm.pid });
  await prove("Till.total", 6);
  await openWindow();
  await diff().toEqual(["− total -= 5;", "+ total -= 6; [ran]"]);
});

test("a damaged history is kept and named", async () => {
  await endBackend();
  const [file] = historyFiles();
  writeFileSync(file!, "not a database, but somebody's notes");
  await openWindow();
  await shown("#timeline [role=alert]").toContain("The history file was damaged");
  const kept = historyFiles().find((each) => each !== file)!;
  expect(await window.text("#timeline [role=alert]")).toContain(kept);
  await window.photograph("timeline-empty");
  expect(readFileSync(kept, "utf8")).toBe("not a database, but somebody's notes");
});
