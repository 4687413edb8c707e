// The compilers of sources and of expressions start when they are needed, and leave when they are idle.

import { execFileSync } from "node:child_process";

import { expect, onTestFinished, test } from "vitest";

import { eventually, JDK17, Workspace } from "../harness/index.ts";
import { fileOf, Rig } from "../proof/rig.ts";

const FILES = {
  [fileOf("Main")]: `package app; public class Main {
    public static void main(String[] none) throws Exception { Price.of(); System.out.println("ready"); System.in.read(); }
  }`,
  [fileOf("Price")]: "package app; public class Price { public static int of() { return Rate.of() * 1; } }",
  [fileOf("Rate")]: "package app; class Rate { static int of() { return 10; } }",
};

function compilers(workspace: Workspace): number {
  const backends = workspace.backends().map(({ pid }) => pid);
  const processes = execFileSync("ps", ["-A", "-ww", "-o", "ppid=,command="], { encoding: "utf8" }).split("\n");
  return processes.filter((line) => backends.includes(parseInt(line)) && line.includes("compiler.Main")).length;
}

async function start(idleSeconds: string): Promise<Rig> {
  const workspace = Workspace.create({ files: FILES });
  onTestFinished(() => workspace.dispose());
  await workspace.javac(JDK17);
  const jvm = await workspace.startJvm(JDK17, "app.Main", { jdwp: true });
  const rig = new Rig(workspace, jvm, await workspace.mcp({ HOTPROOF_COMPILER_IDLE_SECONDS: idleSeconds }));
  await rig.attach();
  return rig;
}

async function evaluate(rig: Rig, expression: string): Promise<string> {
  const reply = await rig.mcp.call("jdwp_evaluate_expression", { expression });
  expect(reply.error).toBeNull();
  return reply.text;
}

const TWICE_THE_PRICE = "java.util.stream.IntStream.of(app.Price.of()).map(price -> price * 2).sum()";

test("none runs before it is needed, and each then stays", async () => {
  const rig = await start("600");
  expect(await rig.invoke("Price.of")).toBe("10");
  expect(compilers(rig.workspace)).toBe(0);
  expect((await rig.reload()).error).toBeNull();
  expect(compilers(rig.workspace)).toBe(1);
  expect(await evaluate(rig, TWICE_THE_PRICE)).toContain("20");
  expect(compilers(rig.workspace)).toBe(2);
});

test("idle ones leave, and the next know all that they knew", async () => {
  const rig = await start("1");
  const untilAllHaveLeft = () => eventually(() => compilers(rig.workspace) === 0);
  rig.edit("Rate", "return 10; }", "return 10; } static int added() { return 70; }");
  rig.edit("Price", "* 1", "* 2");
  expect(await rig.prove("Price.of")).toMatchObject({ result: "20" });
  expect(await evaluate(rig, TWICE_THE_PRICE)).toContain("40");
  await untilAllHaveLeft();

  rig.edit("Price", "Rate.of()", "Rate.added()");
  const proof = await rig.prove("Price.of");
  expect(proof).toMatchObject({ verdict: "PROVEN", result: "140", hotswap: { compiledClasses: ["app.Price"] } });
  expect(await evaluate(rig, `${TWICE_THE_PRICE} + 1`)).toContain("281");
  await untilAllHaveLeft();

  // The class path still has the class, which must stay hidden.
  rig.write("Rate", "class Renamed {}");
  expect((await rig.reload()).diagnostics).toMatchObject([
    { file: fileOf("Price"), message: expect.stringContaining("cannot find symbol") },
  ]);
});
