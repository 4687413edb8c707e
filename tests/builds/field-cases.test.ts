// Swaps that have gone wrong for users of other tools. Lombok and JaCoCo are in maven.test.ts.

import { join } from "node:path";

import { expect, onTestFinished, test } from "vitest";

import { jdkTool } from "../harness/environment.ts";
import { ALL_JDKS, JDK17 } from "../harness/index.ts";
import { run } from "../harness/processes.ts";
import { Rig } from "../proof/rig.ts";
import { Project, rootPom } from "./project.ts";

const JDK8 = ALL_JDKS[0]!;

test.each([JDK8, JDK17])(
  "a stored lambda that is edited to capture a local never breaks, on JDK $name",
  async (jdk) => {
    const rig = await Rig.forTest(jdk, {
      classes: {
        Keeper: `public class Keeper {
        static final java.util.function.Supplier<String> KEPT = make(2);
        static java.util.function.Supplier<String> make(int times) { return () -> "kept"; }
        static String use() { return KEPT.get(); }
      }`,
      },
    });
    expect(await rig.invoke("Keeper.use")).toBe("kept");
    rig.edit("Keeper", '"kept"', '"kept " + times');
    const { verdict, kinds, result } = await rig.prove("Keeper.use");
    expect([verdict, kinds, result]).toEqual(["NOT_REACHED", ["EXISTING_INSTANCES"], "kept"]);
    expect(await rig.invoke("Keeper.use")).toBe("kept");
  },
);

test("on Java 8, an inner class that uses private members is swapped together with its outer class", async () => {
  const rig = await Rig.forTest(JDK8, {
    classes: {
      Outer: `public class Outer {
        private int base = 10;
        private int step() { return 1; }
        class Inner { int next() { return base + step(); } }
        static int next() { return new Outer().new Inner().next(); }
      }`,
    },
  });
  expect(await rig.invoke("Outer.next")).toBe("11");
  rig.edit("Outer", "return 1;", "return 2;");
  rig.edit("Outer", "base + step()", "base * step()");
  const proof = await rig.prove("Outer.next");
  expect([proof.verdict, proof.result], proof.reason).toEqual(["PROVEN", "20"]);
  expect(proof.hotswap.reloadedClasses).toEqual(["app.Outer", "app.Outer$Inner"]);
});

test("a plain jar for Java 8, from GBK and CRLF, keeps its release and text, even when Maven cannot run", async () => {
  const file = "src/main/java/app/Main.java";
  const [start, end] = `package app;
    public class Main {
      public static void main(String[] a) throws Exception { System.out.println("ready"); System.in.read(); }
      static String price(int amount) { return "#" + amount; }
    }`
    .replaceAll("\n", "\r\n")
    .split("#");
  const project = new Project({
    mvnw: "echo 'cannot download Maven' >&2; exit 1",
    "pom.xml": rootPom("<properties><project.build.sourceEncoding>GBK</project.build.sourceEncoding></properties>"),
    [file]: Buffer.concat([Buffer.from(start!), Buffer.from([0xbc, 0xdb, 0xb8, 0xf1]), Buffer.from(end!)]),
  });
  onTestFinished(() => project.dispose());
  const { workspace } = project;
  await workspace.javac(JDK17, ["--release", "8", "-encoding", "GBK"]);
  const jar = join(workspace.root, "../app.jar");
  await run(jdkTool(JDK17, "jar"), ["cfe", jar, "app.Main", "app"], { cwd: workspace.classes, env: workspace.env });
  const jvm = await workspace.startJvm(ALL_JDKS[1]!, "-jar", { args: [jar] });
  await project.open();
  await project.attach(jvm.pid);

  workspace.edit(file, "+ amount", "+ amount * 2");
  await project.expectProven("app.Main.price", [2], "价格4", ["app.Main"]);
  workspace.edit(file, "amount * 2", '" ".repeat(amount)');
  const { diagnostics } = (await project.prove("app.Main.price", [2])).hotswap;
  expect(diagnostics).toMatchObject([
    { file, line: 4, message: expect.stringContaining("repeat") },
    { file: "pom.xml", message: expect.stringContaining("cannot download Maven") },
  ]);
});
