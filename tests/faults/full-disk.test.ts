// Hotproof's home and the project are on a small disk that fills up. It exists only in a mount namespace of this test.

import { spawn } from "node:child_process";
import { once } from "node:events";
import { cpSync, mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";

import { afterAll, afterEach, beforeAll, expect, test } from "vitest";

import { jdkTool } from "../harness/environment.ts";
import { GREETER, GREETER_FILE, HOTPROOF_BIN, JDK17, type Reply, Workspace } from "../harness/index.ts";
import { Jvm } from "../harness/jvm.ts";
import { run } from "../harness/processes.ts";

const IS_ROOT = process.getuid?.() === 0;
const GREET = { className: GREETER, methodName: "greet", argsJson: '["Ada"]' };
const FULL = /No space left on device[^]*Free some space/;

const workspace = Workspace.create({ copyOf: "tests/fixtures/hello" });
const disk = join(dirname(workspace.root), "disk");
const project = join(disk, "project");
const options = { cwd: "/", env: { ...workspace.env, HOTPROOF_HOME: join(disk, "home") } };
mkdirSync(disk);
const mount = 'mount -t tmpfs -o size=16m tmpfs "$0"; echo mounted; exec cat';
const holder = spawn("unshare", [...(IS_ROOT ? [] : ["--map-root-user"]), "--mount", "sh", "-ec", mount, disk]);
const enter = ["--target", String(holder.pid), ...(IS_ROOT ? [] : ["--user", "--preserve-credentials"]), "--mount"];
const mounted = once(holder.stdout, "data");
let jvm: Jvm;

/** A path of the small disk, as this process reaches it. */
const outside = (...path: string[]) => join(`/proc/${holder.pid}/root`, ...path);
const hotproof = (...args: string[]) =>
  run("nsenter", [...enter, HOTPROOF_BIN, "--project", project, ...args], options);
const call = async <Tool extends string>(tool: Tool, args: object) =>
  JSON.parse((await hotproof("--json", "call", tool, JSON.stringify(args))).stdout) as Reply<Tool>;
const complaint = ({ error }: Reply<string>) => `${error?.message} ${error?.hint}`;

function fill() {
  expect(() => writeFileSync(outside(disk, "ballast"), Buffer.alloc(17 << 20))).toThrow(/ENOSPC/);
}

function makeRoom() {
  rmSync(outside(disk, "ballast"), { force: true });
}

function edit(from: string, to: string) {
  workspace.edit(GREETER_FILE, from, to);
  writeFileSync(outside(project, GREETER_FILE), workspace.read(GREETER_FILE));
}

beforeAll(async () => {
  await Promise.all([mounted, workspace.javac(JDK17)]);
  cpSync(workspace.root, outside(project), { recursive: true });
  const java = [jdkTool(JDK17, "java"), "-XX:TieredStopAtLevel=1", "-cp", workspace.classes, "hello.Main"];
  jvm = new Jvm("nsenter", [...enter, ...java], options);
  await jvm.waitFor("ready");
});
afterEach(makeRoom);
afterAll(async () => {
  await hotproof("stop");
  await jvm?.stop();
  holder.kill();
  await workspace.dispose();
});

test("a backend that cannot start says that the disk is full", async () => {
  fill();
  expect(await hotproof("jvms")).toMatchObject({ code: 1, stderr: expect.stringMatching(FULL) });
  makeRoom();
  expect((await hotproof("jvms")).code).toBe(0);
});

test("an attach says so, whether or not the agent's jar is there already, and the JVM runs on", async () => {
  for (const step of ["no jar", "jar"]) {
    fill();
    expect(complaint(await call("attach_local_jvm", { pid: jvm.pid })), step).toMatch(FULL);
    makeRoom();
    await hotproof("agent");
  }
  expect((await call("attach_local_jvm", { pid: jvm.pid })).error).toBeNull();
});

test("a compiler that cannot start says so, and nothing is swapped", async () => {
  edit('"Hello, "', '"Hi, "');
  fill();
  const failed = await call("run_and_invoke", GREET);
  expect([failed.data.verdict, complaint(failed)]).toEqual(["NOT_SWAPPED", expect.stringMatching(FULL)]);
  expect((await call("invoke_java_method", GREET)).result).toBe("Hello, Ada");
  makeRoom();
  expect((await call("run_and_invoke", GREET)).data.verdict).toBe("PROVEN");
});

test("a warm proof needs no disk", async () => {
  edit('"Hi, "', '"Hey, "');
  fill();
  expect((await call("run_and_invoke", GREET)).data).toMatchObject({
    verdict: "PROVEN",
    invokeResult: { result: "Hey, Ada" },
  });
});

test("a saved call that cannot be replaced stays whole", async () => {
  expect((await call("save_call", { name: "greet", input: GREET })).error).toBeNull();
  const folder = outside(project, ".hotproof/calls");
  const before = readFileSync(join(folder, "greet.json"), "utf8");
  fill();
  const failed = await call("save_call", { name: "greet", input: GREET, description: "new", overwrite: true });
  expect(complaint(failed)).toMatch(/greet.json: No space left on device/);
  expect([readdirSync(folder), readFileSync(join(folder, "greet.json"), "utf8")]).toEqual([["greet.json"], before]);
});

test("the backend ends on a full disk, and the next finds its history undamaged and the swap in place", async () => {
  fill();
  expect((await hotproof("stop")).stdout).toBe("The backend has stopped.\n");
  makeRoom();
  const { data } = await call("run_and_invoke", { ...GREET, pid: jvm.pid, allowAttach: true });
  expect([data.verdict, data.invokeResult?.result]).toEqual(["PROVEN", "Hey, Ada"]);
  await hotproof("stop");
  expect(readdirSync(outside(disk, "home/history"))).toEqual([expect.stringMatching(/^\w+\.sqlite$/)]);
});
