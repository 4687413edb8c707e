// One Maven project, started in each way that people start it. The tests build on each other's edits.

import { existsSync } from "node:fs";
import { join } from "node:path";

import { afterAll, beforeAll, describe, expect, onTestFinished, test } from "vitest";

import { eventually, JDK17 } from "../harness/index.ts";
import { JDWP_OPTION, Jvm } from "../harness/jvm.ts";
import { ITEM, MAPPER, ORDERS_PROJECT, SERVICE, TEMPLATE } from "./orders.ts";
import { Project, QUICK_JVM } from "./project.ts";

const project = new Project(ORDERS_PROJECT);
const { workspace } = project;
const SETTINGS = "app/src/main/resources/application.properties";
let separator = " at ";

beforeAll(() => project.open());
afterAll(() => project.dispose());

/** Edits the Lombok class of the library, and proves that through the application. */
function proveLibraryEdit(next: string) {
  workspace.edit(ITEM, `"${separator}"`, `"${next}"`);
  separator = next;
  return project.expectProven("app.Orders.label", ["mug", 3], `mug${next}3元`, ["core.Item"]);
}

describe("launched by Hotproof, never having been built", () => {
  let pid: number;
  afterAll(() => project.stop(pid));

  test("opening runs nothing, and launching asks the wrapper once and writes nothing", async () => {
    const before = project.output();
    const { configurations } = await project.mcp.call("list_debug_tools_run_configurations");
    expect(configurations.map((it) => it.mainClassName)).toContain("app.App");
    expect(project.runs).toBe(0);
    pid = await project.launch("App");
    const named = { price: { type: "simple", content: 3 }, name: { type: "simple", content: "mug" } };
    const proof = await project.prove("app.Orders.label", named);
    expect(proof.seen, proof.why).toEqual({ verdict: "NO_CHANGES", result: "mug at 3元", swapped: [] });
    expect([project.runs, project.output()]).toEqual([1, before]);
  });

  test("an edit of a Lombok class in the library reaches the application", async () => {
    await proveLibraryEdit(" for ");
  });

  test("an edited mapping swaps the class that MapStruct generates", async () => {
    workspace.edit(MAPPER, '"new"', '"used"');
    await project.expectProven("app.Orders.view", [], "View[title=mug, note=used] of release 1", ["app.ViewsImpl"]);
  });

  test("a processor's error has its place", async () => {
    workspace.edit(MAPPER, '"name"', '"colour"');
    const { hotswap } = await project.prove("app.Orders.view");
    workspace.edit(MAPPER, '"colour"', '"name"');
    expect(hotswap.diagnostics[0]).toMatchObject({ file: MAPPER, line: 7, message: expect.stringContaining("colour") });
  });

  test("code that needs a library which the JVM lacks is refused", async () => {
    workspace.edit(SERVICE, '"Counting"', "lombok.AccessLevel.NONE.name()");
    const proof = await project.prove("app.Orders.count");
    workspace.edit(SERVICE, "lombok.AccessLevel.NONE.name()", '"Counting"');
    expect([proof.verdict, proof.reason]).toEqual(["NOT_SWAPPED", expect.stringContaining("uses lombok.AccessLevel")]);
  });

  test("Maven is asked again only when a generator's input changes", async () => {
    expect(project.runs).toBe(1);
    workspace.edit(TEMPLATE, '"release', '"version');
    await project.expectProven("app.Orders.view", [], "View[title=mug, note=used] of version 1", ["core.Release"]);
    expect(project.runs).toBe(2);
    expect(existsSync(join(workspace.root, "core/target"))).toBe(false);
  });
});

test("under Surefire and JaCoCo, main and test code are swapped, and the build goes on", async () => {
  const { build } = await project.attachToFork("mvn", ["--batch-mode", "package"]);
  workspace.edit(SERVICE, "build().label()", "build().label().trim()");
  await project.expectProven("app.Orders.label", [" mug", 3], "mug for 3元", ["app.Orders"]);
  await proveLibraryEdit(" costs ");
  await proveLibraryEdit(" is ");
  workspace.edit("app/src/test/java/app/OrdersTest.java", "first", "second");
  await project.expectProven("app.OrdersTest.expected", [], "second", ["app.OrdersTest"]);
  workspace.edit(SERVICE, ".trim()", "");
  workspace.write("app/target/go", "");
  await build.waitFor("BUILD SUCCESS");
});

test("a Boot jar under an IDE's debugger takes swaps, with logs and SQL, through the agent alone", async () => {
  const listen = ["-connect", "com.sun.jdi.SocketListen:localAddress=127.0.0.1,port=0"];
  const quick = QUICK_JVM.split(" ").map((option) => `-J${option}`);
  const ide = new Jvm(join(JDK17.home, "bin/jdb"), [...quick, ...listen], { cwd: workspace.root, env: workspace.env });
  onTestFinished(() => ide.stop());
  const address = `127.0.0.1:${(await ide.waitFor(/Listening at address: .*:(\d+)\s/))[1]}`;
  const jvmOptions = [`-agentlib:jdwp=transport=dt_socket,server=n,suspend=n,address=${address}`];
  const jvm = await workspace.startJvm(JDK17, "-jar", { jvmOptions, args: ["app/target/app-1.jar"] });
  onTestFinished(() => jvm.stop());
  const { message } = await project.attach(jvm.pid);
  expect(message).toMatch(/Another debugger.*execute_debug_tools_run_configuration with configurationName App/);

  const before = project.output();
  const { hotswap } = await proveLibraryEdit(" in a jar, ");
  expect(hotswap.message).toContain("breakpoints in core.Item no longer stop. Have the IDE reload those classes");
  ide.send("stop go in app.Orders.count");
  await ide.waitFor("Set breakpoint app.Orders.count");
  workspace.edit(SERVICE, "select 1", "select 2");
  const { logs, sql } = await project.expectProven("app.Orders.count", [], "2", ["app.Orders"]);
  expect([logs.map((it) => it.message), sql.map((it) => it.sql)]).toEqual([["Counting"], ["select 2"]]);
  expect([project.runs, project.output()]).toEqual([2, before]);

  // As the reply says, the IDE's breakpoint was passed, and one that it sets after a reload of its own is hit.
  ide.send("redefine app.Orders app/target/classes/app/Orders.class");
  ide.send("stop go at app.Orders:14");
  await ide.waitFor("Set breakpoint app.Orders:14");
  const { result } = await project.mcp.call("invoke_java_method", { className: "app.Orders", methodName: "count" });
  expect([result, (await ide.waitFor(/Breakpoint hit.*line=(\d+) /))[1]]).toEqual(["1", "14"]);
  await project.expectProven("app.Orders.count", [], "2", ["app.Orders"]);
});

describe("spring-boot:run with devtools", () => {
  let build: Jvm;
  let operationId: string;
  const built = " in a jar, ";

  beforeAll(async () => {
    const options = `-Dspring-boot.run.jvmArguments=${QUICK_JVM} ${JDWP_OPTION}`;
    ({ build } = await project.attachToFork("mvn", ["--batch-mode", "compile", "spring-boot:run", options]));
  });

  test("takes a swap", async () => {
    ({ operationId } = (await proveLibraryEdit(" before the restart ")).hotswap);
  });

  test("after a restart, the swap is lost and a breakpoint hits in the new classes", async () => {
    const set = await project.mcp.call("jdwp_set_breakpoint", { className: "app.Orders", lineNumber: 7 });
    expect(set.error).toBeNull();
    workspace.edit(SETTINGS, "200ms", "250ms");
    workspace.write("app/target/classes/application.properties", workspace.read(SETTINGS));
    await build.waitFor("at start 2");
    await eventually(async () => (await project.mcp.call("get_hotswap_operation", { operationId })).data.lost);

    const call = { className: "app.Orders", methodName: "label", argsJson: '["mug", 3]' };
    const { state, invocationId } = await project.mcp.call("invoke_java_method", call);
    expect(state).toBe("STOPPED");
    const instances = await project.mcp.call("jdwp_get_instances", { className: "app.Orders" });
    expect(instances.text).toMatch(/^1 live instance of app.Orders/);
    const cleared = await project.mcp.call("jdwp_clear_breakpoint", { breakpointId: set.breakpointId });
    expect(cleared.error).toBeNull();
    await project.mcp.call("jdwp_resume");
    const ended = await project.mcp.call("get_invocation", { invocationId, waitMillis: 60_000 });
    expect(ended.text).toContain(`mug${built}3`);
  });

  test("the old loader's copy, which has the edit, is not taken for the live one, and settings that the restart read are no caveat", async () => {
    await project.expectProven("app.Orders.label", ["mug", 3], "mug before the restart 3元", ["core.Item"]);
    workspace.edit(SERVICE, "select 2", "select 3");
    await project.expectProven("app.Orders.count", [], "3", ["app.Orders"]);
  });
});
