// The npm commands: `npm start` on the real shop, and what they do about things that a machine lacks.

import { spawn } from "node:child_process";
import { once } from "node:events";
import { chmodSync, existsSync, readFileSync } from "node:fs";
import { join } from "node:path";

import { afterEach, beforeEach, describe, expect, test } from "vitest";

import { JDK17, REPOSITORY, Workspace } from "./harness/index.ts";
import { type Environment, run } from "./harness/processes.ts";
import { Display, end } from "./window/display.ts";

const script = (name: string) => join(REPOSITORY, "ui/scripts", name);

let workspace: Workspace;
beforeEach(() => void (workspace = Workspace.create()));
afterEach(() => workspace.dispose());

function node(args: string[], env: Environment) {
  return run(process.execPath, args, { cwd: REPOSITORY, env: { ...workspace.env, ...env } });
}

describe("npm start", () => {
  // `npm test` has built the programs, and other tests must find them unchanged.
  const START = [script("start.js"), "--no-build"];

  async function expectNothingIsLeft(output: string) {
    const [, copy = ""] = /scratch copy of the shop in (.*)/.exec(output) ?? [];
    const [url = ""] = /http:\/\/127[^\s']+/.exec(output) ?? [];
    expect([copy.startsWith(workspace.root), existsSync(copy)]).toEqual([true, false]);
    await expect.poll(() => workspace.backends()).toEqual([]);
    await expect(fetch(url)).rejects.toMatchObject({ cause: { code: "ECONNREFUSED" } });
  }

  test("with no display, it shows the wrong price, proves the fix, and cleans up", async () => {
    const headless = { DISPLAY: "", WAYLAND_DISPLAY: "", SSH_CONNECTION: "remote", TMPDIR: workspace.root };
    const { code, stdout, stderr } = await node(START, headless);
    expect(code, stdout + stderr).toBe(0);
    const [before, after] = stdout.split("Proving the fix");
    expect(before).toMatch(/total=275\.00[^]*"total":275\.00/);
    expect(after).toMatch(/\bPROVEN[^]*total=225\.00[^]*"total":225\.00/);
    await expectNothingIsLeft(stdout);
  });

  test("with a display, it names the line to fix in a running shop, and cleans up when interrupted", async () => {
    const display = await Display.start();
    const env = { ...workspace.env, ...display.env, TMPDIR: workspace.root, XDG_DATA_HOME: workspace.root };
    const start = spawn(process.execPath, START, { env, stdio: ["ignore", "pipe", "ignore"] });
    const closed = once(start, "close");
    let output = "";
    start.stdout.on("data", (chunk) => (output += chunk));
    try {
      await expect
        .poll(() => start.exitCode !== null || output.includes("Closing the"), { timeout: 280_000 })
        .toBe(true);
      const [, file = "", line] = /Open (.*):(\d+)/.exec(output) ?? [];
      expect(readFileSync(file, "utf8").split("\n")[Number(line) - 1]).toContain("subtotal.add(discount)");
      await expect.poll(() => workspace.backendLog()).toMatch(/joined.*Window/);

      start.kill("SIGINT");
      expect(await closed).toEqual([0, null]);
      await expectNothingIsLeft(output);
    } finally {
      await end(start);
      await display.stop();
    }
  });
});

describe("a Linux machine that lacks something", () => {
  const TOOLCHAINS = { cargo: "exit 1", javac: "", mvn: "", npm: "", cc: "" };

  /** Runs a script as the user `uid`, with nothing on the PATH but these stand-ins for programs. */
  function onMachine(name: string, uid: number, programs: Record<string, string>, env: Environment = {}) {
    for (const [program, body] of Object.entries(programs)) {
      workspace.write(program, `#!/bin/sh\n${body}\n`);
      chmodSync(join(workspace.root, program), 0o755);
    }
    const disguise = `Object.defineProperty(process, "platform", { value: "linux" }); process.getuid = () => ${uid};`;
    return node(["--import", `data:text/javascript,${disguise}`, script(name)], { PATH: workspace.root, ...env });
  }

  test("is told which toolchain to install", async () => {
    const { code, stderr } = await onMachine("build.js", 1000, { cargo: "", javac: "" });
    expect([code, stderr.trim().split("\n").slice(1)]).toEqual([1, ["  Maven (mvn is not on the PATH)"]]);
  });

  test.each([
    [
      "apt-get",
      /sudo apt-get update && sudo apt-get install -y .*libwebkit2gtk-4.1-dev.* webkit2gtk-driver xvfb .*socat uidmap$/m,
    ],
    ["dnf", /sudo dnf install -y .*webkit2gtk4.1-devel/],
    ["pacman", /sudo pacman -S .*webkit2gtk-4.1/],
  ])("is given the one %s command when sudo wants a password", async (manager, command) => {
    const { code, stdout, stderr } = await onMachine("test.js", 1000, {
      ...TOOLCHAINS,
      sudo: "exit 1",
      [manager]: "echo ran",
    });
    expect(stderr).toMatch(command);
    expect([code, stdout]).toEqual([1, ""]);
  });

  test.each([0, 1000])("gets the missing packages alone when user %i may install them", async (uid) => {
    const installer = { sudo: 'shift; "$@"', env: 'shift; "$@"', true: "", "apt-get": 'echo "ran $*"' };
    const { stdout } = await onMachine("build.js", uid, { ...TOOLCHAINS, ...installer });
    expect(stdout.match(/^ran .*/gm)).toEqual([
      "ran update",
      "ran install -y --no-install-recommends pkg-config libwebkit2gtk-4.1-dev libdbus-1-dev",
    ]);
  });

  test("is told when a JDK variable names another version", async () => {
    const namespaces = "unshare nsenter setpriv newuidmap mount ip socat";
    const needed = `pkg-config WebKitWebDriver Xvfb initdb postgres psql ${namespaces}`.split(" ");
    const complete = { ...TOOLCHAINS, ...Object.fromEntries(needed.map((program) => [program, ""])) };
    const { code, stderr } = await onMachine("test.js", 1000, complete, { HOTPROOF_TEST_JDK25: JDK17.home });
    expect(stderr).toContain(`HOTPROOF_TEST_JDK25 is ${JDK17.home}, which is not the home of a JDK 25.`);
    expect(code).toBe(1);
  });
});
