// `npm run package` on the programs under test, and the main job with what the .deb would install.

import { cpSync, existsSync, readFileSync, readlinkSync } from "node:fs";
import { dirname, join } from "node:path";

import { afterAll, beforeAll, expect, onTestFinished, test } from "vitest";

import { GREETER, GREETER_FILE, hello, HOTPROOF_BIN, REPOSITORY, Workspace } from "./harness/index.ts";
import { run } from "./harness/processes.ts";
import { Display } from "./window/display.ts";
import { VERDICT } from "./window/proofs.ts";
import { AppWindow } from "./window/window.ts";
import { workbenchIn } from "./window/workbench.ts";

const scratch = Workspace.create();
const installed = (path: string) => join(scratch.root, "unpacked", path);
let deb: string;

async function outputOf(program: string, args: string[], env = {}) {
  const { code, stdout, stderr } = await run(program, args, { cwd: REPOSITORY, env: { ...scratch.env, ...env } });
  expect(code, stdout + stderr).toBe(0);
  return stdout.trim();
}

beforeAll(async () => {
  const target = join(scratch.root, "target");
  for (const name of ["hotproof", "hotproof-desktop"]) {
    cpSync(join(dirname(HOTPROOF_BIN), name), join(target, "debug", name));
  }
  const script = ["ui/scripts/package.js", "--debug", "--no-build"];
  deb = (await outputOf(process.execPath, script, { CARGO_TARGET_DIR: target })).split("\n").at(-1)!;
  await outputOf("dpkg-deb", ["--extract", deb, installed("")]);
});
afterAll(() => scratch.dispose());

test("the package names its version, its libraries and a JDK", async () => {
  const field = (name: string) => outputOf("dpkg-deb", ["--field", deb, name]);
  expect(`${await field("Package")} ${await field("Version")}`).toBe(await outputOf(HOTPROOF_BIN, ["--version"]));
  expect((await field("Depends")).split(", ")).toEqual(
    expect.arrayContaining([expect.stringMatching(/^libc6 \(>= /), "libwebkit2gtk-4.1-0"]),
  );
  expect(await field("Recommends")).toContain("default-jdk-headless");
});

test("its desktop entry leads to the window and an icon, and each shell has completions", () => {
  const read = (path: string) => readFileSync(installed(`usr/share/${path}`), "utf8");
  const entry = (key: string) => new RegExp(`^${key}=(.*)`, "m").exec(read("applications/Hotproof.desktop"))?.[1];
  const wanted = [`usr/bin/${entry("Exec")}`, `usr/share/icons/hicolor/128x128/apps/${entry("Icon")}.png`];
  expect(wanted.filter((path) => !existsSync(installed(path)))).toEqual([]);
  expect(read("bash-completion/completions/hotproof")).toContain("complete -F _hotproof");
  expect(read("zsh/vendor-completions/_hotproof")).toMatch(/^#compdef hotproof/);
  expect(read("fish/vendor_completions.d/hotproof.fish")).toContain("complete -c hotproof");
});

test("its window starts its sidecar, and shows an edit that its command proves", async () => {
  const project = hello();
  const { workspace } = project;
  const display = await Display.start();
  onTestFinished(() => display.stop());
  const env = { ...workspace.env, ...display.env };
  const window = await AppWindow.open(workspace.root, env, installed("usr/bin/hotproof-desktop"));
  onTestFinished(() => window.close());
  const backends = () => workspace.backends().map(({ pid }) => readlinkSync(`/proc/${pid}/exe`));
  await expect.poll(backends).toEqual([installed("usr/bin/hotproof")]);

  await project.start();
  workspace.edit(GREETER_FILE, '"Hello, " + name', '"Welcome, " + name');
  const verify = ["verify", `${GREETER}#greet`, '["Ada"]'];
  const proof = await run(installed("usr/bin/hotproof"), verify, { cwd: workspace.root, env });
  expect(proof).toMatchObject({ code: 0, stdout: expect.stringMatching(/✓ PROVEN[^]*Welcome, Ada/) });
  const { tab, shown } = workbenchIn(() => window);
  await tab("timeline");
  await shown(VERDICT).toBe("PROVEN");
});
