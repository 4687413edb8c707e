// The program runs on a jlink image, which has no compiler and few modules.

import { join } from "node:path";

import { afterAll, beforeAll, expect, onTestFinished, test } from "vitest";

import { Client } from "../debugger/rig.ts";
import { eventually, GREETER, GREETER_FILE, type Jdk, JDK17, Workspace } from "../harness/index.ts";
import { run } from "../harness/processes.ts";

const GREET = { className: GREETER, methodName: "greet", argsJson: '["Ada"]' };

const SOURCE = `package hello;
public class Greeter {
  public static String greet(String name) {
    return "Hello, " + name;
  }
  public static void main(String[] args) throws Exception {
    System.out.println("ready");
    System.in.read();
  }
}`;

const workspace = Workspace.create({ files: { [GREETER_FILE]: SOURCE } });
const image = (name: string): Jdk => ({ name, home: join(workspace.root, "..", name) });
const [small, bare] = [image("small"), image("bare")];

async function jlink({ home }: Jdk, modules: string) {
  const args = ["-J-XX:TieredStopAtLevel=1", "--add-modules", modules, "--output", home];
  const linked = await run(join(JDK17.home, "bin/jlink"), args, { cwd: workspace.root, env: workspace.env });
  expect(linked.code, linked.stdout + linked.stderr).toBe(0);
}

beforeAll(async () => {
  await Promise.all([jlink(small, "java.instrument,jdk.jdwp.agent"), jlink(bare, "java.base"), workspace.javac(JDK17)]);
  workspace.edit(GREETER_FILE, '"Hello, "', '"Hi, "');
});
afterAll(() => workspace.dispose());

/** The backend finds no other Java than `java`. */
async function start(runtime: Jdk, java: Jdk) {
  const jvm = await workspace.startJvm(runtime, GREETER, { jdwp: runtime === small });
  const mcp = await workspace.mcp({ JAVA_HOME: java.home, PATH: join(java.home, "bin") });
  onTestFinished(async () => {
    await mcp.close();
    await eventually(() => workspace.backends().length === 0);
  });
  return { jvm, client: Object.assign(new Client(), { mcp }) };
}

test("with a JDK elsewhere on the machine, an edit is PROVEN", async () => {
  const { jvm, client } = await start(small, JDK17);
  const { data } = await client.ok("run_and_invoke", { ...GREET, pid: jvm.pid, allowAttach: true });
  expect([data.verdict, data.invokeResult?.result]).toEqual(["PROVEN", "Hi, Ada"]);
});

test("with none, what needs a compiler asks for a JDK, and calls and the debugger work", async () => {
  const { jvm, client } = await start(small, small);
  const needsJdk = /JDK.*JAVA_HOME/;
  await client.ok("attach_local_jvm", { pid: jvm.pid });
  const { data, error } = await client.mcp.call("run_and_invoke", GREET);
  expect([data.verdict, error?.message]).toEqual(["NOT_SWAPPED", expect.stringMatching(needsJdk)]);
  expect((await client.fails("execute_debug_tools_run_configuration", { configurationName: "Greeter" })).text).toMatch(
    needsJdk,
  );
  expect((await client.ok("invoke_java_method", GREET)).result).toBe("Hello, Ada");

  await client.ok("jdwp_set_breakpoint", { className: GREETER, methodName: "greet" });
  expect((await client.ok("invoke_java_method", GREET)).state).toBe("STOPPED");
  expect(await client.evaluate("name.length()")).toBe("3");
  const expression = "name.chars().map(c -> c + 1).sum()";
  expect((await client.fails("jdwp_evaluate_expression", { expression })).text).toMatch(needsJdk);
});

test("an image that cannot take an agent is told which module it lacks, and runs on", async () => {
  const { jvm, client } = await start(bare, JDK17);
  expect((await client.fails("attach_local_jvm", { pid: jvm.pid })).text).toContain("java.instrument");
  expect(jvm.alive()).toBe(true);
});
