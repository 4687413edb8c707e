// What happens to a JVM's classes between two proofs, while the agent still remembers what it last saw.

import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";

import { expect, onTestFinished, test } from "vitest";

import { jdkTool } from "../harness/environment.ts";
import { JDK17, Workspace } from "../harness/index.ts";
import { run } from "../harness/processes.ts";
import { Rig } from "./rig.ts";

const PRICE = "public class Price { public static int of() { return 1; } }";

const OTHER_TOOL = `import java.lang.instrument.*;
public class Tool {
  static Instrumentation jvm;
  public static void premain(String argument, Instrumentation given) { jvm = given; }
  public static void restore() throws Exception {
    jvm.redefineClasses(new ClassDefinition(Price.class, Price.class.getResourceAsStream("Price.class").readAllBytes()));
  }
}`;

/** The agent uses a listing again only if no class has loaded for a second. */
const QUIET_MILLIS = 1200;

test("a swap that another tool has undone is made again", async () => {
  const tool = Workspace.create({ files: { manifest: "Premain-Class: app.Tool\nCan-Redefine-Classes: true\n" } });
  onTestFinished(() => tool.dispose());
  const made = await run(jdkTool(JDK17, "jar"), ["cfm", "tool.jar", "manifest"], { cwd: tool.root, env: tool.env });
  expect(made.code, made.stderr).toBe(0);
  const jvmOptions = [`-javaagent:${join(tool.root, "tool.jar")}`];
  const rig = await Rig.forTest(JDK17, { classes: { Price: PRICE, Tool: OTHER_TOOL }, jvmOptions });

  rig.edit("Price", "return 1", "return 2");
  expect(await rig.prove("Price.of")).toMatchObject({ verdict: "PROVEN", result: "2" });
  await rig.invoke("Tool.restore");
  expect(await rig.invoke("Price.of")).toBe("1");
  expect(await rig.prove("Price.of")).toMatchObject({ verdict: "PROVEN", result: "2" });
});

test("a class that has only just loaded takes a new method", async () => {
  const till = "public class Till { public static int ring(boolean priced) { return priced ? Price.of() : 10; } }";
  const rig = await Rig.forTest(JDK17, { classes: { Price: PRICE, Till: till }, unloaded: ["Price"] });
  rig.edit("Till", "10", "20");
  expect(await rig.prove("Till.ring", false)).toMatchObject({ verdict: "PROVEN", result: "20" });
  await rig.invoke("Till.ring", false);

  await sleep(QUIET_MILLIS);
  await rig.prove("Till.ring", false);
  expect(await rig.invoke("Till.ring", true)).toBe("1");
  rig.edit("Price", "return 1; }", "return two(); } private static int two() { return 2; }");
  expect(await rig.prove("Till.ring", true)).toMatchObject({ verdict: "PROVEN", result: "2" });
});
