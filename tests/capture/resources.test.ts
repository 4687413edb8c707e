// Edited templates, messages, static files and mappers. The tests of one JVM are one story, in order.

import { copyFileSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";

import { afterAll, beforeAll, describe, expect, onTestFinished, test } from "vitest";

import { ALL_JDKS, JDK17, JDK25, type McpSession, Workspace } from "../harness/index.ts";
import { run } from "../harness/processes.ts";
import { Rig } from "../proof/rig.ts";

const PAGES = [
  "/page/home",
  "/page/letter",
  "/site.css",
  "/title",
  "/own",
  "/word/first",
  "/word/second",
  "/word/third",
];

class Site {
  readonly workspace = Workspace.create({ copyOf: "tests/capture/site" });
  mcp!: McpSession;
  port = 0;

  /** Fills every cache, as people do before they see a fault. */
  async browse(): Promise<void> {
    for (const path of PAGES) expect(await this.get(path), path).toContain("one");
  }

  async get(path: string): Promise<string> {
    return (await fetch(`http://127.0.0.1:${this.port}${path}`)).text();
  }

  edit(name: string, from: string, to: string): void {
    this.workspace.edit(`src/main/resources/${name}`, from, to);
  }

  async prove(path: string) {
    const { data, error } = await this.mcp.call("run_and_invoke", { http: { path } });
    expect(data.hotswap, error?.message).toMatchObject({ error: null });
    return { ...data, body: data.invokeResult!.response!.body };
  }

  async expectProven(path: string, text: string, resource: object): Promise<void> {
    expect(await this.prove(path)).toMatchObject({
      body: expect.stringContaining(text),
      verdict: "PROVEN",
      caveats: [],
      changedResources: [{ ...resource, read: true }],
    });
  }
}

describe("a Spring Boot jar that is attached late", () => {
  const site = new Site();
  const jar = join(site.workspace.root, "target/site.jar");
  let built: Buffer;
  beforeAll(async () => {
    const { root, env } = site.workspace;
    const packaged = await run("mvn", ["--batch-mode", "--quiet", "package"], { cwd: root, env });
    expect(packaged.code, packaged.stdout).toBe(0);
    built = readFileSync(jar);
    const jvm = await site.workspace.startJvm(JDK25, "-jar", { args: [jar], ready: /Started SiteApplication/ });
    site.port = Number((await jvm.waitFor(/Tomcat started on port (\d+)/))[1]);
    await site.browse();
    site.mcp = await site.workspace.mcp();
    expect((await site.mcp.call("attach_local_jvm", { pid: jvm.pid })).error).toBeNull();
  });
  afterAll(() => site.workspace.dispose());

  test("a template is PROVEN by the page that shows it, however often, and by no other", async () => {
    site.edit("templates/parts.html", "Foot one", "Foot two");
    expect(await site.prove("/page/letter")).toMatchObject({
      verdict: "NOT_REACHED",
      caveats: [],
      changedResources: [{ file: "src/main/resources/templates/parts.html", read: false }],
      hotswap: { status: "SUCCESS", readBack: "FULL" },
    });
    expect(await site.get("/page/home")).toContain("Foot two");
    await site.expectProven("/page/home", "Foot two", { name: "templates/parts.html", kind: "TEMPLATE" });
    await site.expectProven("/page/home", "Foot two", { name: "templates/parts.html" });
  });

  test.each([
    ["templates/letter.ftlh", "Letter", "/page/letter", "TEMPLATE"],
    ["messages.properties", "Grüße", "/page/home", "MESSAGES"],
    ["static/site.css", 'content: "', "/site.css", "STATIC_FILE"],
    ["mappers/Own.xml", "own", "/own", "MAPPER"],
  ])("%s takes effect twice in a row", async (name, word, path, kind) => {
    const text = (number: string) => (word.endsWith('"') ? word + number : `${word} ${number}`);
    for (const [from, to] of [
      ["one", "two"],
      ["two", "three, which is longer"],
    ] as const) {
      site.edit(name, text(from), text(to));
      await site.expectProven(path, text(to), { name, kind });
    }
  });

  test("so do a reloadable message source, and a template that is new", async () => {
    site.edit("i18n/texts.properties", "Title one", "Title two");
    await site.expectProven("/title", "Title two", { kind: "MESSAGES" });
    site.workspace.write("src/main/resources/templates/added.html", "<p>Added</p>");
    await site.expectProven("/page/added", "Added", { name: "templates/added.html" });
  });

  test("a mapper is PROVEN only by the statement that changed", async () => {
    site.edit("mappers/Words.xml", "second one", "second two");
    expect(await site.prove("/word/first")).toMatchObject({ verdict: "NOT_REACHED" });
    await site.expectProven("/word/second", "second two", { part: "second" });
    site.edit("mappers/Words.xml", 'property="first"', 'property="renamed"');
    await site.expectProven("/word/first", "renamed=first one", { part: "resultMap row" });
  });

  test("a fragment takes effect in the other mappers that include it", async () => {
    site.edit("mappers/Shared.xml", "shared one", "shared two");
    expect(await site.prove("/word/second")).toMatchObject({ verdict: "NOT_REACHED" });
    await site.expectProven("/word/third", "shared two", { name: "mappers/Shared.xml", part: "sql word" });
  });

  test.each([
    ['resultMap="row"', 'resultMap="missing"', "does not exist"],
    ['resultMap="row"', 'resultType="no.Such"', "no.Such"],
    ["</mapper>", "</mapped>", "line 9"],
  ])("a mapper with %s as %s gets the caveat, and the old one works on", async (good, bad, cause) => {
    site.edit("mappers/Words.xml", good, bad);
    expect(await site.prove("/word/first")).toMatchObject({
      verdict: "NOT_REACHED",
      body: expect.stringContaining("renamed=first one"),
      caveats: [{ kind: "RESOURCES", message: expect.stringContaining(cause) }],
    });
    site.edit("mappers/Words.xml", bad, good);
  });

  test("code, a template and configuration in one edit are judged each", async () => {
    site.workspace.edit("src/main/java/site/SiteApplication.java", "return view;", "return view.trim();");
    site.edit("templates/home.html", "Home one", "Home two");
    expect(await site.prove("/page/letter")).toMatchObject({
      verdict: "PARTLY_PROVEN",
      reason: expect.stringContaining("1 changed resource was not read"),
    });
    await site.expectProven("/page/home", "Home two", { name: "templates/home.html" });

    site.edit("templates/home.html", "Home two", "Home three");
    site.edit("application.properties", "server.port=0", "server.port=0\nserver.shutdown=immediate");
    expect(await site.prove("/page/home")).toMatchObject({
      verdict: "PARTLY_PROVEN",
      caveats: [{ kind: "RESOURCES", message: expect.stringContaining("application.properties") }],
      changedResources: [{ read: true }],
    });
  });

  test("the edits outlast Hotproof, and the build's output is as it was", async () => {
    await site.mcp.close();
    await expect.poll(() => site.workspace.backends()).toEqual([]);
    expect(await site.get("/page/home")).toMatch(/three, which is longer.*Foot two.*Home three/s);
    expect(readFileSync(jar).equals(built)).toBe(true);
    expect(site.workspace.read("target/classes/templates/home.html")).toContain("Home one");
  });
});

test("a launched program takes edited resources, also mappers that a build has already overwritten", async () => {
  const site = new Site();
  onTestFinished(() => site.workspace.dispose());
  site.mcp = await site.workspace.mcp({ JAVA_HOME: JDK17.home });
  const launch = { configurationName: "SiteApplication" };
  site.port = (await site.mcp.call("execute_debug_tools_run_configuration", launch)).webPort!;
  await site.browse();
  for (const [name, path] of [
    ["templates/home.html", "/page/home"],
    ["templates/letter.ftlh", "/page/letter"],
    ["static/site.css", "/site.css"],
    ["mappers/Shared.xml", "/word/third"],
  ] as const) {
    site.edit(name, "one", "edited");
    await site.expectProven(path, "edited", { name });
  }

  const staged = readdirSync(site.workspace.home, { recursive: true, encoding: "utf8" });
  const built = join(
    site.workspace.home,
    staged.find((path) => /launch-.*Own\.xml$/.test(path))!,
  );
  site.edit("mappers/Own.xml", "own one", "own two");
  site.edit("mappers/Own.xml", "</mapper>", '<select id="unused" resultType="string">select 1</select></mapper>');
  copyFileSync(join(site.workspace.root, "src/main/resources/mappers/Own.xml"), built);
  expect(await site.prove("/own")).toMatchObject({
    body: expect.stringContaining("own two"),
    verdict: "PARTLY_PROVEN",
    changedResources: [
      { part: "unused", read: false },
      { part: "word", read: true },
    ],
  });
});

const LABELS = `import java.util.*;
public class Labels {
  static final ResourceBundle HELD = ResourceBundle.getBundle("app.labels", Locale.ROOT);
  static final String COPIED = HELD.getString("save");
  static String held(String key) { return HELD.getString(key); }
  static String fresh() { return ResourceBundle.getBundle("app.labels", Locale.ROOT).getString("save"); }
  static String copied() { return COPIED; }
}`;

test.each([ALL_JDKS[0]!, JDK17])("a ResourceBundle in a class folder on JDK $name", async (jdk) => {
  const file = "src/app/labels.properties";
  const rig = await Rig.forTest(jdk, { classes: { Labels: LABELS }, files: { [file]: "save=Save\nquit=Quit\n" } });
  rig.workspace.edit(file, "Save", "Keep");
  expect(await rig.prove("Labels.copied")).toMatchObject({ verdict: "NOT_REACHED", result: "Save" });
  expect(await rig.prove("Labels.held", "quit")).toMatchObject({ verdict: "NOT_REACHED" });
  expect(await rig.prove("Labels.held", "save")).toMatchObject({ verdict: "PROVEN", result: "Keep" });
  expect(await rig.prove("Labels.fresh")).toMatchObject({ verdict: "PROVEN", result: "Keep" });

  const built = join(rig.workspace.classes, "app/labels.properties");
  expect(readFileSync(built, "utf8")).toContain("Save");
  // The user's own build now copies a later edit there.
  rig.workspace.edit(file, "Keep", "Store");
  copyFileSync(join(rig.workspace.root, file), built);
  expect(await rig.prove("Labels.held", "save")).toMatchObject({ verdict: "PROVEN", result: "Store", caveats: [] });
});
