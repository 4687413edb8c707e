// compileBeforeReload: false, on a Kotlin project that Maven builds and on a folder that an IDE builds.

import { cpSync } from "node:fs";
import { delimiter, join } from "node:path";

import { expect, onTestFinished, test } from "vitest";

import { JDK17 } from "../harness/index.ts";
import { artifact, Project, rootPom, wrapperOf } from "./project.ts";

const KOTLIN = "2.4.21";
const PRICES = "src/main/kotlin/Prices.kt";
const AS_BUILT = { compileBeforeReload: false };

function open(files: Record<string, string>): Project {
  const project = new Project(files);
  onTestFinished(() => project.dispose());
  return project;
}

test("Kotlin that the user's build compiled is swapped, read back and proven", async () => {
  const compile = "<executions><execution><goals><goal>compile</goal></goals></execution></executions>";
  const project = open({
    mvnw: wrapperOf("mvn"),
    "pom.xml": rootPom(`<properties><kotlin.compiler.daemon>false</kotlin.compiler.daemon></properties>
      <dependencies>${artifact("dependency", `org.jetbrains.kotlin:kotlin-stdlib:${KOTLIN}`)}</dependencies>
      <build><sourceDirectory>src/main/kotlin</sourceDirectory>
        <resources><resource><directory>src/main/resources</directory><filtering>true</filtering></resource></resources>
        <plugins>${artifact("plugin", `org.jetbrains.kotlin:kotlin-maven-plugin:${KOTLIN}`, compile)}</plugins></build>`),
    "src/main/resources/repository": "${settings.localRepository}",
    [PRICES]: `package shop
      class Prices {
        fun total(quantity: Int): Int =
          if (quantity >= 10) quantity * 5 + 1
          else quantity * 5
      }
      fun main() { println("ready " + Prices().total(1)); readLine() }`,
  });
  const { workspace } = project;
  await project.maven("resources:resources", "kotlin:compile");
  const repository = workspace.read("target/classes/repository");
  const library = join(repository, `org/jetbrains/kotlin/kotlin-stdlib/${KOTLIN}/kotlin-stdlib-${KOTLIN}.jar`);
  const jvmOptions = ["-cp", [join(workspace.root, "target/classes"), library].join(delimiter)];
  const jvm = await workspace.startJvm(JDK17, "shop.PricesKt", { jvmOptions });
  await project.open();
  await project.attach(jvm.pid);

  workspace.edit(PRICES, "+ 1", "- 1");
  const early = await project.prove("shop.Prices.total", [10], AS_BUILT);
  expect(early.seen, early.why).toMatchObject({ result: "51", swapped: [] });
  expect(early.verdict).not.toBe("PROVEN");
  expect(early.caveats).toEqual([{ kind: "NOT_BUILT", message: expect.stringContaining(`${PRICES} is newer`) }]);

  await project.maven("kotlin:compile");
  const missed = await project.prove("shop.Prices.total", [1], AS_BUILT);
  expect(missed.seen, missed.why).toEqual({ verdict: "NOT_REACHED", result: "5", swapped: ["shop.Prices"] });
  expect(missed.hotswap).toMatchObject({ readBack: "FULL", compileBeforeReload: false, changedFiles: [PRICES] });
  const reached = await project.prove("shop.Prices.total", [10], AS_BUILT);
  expect([reached.verdict, reached.seen.result, reached.outstanding, project.runs]).toEqual(["PROVEN", "49", [], 0]);

  // An edit that Hotproof's own compiler cannot see is not passed over in silence.
  workspace.edit(PRICES, "- 1", "- 2");
  const compiled = await project.prove("shop.Prices.total", [10]);
  expect(
    compiled.caveats.map((it) => it.kind),
    compiled.why,
  ).toEqual(["NOT_BUILT"]);
});

test("an IDE's output is swapped into a program that runs from elsewhere, unless it has fallen behind", async () => {
  const [main, rate] = ["src/app/Main.java", "src/app/Rate.java"];
  const project = open({
    [main]: `package app; public class Main {
      public static void main(String[] a) throws Exception { System.out.println("ready " + text()); System.in.read(); }
      static String text() { return "rate " + Rate.now(); } }`,
    [rate]: "package app; class Rate { static int now() { return 1; } }",
  });
  const { workspace } = project;
  const running = join(workspace.root, "../running");
  await workspace.javac(JDK17);
  cpSync(workspace.classes, running, { recursive: true });
  const jvm = await workspace.startJvm(JDK17, "app.Main", { jvmOptions: ["-cp", running] });
  await project.open();
  await project.attach(jvm.pid);

  workspace.edit(rate, "return 1", "return 2");
  await workspace.javac(JDK17);
  cpSync(workspace.classes, join(workspace.root, "out/production/app"), { recursive: true });
  workspace.edit(main, '"rate "', '"price "');
  const proof = await project.prove("app.Main.text", [], AS_BUILT);
  expect(proof.seen, proof.why).toEqual({ verdict: "PARTLY_PROVEN", result: "rate 2", swapped: ["app.Rate"] });
  expect(proof.caveats).toEqual([{ kind: "NOT_BUILT", message: expect.stringContaining(main) }]);

  workspace.write("out/production/app/app/Rate.class", "half written");
  const damaged = await project.prove("app.Main.text", [], AS_BUILT);
  expect([damaged.verdict, damaged.reason]).toEqual(["NOT_SWAPPED", expect.stringContaining("Rate.class is not")]);
  await project.expectProven("app.Main.text", [], "price 2", ["app.Main"]);
});
