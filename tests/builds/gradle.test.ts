// A Gradle build with subprojects, a source set of its own, a generator and Lombok, started with bootRun.

import { afterAll, beforeAll, expect, test } from "vitest";

import { provideGradle } from "../../ui/scripts/setup/gradle.js";
import { eventually, isRunning } from "../harness/index.ts";
import { BOOT_VERSION, Project, QUICK_JVM, wrapperOf } from "./project.ts";

const GRADLE = provideGradle();
const ITEM = "libs/core/code/core/Item.java";
const TOOL = "app/src/tools/java/tools/Report.java";

const project = new Project({
  gradlew: wrapperOf(GRADLE),
  "gradle.properties": `org.gradle.jvmargs=${QUICK_JVM} -Xshare:auto\norg.gradle.daemon=false\n`,
  "settings.gradle": "include 'app', 'libs:core'",
  "libs/core/build.gradle": `
    plugins { id 'java-library' }
    repositories { mavenCentral() }
    dependencies {
      compileOnly 'org.projectlombok:lombok:1.18.48'
      annotationProcessor 'org.projectlombok:lombok:1.18.48'
    }
    def generate = tasks.register('generate', Copy) {
      from 'templates'
      into layout.buildDirectory.dir('generated/release')
      expand(name: 'one')
    }
    sourceSets.main.java.srcDirs = ['code']
    sourceSets.main.java.srcDir(generate)
    compileJava.options.encoding = 'ISO-8859-1'
    compileJava.options.release = 11`,
  "libs/core/templates/core/Release.java":
    'package core; public class Release { public static String name() { return "$name"; } }',
  [ITEM]: Buffer.from(
    'package core; @lombok.Value public class Item { int price; public String label() { return "£" + getPrice(); } }',
    "latin1",
  ),
  "app/build.gradle": `
    buildscript {
      repositories { mavenCentral() }
      dependencies { classpath 'org.springframework.boot:spring-boot-gradle-plugin:${BOOT_VERSION}' }
    }
    apply plugin: 'java'
    apply plugin: 'org.springframework.boot'
    repositories { mavenCentral() }
    sourceSets { tools }
    dependencies {
      implementation project(':libs:core'), 'org.springframework.boot:spring-boot-starter:${BOOT_VERSION}'
      toolsImplementation project(':libs:core')
    }
    new File(rootDir, '../daemons') << "\${ProcessHandle.current().pid()} "`,
  "app/src/main/resources/application.properties": "spring.main.keep-alive=true",
  "app/src/main/java/app/App.java": `package app;
    @org.springframework.boot.autoconfigure.SpringBootApplication
    public class App {
      public static void main(String[] args) {
        org.springframework.boot.SpringApplication.run(App.class, args);
        System.out.println(label(1) + " ready " + ProcessHandle.current().pid());
      }
      static String label(int price) { return new core.Item(price).label() + " in " + core.Release.name(); }
    }`,
  [TOOL]: `package tools;
    public class Report {
      public static void main(String[] args) throws Exception { Thread.sleep(Long.MAX_VALUE); }
      static String line() { return "Total: " + new core.Item(5).label(); }
    }`,
});
const { workspace } = project;

beforeAll(() => project.open());
afterAll(async () => {
  const daemons = workspace.read("../daemons").trim().split(" ");
  await project.dispose();
  await eventually(() => !daemons.some(isRunning));
});

test("under bootRun, an edit in a subproject is proven, and Gradle's own output is left alone", async () => {
  const { pid } = await project.attachToFork(GRADLE, ["--console=plain", "bootRun"]);
  const built = () => project.output().filter((file) => /\/build\b(?!\.)/.test(file));
  const before = built();
  expect([project.runs, before.length > 0]).toEqual([0, true]);
  workspace.edit(ITEM, "getPrice()", "getPrice() * 2");
  await project.expectProven("app.App.label", [3], "£6 in one", ["core.Item"]);
  workspace.edit(ITEM, "* 2", "* 3");
  await project.expectProven("app.App.label", [3], "£9 in one", ["core.Item"]);
  expect([project.runs, built()]).toEqual([1, before]);
  await project.stop(pid);
});

test("a program in a source set of its own is launched from the same answer", async () => {
  await project.launch("Report");
  workspace.edit(TOOL, "Total", "Sum");
  await project.expectProven("tools.Report.line", [], "Sum: £15", ["tools.Report"]);
  expect(project.runs).toBe(1);
});
