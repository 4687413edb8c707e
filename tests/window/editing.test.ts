// The editor and the frame around it in the real window, with no JVM.

import { once } from "node:events";
import { readFileSync } from "node:fs";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { join } from "node:path";

import { Key } from "selenium-webdriver";
import { afterAll, beforeAll, describe, expect, test } from "vitest";

import { Workspace } from "../harness/index.ts";
import { Display } from "./display.ts";
import { AppWindow, named } from "./window.ts";
import { CARET, EDITOR, NOTICES, OPEN_FILE, rowsIn, workbenchIn } from "./workbench.ts";

const NOTES = "src/app/Notes.java";
const BANNER = "#source [role=alert]";

/** Each file holds "café" on its first line and "end" on its second. */
const ENCODED = [
  { file: "bom.txt", facts: "CRLF UTF-8 with BOM", bytes: (text: string) => Buffer.from(`\ufeff${crlf(text)}`) },
  { file: "wide.txt", facts: "LF UTF-16LE with BOM", bytes: (text: string) => Buffer.from(`\ufeff${text}`, "utf16le") },
  { file: "latin.txt", facts: "CRLF ISO-8859-1", bytes: (text: string) => Buffer.from(crlf(text), "latin1") },
];

function crlf(text: string) {
  return text.replaceAll("\n", "\r\n");
}

let workspace: Workspace;
let display: Display;
let window: AppWindow;
const { shown, listed, tab, choose, element, pick, focused, search, act, goTo } = workbenchIn(() => window);

const onDisk = (file: string) => readFileSync(join(workspace.root, file));
const save = () => window.key("s", Key.CONTROL);
const run = <T>(script: string, ...args: unknown[]) => window.driver.executeScript<T>(script, ...args);

async function reloadPage() {
  await window.driver.navigate().refresh();
  await shown("#connections").toContain("No JVM is connected");
}

beforeAll(async () => {
  const encoded = Object.fromEntries(ENCODED.map(({ file, bytes }) => [file, bytes("café\nend")]));
  const notes = "package app;\n\nclass Notes {\n    // first\n    int size() {\n        return 1;\n    }\n}\n";
  workspace = Workspace.create({ files: { ...encoded, [NOTES]: notes, "logo.png": Buffer.from([137, 80, 0, 0]) } });
  display = await Display.start();
  window = await AppWindow.open(workspace.root, { ...workspace.env, ...display.env });
  await element("#connections", "No JVM is connected");
});

afterAll(async () => {
  await window?.close().catch(() => {});
  await display?.stop();
  await workspace?.dispose();
});

describe("the editor", () => {
  test.each(ENCODED)("saves $file as $facts", async ({ file, facts, bytes }) => {
    await goTo(file);
    expect(await window.text(EDITOR)).toBe("café end");
    expect(await window.text(CARET)).toContain(facts);
    await window.key(`${Key.END}s${Key.ENTER}more`);
    await save();
    await expect.poll(() => onDisk(file)).toEqual(bytes("cafés\nmore\nend"));
    await listed(named("not saved")).toEqual([]);
  });

  test("refuses a character that the file's encoding lacks, and keeps both texts", async () => {
    const before = onDisk("latin.txt");
    await run(`document.execCommand("insertText", false, "ж")`);
    await shown(EDITOR).toContain("moreж");
    await save();
    await shown(NOTICES).toMatch(/has no 'ж' \(line 2\), so it was not saved/);
    expect(onDisk("latin.txt")).toEqual(before);
    await window.key(Key.BACK_SPACE);
    await listed(named("not saved")).toEqual([]);
  });

  test("opens files from the tree, and says that a picture is not text", async () => {
    await window.key("1", Key.ALT);
    await pick(rowsIn("The project's files"), "logo.png");
    await shown("#source .empty").toContain("logo.png is not a text file");
    await pick(rowsIn("The project's files"), "Notes.java");
    await shown(OPEN_FILE).toBe("Notes.java");
  });

  test("follows a change made elsewhere, and so does a breakpoint", async () => {
    await goTo("Notes.java", 6);
    await window.key(Key.F8, Key.CONTROL);
    await tab("breakpoints");
    await shown(rowsIn("All breakpoints")).toContain("Notes.java:6");
    workspace.edit(NOTES, "// first", "// first\n    // second");
    await shown(EDITOR).toContain("// second");
    await shown(rowsIn("All breakpoints")).toContain("Notes.java:7");
  });

  test("never saves over a change made elsewhere, until the person says so", async () => {
    await goTo("Notes.java", 4);
    await window.key(`${Key.END} mine`);
    workspace.edit(NOTES, "second", "theirs");
    const theirs = workspace.read(NOTES);
    await save();
    await shown(NOTICES).toContain("was changed elsewhere, so it was not saved");
    await shown(BANNER).toContain("This file was changed elsewhere");
    expect(workspace.read(NOTES)).toBe(theirs);
    expect(await window.text(EDITOR)).toContain("first mine");

    await choose(BANNER, "Compare");
    await shown("dialog .cm-deletedChunk").toContain("theirs");
    await window.photograph("conflict");
    await window.click(`dialog ${named("Close")}`);
    await choose(BANNER, "Load the file");
    await shown(EDITOR).toContain("// first // theirs");

    await goTo("Notes.java", 4);
    await window.key(`${Key.END} again`);
    workspace.edit(NOTES, "theirs", "later");
    await choose(BANNER, "Overwrite it");
    await expect.poll(() => workspace.read(NOTES)).toBe(theirs.replace("first", "first again"));
  });

  test("keeps unsaved text through the end of the backend and of the page", async () => {
    await goTo("Notes.java", 4);
    await window.key(`${Key.END} unsaved`);
    const [first] = workspace.backends();
    process.kill(first!.pid, "SIGKILL");
    await expect.poll(() => workspace.backends().some(({ pid }) => pid !== first!.pid)).toBe(true);
    await listed(".app > [role=alert]").toEqual([]);
    await window.driver.navigate().refresh();
    await shown(EDITOR).toContain("again unsaved");
    expect(workspace.read(NOTES)).not.toContain("unsaved");
    await save();
    await expect.poll(() => workspace.read(NOTES)).toContain("again unsaved");
  });
});

describe("the frame", () => {
  const sideWidth = () => run<number>(`return document.querySelector("[data-panel=connections]").offsetWidth`);
  const background = () => run<string>("return getComputedStyle(document.body).backgroundColor");

  test("remembers the panels' sizes and the theme, and can reset the layout", async () => {
    await window.key("4", Key.ALT);
    await focused("#connections :focus-visible").toBe(true);
    const [width, colour] = [await sideWidth(), await background()];
    await window.key(Key.ARROW_RIGHT, Key.CONTROL, Key.ALT, Key.SHIFT);
    await expect.poll(sideWidth).toBe(width + 40);
    await act("light and dark");
    await expect.poll(background).not.toBe(colour);

    await reloadPage();
    await expect.poll(sideWidth).toBe(width + 40);
    expect(await background()).not.toBe(colour);
    await window.key(Key.F12, Key.SHIFT);
    await expect.poll(sideWidth).toBe(width);
  });

  test("a large window puts the timeline beside the source", async () => {
    await tab("events");
    await window.fill(named("Filter events"), "kept");
    await window.resize(1920, 1080);
    await listed("#source, #timeline").toHaveLength(2);
    await shown(EDITOR).toContain("class Notes");
    await shown(named("Filter events")).toBe("kept");
    await focused(named("Filter events")).toBe(true);
    await window.resize(1280, 720);
    await listed("#source, #timeline").toHaveLength(1);
  });

  test("a damaged layout gives way to the default", async () => {
    await run(`addEventListener("pagehide", () => localStorage.setItem("layout.v1 narrow", '{"panels":'))`);
    await reloadPage();
    await listed("#source, #debug").toHaveLength(2);
  });

  test("the palette shows an action's key, and Escape gives the focus back", async () => {
    await goTo("Notes.java", 6);
    await window.key("k", Key.CONTROL);
    await focused(".palette input").toBe(true);
    await window.key("step");
    await shown(".palette [role=option]").toContain("Step over F8");
    await window.photograph("palette");
    await window.key(Key.ESCAPE);
    await listed(".palette").toEqual([]);
    await focused(EDITOR).toBe(true);
    await window.key(Key.ARROW_DOWN);
    await shown(CARET).toMatch(/^7:/);
    await search("show threads");
    await focused("#threads").toBe(true);
  });

  test("the page runs no script of another origin or inline, loads nothing, and goes nowhere", async () => {
    const requests: string[] = [];
    const server = createServer((request, response) => response.end(String(requests.push(request.url!))));
    await once(server.listen(0, "127.0.0.1"), "listening");
    const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
    try {
      await run(
        `window.refused = [];
        addEventListener("securitypolicyviolation", (event) => refused.push(event.effectiveDirective.slice(0, 7)));
        const add = (tag, properties) => document.head.append(Object.assign(document.createElement(tag), properties));
        add("script", { textContent: "window.ran = true" });
        add("script", { src: arguments[0] + "/script" });
        add("img", { src: arguments[0] + "/image" });
        fetch(arguments[0] + "/fetch").catch(() => {});`,
        url,
      );
      await expect.poll(() => run("return refused.toSorted()")).toEqual(["connect", "img-src", "script-", "script-"]);
      await run("location.href = arguments[0]", `${url}/page`);
      await goTo("bom.txt");
      expect(await run("return [refused.length, 'ran' in window]")).toEqual([4, false]);
      expect(requests).toEqual([]);
    } finally {
      server.close();
    }
  });

  test.each(["shell|execute", "dialog|open", "window|title", "path|resolve_directory"])(
    "the page has no capability for %s",
    async (command) => {
      const invoke = `return __TAURI_INTERNALS__.invoke(arguments[0]).then(() => "allowed", String)`;
      expect(await run(invoke, `plugin:${command}`)).toMatch(/not allowed/);
    },
  );
});
