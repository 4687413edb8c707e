// The source that is shown for a class, and whether it is what the JVM runs.

import { mkdirSync, writeFileSync } from "node:fs";
import { delimiter, join } from "node:path";

import { describe, expect, test } from "vitest";

import { jdkTool } from "../harness/environment.ts";
import { JDK17, JDK25 } from "../harness/index.ts";
import { run } from "../harness/processes.ts";
import { fileOf, ownRig, type Rig, sharedRig } from "./rig.ts";

async function tool(rig: Rig, name: "javac" | "jar", cwd: string, args: string[]) {
  expect(await run(jdkTool(JDK17, name), args, { cwd, env: rig.workspace.env })).toMatchObject({ code: 0 });
}

describe("in one JVM", () => {
  const method = (marker: string) => `{
    static int run() {
      int value = Integer.parseInt("4");
      return value; // @${marker}
    }
  }`;
  const rig = sharedRig(
    { "app.Shown": `class Shown ${method("shown")}`, "app.Edited": `class Edited ${method("edited")}` },
    { jdk: JDK25 },
  );

  test("the project's source is shown around a frame or a line", async () => {
    await rig.stopAt("shown", "app.Shown.run");
    const line = rig.line("shown");
    const lines = rig.workspace.read(fileOf("app.Shown")).split("\n");
    expect(await rig.ok("jdwp_get_source", { contextLines: 1 })).toMatchObject({
      origin: fileOf("app.Shown"),
      firstLine: line - 1,
      currentLine: line,
      lines: lines.slice(line - 2, line + 1),
      warning: null,
      text: expect.stringContaining("return value;"),
    });
    const heading = await rig.ok("jdwp_get_source", { className: "rig.Driver", lineNumber: 1, contextLines: 0 });
    expect(heading.lines).toEqual(["package rig;"]);
  });

  test("the JDK's source comes from its src.zip", async () => {
    await rig.stopAt("shown", "app.Shown.run");
    const { frames } = await rig.ok("jdwp_get_stack", { includeNoise: true, maxFrames: 50 });
    const frameIndex = frames.find(({ at }) => at.className === "java.lang.reflect.Method")?.index;
    expect(await rig.ok("jdwp_get_source", { frameIndex, contextLines: 0 })).toMatchObject({
      origin: expect.stringMatching(/src\.zip.*Method\.java/),
      lines: [expect.stringContaining("invoke(")],
      warning: null,
    });
  });

  test("a class without source is an error", async () => {
    expect((await rig.fails("jdwp_get_source", { className: "app.Absent" })).code).toBe("SOURCE_NOT_FOUND");
  });

  test("a source that is not what the JVM runs is warned about", async () => {
    await rig.run("app.Edited.run").result();
    const running = rig.at("edited");
    rig.workspace.edit(fileOf("app.Edited"), "int value", "int added = 1;\nint value");
    const { warnings, text } = await rig.ok("jdwp_set_breakpoint", running);
    expect(warnings).toEqual([expect.stringContaining("Edited.java")]);
    expect(text).toContain(warnings[0]);
    rig.run("app.Edited.run");
    expect((await rig.next()).notes).toEqual([expect.stringContaining("Edited.java")]);
    expect((await rig.ok("jdwp_get_source")).warning).toContain("Edited.java");
  });
});

test("a library's source comes from the sources jar beside it", async () => {
  const caller = `class Caller {
    static Object run() throws Exception { return Class.forName("lib.Tool").getMethod("use").invoke(null); }
  }`;
  const rig = await ownRig({ "app.Caller": caller }).prepare();
  const folder = join(rig.workspace.root, "../repository");
  mkdirSync(join(folder, "lib"), { recursive: true });
  const source = 'package lib;\npublic class Tool {\npublic static String use() {\nreturn "from the jar";\n}\n}\n';
  writeFileSync(join(folder, "lib/Tool.java"), source);
  await tool(rig, "javac", folder, ["-g", "lib/Tool.java"]);
  await tool(rig, "jar", folder, ["cf", "tool-1.0.jar", "lib/Tool.class"]);
  await tool(rig, "jar", folder, ["cf", "tool-1.0-sources.jar", "lib/Tool.java"]);
  await rig.start({ jvmOptions: ["-cp", rig.workspace.classes + delimiter + join(folder, "tool-1.0.jar")] });
  await rig.attach();

  await rig.ok("jdwp_set_breakpoint", { className: "lib.Tool", lineNumber: 4 });
  rig.run("app.Caller.run");
  expect((await rig.next()).sourceLine).toBe('return "from the jar";');
  expect((await rig.ok("jdwp_get_source")).origin).toContain("tool-1.0-sources.jar");
});

test("of several modules with one class name, the source is that of the module on the class path", async () => {
  const rig = await ownRig({}).prepare();
  const file = (module: string) => `${module}/src/main/java/twin/Twin.java`;
  for (const [number, module] of ["east", "middle", "west"].entries()) {
    rig.workspace.write(file(module), `package twin;\nclass Twin {\nstatic int run() { return ${number}; }\n}\n`);
  }
  await tool(rig, "javac", rig.workspace.root, ["-g", "-d", "middle/target/classes", file("middle")]);
  const classPath = [rig.workspace.classes, join(rig.workspace.root, "middle/target/classes")];
  await rig.start({ jvmOptions: ["-cp", classPath.join(delimiter)] });
  await rig.attach();
  expect((await rig.ok("jdwp_set_breakpoint", { className: "twin.Twin", lineNumber: 3 })).sourceLine).toContain(
    "return 1",
  );
  rig.run("twin.Twin.run");
  expect((await rig.next()).sourceLine).toContain("return 1");
});

test("a class name in two modules binds in both, and each stop shows its own source", async () => {
  const host = `import java.net.*;
  class Host {
    static String run() throws Exception { return use("east") + use("west"); }
    static String use(String module) throws Exception {
      URL[] path = { new java.io.File(module + "/target/classes").toURI().toURL() };
      return (String) new URLClassLoader(path).loadClass("twin.Twin").getMethod("name").invoke(null);
    }
  }`;
  const rig = await ownRig({ "app.Host": host }).prepare();
  for (const module of ["east", "west"]) {
    const file = `${module}/src/main/java/twin/Twin.java`;
    const own = `static String ${module}() { return "${module}"; }`;
    const members = `public static String name() {\nreturn ${module}();\n}\n${own}`;
    rig.workspace.write(file, `package twin;\npublic class Twin {\n${members}\n}\n`);
    await tool(rig, "javac", rig.workspace.root, ["-g", "-d", `${module}/target/classes`, file]);
  }
  await rig.start();
  await rig.attach();

  await rig.ok("jdwp_set_breakpoint", { className: "twin.Twin", lineNumber: 4 });
  const job = rig.run("app.Host.run");
  for (const module of ["east", "west"]) {
    expect((await rig.next()).sourceLine).toBe(`return ${module}();`);
    expect((await rig.ok("jdwp_get_source")).origin).toBe(`${module}/src/main/java/twin/Twin.java`);
  }
  expect(await rig.finish(job)).toBe("eastwest");
});
