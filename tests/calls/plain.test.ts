// Arguments, scripts, class loaders and saved calls in a program with no Spring.

import { createHash } from "node:crypto";
import { existsSync } from "node:fs";
import { join } from "node:path";

import { afterAll, beforeAll, describe, expect, test } from "vitest";

import { JDK17 } from "../harness/index.ts";
import { callOf, Rig } from "../proof/rig.ts";
import { kind, script } from "./replies.ts";

const CLASSES = {
  Tools: `import java.io.File; import java.nio.file.*; import java.util.*; import java.util.function.*;
import java.util.concurrent.*;
public class Tools {
  enum Size { SMALL, LARGE }
  interface Rule { int apply(int value); }
  static class Box { String label = "tea"; transient int hidden = 7; }
  static final List<String> seen = new ArrayList<>();
  public static final ThreadLocal<String> USER = new ThreadLocal<>();
  public static void see(Object what) { seen.add(String.valueOf(what)); }
  static String takeSeen() { try { return seen.toString(); } finally { seen.clear(); } }
  String kinds(List<Size> sizes, Class<?> type, Box box, int[] nothing) { return sizes + " " + type + " " + box.label + " " + nothing; }
  static String files(File one, Path[] many) throws Exception { return one.length() + " " + Files.readAllLines(many[0]); }
  static <T extends Comparable<T>> String lambdas(Rule rule, Function<? super List<? extends Number>, String> show, Comparator<T> order) {
    return rule.apply(4) + " " + show.apply(List.of(1, 2)) + " " + (order != null);
  }
  static Box box() { return new Box(); }
  static Flow.Publisher<String> published() {
    return subscriber -> subscriber.onSubscribe(new Flow.Subscription() {
      public void request(long count) { subscriber.onNext("a"); subscriber.onNext("b"); subscriber.onComplete(); }
      public void cancel() {}
    });
  }
  static String greet(String name, int times) { see("greet"); return (USER.get() + " greets " + name + ".").repeat(times); }
  public static int edited() { java.util.logging.Logger.getGlobal().info("edited ran"); return 1; }
  static class Shown { int value = edited(); public String toString() { return "shown " + edited(); } }
  static Shown pass(Shown shown) { return shown; }
}`,
  Plugins: `import java.net.*;
public class Plugins {
  static final Class<?>[] COPIES = {load(), load()};
  static Class<?> load() {
    URL[] path = {Plugins.class.getProtectionDomain().getCodeSource().getLocation()};
    try { return Class.forName("app.Plugin", true, new URLClassLoader(path, null)); } catch (Exception e) { throw new Error(e); }
  }
}`,
  Plugin: `public class Plugin {
  static String loader() { return Integer.toHexString(System.identityHashCode(Plugin.class.getClassLoader())); }
}`,
};

let rig: Rig;
beforeAll(async () => void (rig = await Rig.start(JDK17, { classes: CLASSES, unloaded: ["Plugin"] })));
afterAll(() => rig.workspace.dispose());

const call = (method: string, args: unknown[] = [], more = {}) =>
  rig.mcp.call("invoke_java_method", { ...callOf(method, args), ...more });
const messageOf = async (reply: Promise<{ error: { message: string } | null }>) => (await reply).error?.message;

describe("arguments and results", () => {
  test("a class that is no bean takes enums, classes, instances and unknowns", async () => {
    const args = [kind("enum", ["LARGE", "SMALL"]), kind("class", "app.Tools.Box"), kind("bean"), kind("unknown")];
    expect(await call("Tools.kinds", args)).toMatchObject({
      result: "[LARGE, SMALL] class app.Tools$Box tea null",
      receiver: { kind: "NEW_INSTANCE" },
      notes: [],
    });
  });

  test("a relative path starts at the project", async () => {
    rig.workspace.write("data/a b.txt", "one\r\ntwo");
    const file = kind("file", "data/a b.txt");
    expect(await rig.invoke("Tools.files", file, file)).toBe("8 [one, two]");
    expect(await messageOf(call("Tools.greet", [file, 1]))).toMatch(/^Parameter name: the kind file/);
  });

  test("a lambda gets the parameter's generic type, and one that does not compile is named", async () => {
    const lambdas = (...texts: string[]) => texts.map((text) => kind("lambda", text));
    const texts = ["x -> x * x", 'list -> "" + list.get(1).doubleValue()', "(a, b) -> 0"];
    expect(await rig.invoke("Tools.lambdas", ...lambdas(...texts))).toBe("16 2.0 true");
    expect(await rig.invoke("Tools.lambdas", ...lambdas("Math::negateExact", "Object::toString"), null)).toBe(
      "-4 [1, 2] false",
    );
    const broken = await call("Tools.lambdas", [...lambdas("x -> y"), null, null]);
    expect(broken.error).toMatchObject({
      code: "INVALID_ARGUMENT",
      message: expect.stringMatching(/^Parameter rule: .* y /),
    });
  });

  test("each view shows more than the one before, and a JDK publisher is awaited", async () => {
    const view = async (resultView: string) => (await call("Tools.box", [], { resultView })).resultJson;
    expect([await view("NONE"), await view("JSON"), await view("DEBUG")]).toEqual([
      null,
      '{"label":"tea"}',
      '{"@type":"app.Tools$Box","label":"tea","hidden":7}',
    ]);
    expect(await rig.invoke("Tools.published")).toBe("[a, b]");
  });

  test("what needs Spring says that it is not there", async () => {
    expect((await call("Tools.box", [], { headers: { A: "b" }, xxlJobParam: "c" })).notes).toEqual([
      expect.stringContaining("xxlJobParam went nowhere"),
      expect.stringContaining("headers went nowhere"),
    ]);
    expect(await messageOf(call("Tools.greet", ["Bo", 1], { rollback: true }))).toContain("no Spring");
    expect(await rig.invoke("Tools.takeSeen")).toBe("[]");
  });
});

describe("scripts", () => {
  const LOGIN = script({
    onBefore:
      'app.Tools.USER.set(headers.get("user") + "é"); args[1] = 2; app.Tools.see(job + className + methodName + types);',
    onAfter: 'app.Tools.see("after");',
    onException: "app.Tools.see(thrown.getClass());",
    onFinally: 'app.Tools.see("finally " + (result != null) + (thrown != null));',
  });
  const greet = (more: object) => call("Tools.greet", ["Bo", 1], more);

  test("stored ones are listed and read from both folders, as editors save them", async () => {
    const windows = `package around;\r\n${LOGIN.replaceAll("\n", "\r\n")}`;
    rig.workspace.write(".hotproof/scripts/log in.java", Buffer.from(`\uFEFF${windows}`, "utf16le"));
    rig.workspace.write(".idea/DebugTools/MethodAround/log in.java", "hidden");
    rig.workspace.write(".idea/DebugTools/MethodAround/Old.java", LOGIN);
    expect((await rig.mcp.call("list_method_around_scripts")).data).toMatchObject({
      count: 2,
      scripts: [
        { name: "Old", sizeBytes: Buffer.byteLength(LOGIN), modifiedAt: expect.any(Number) },
        { name: "log in" },
      ],
    });
    const get = (name: string) => rig.mcp.call("get_method_around_script", { name });
    const identity = createHash("md5").update(LOGIN).digest("hex");
    expect((await get("Old")).data).toMatchObject({ name: "Old", content: LOGIN, identity });
    expect((await get("log in")).data.content).toBe(windows);
    expect((await get("New")).error).toMatchObject({ code: "SCRIPT_NOT_FOUND", availableOptions: [{}, {}] });
    expect((await get("../Old")).error?.code).toBe("INVALID_ARGUMENT");
  });

  test("they run around the method on its thread, and may edit its arguments", async () => {
    const reply = await greet({ methodAroundName: "log in", headers: { User: "Zo" }, xxlJobParam: "j " });
    expect(reply).toMatchObject({ result: "Zoé greets Bo.Zoé greets Bo.", notes: [] });
    expect(await rig.invoke("Tools.takeSeen")).toBe(
      "[j app.Toolsgreet[java.lang.String, int], greet, after, finally truefalse]",
    );
    const methodAroundContent = LOGIN.replace("args[1] = 2", "args[1] = -1");
    expect((await greet({ methodAroundName: "Old", methodAroundContent })).state).toBe("THREW");
    expect(await rig.invoke("Tools.takeSeen")).toContain(
      "class java.lang.IllegalArgumentException, finally falsetrue]",
    );
  });

  test("one that cannot be used, or fails beforehand, keeps the method from running", async () => {
    for (const [methodAroundContent, message] of [
      [script({ onBefore: "nothing();" }), /does not compile[^]*Line 3, column \d+: cannot find symbol/],
      ["class Other {}", /declares no class RunMethodAround/],
      ["public class RunMethodAround { public void onBefore() {} }", /onBefore must take \(Map/],
      [script({ onBefore: 'throw new Exception("no");' }), /onBefore at line 3 threw java.lang.Exception: no/],
      [script({ onBefore: 'args[1] = "two";' }), /^Parameter times needs a int/],
    ] as const) {
      expect(await messageOf(greet({ methodAroundContent }))).toMatch(message);
    }
    expect((await greet({ methodAroundName: "New", methodAroundContent: LOGIN })).error?.code).toBe("SCRIPT_NOT_FOUND");
    expect(await rig.invoke("Tools.takeSeen")).toBe("[]");
    expect(await greet({ methodAroundContent: script({ onAfter: "throw new Error();" }) })).toMatchObject({
      success: true,
      notes: [expect.stringContaining("onAfter at line 3 threw java.lang.Error")],
    });
  });

  test("what scripts, conversion and rendering run proves nothing and is no record of the call", async () => {
    rig.edit("Tools", "return 1;", "return 2;");
    const body = "app.Tools.edited(); java.util.concurrent.CompletableFuture.runAsync(app.Tools::edited).get();";
    const methodAroundContent = script({ onBefore: body, onAfter: body, onFinally: body });
    const { data } = await rig.mcp.call("run_and_invoke", { ...callOf("Tools.pass", [{}]), methodAroundContent });
    expect(data).toMatchObject({ verdict: "NOT_REACHED", logs: [], invokeResult: { result: "shown 2", notes: [] } });
    expect(await rig.prove("Tools.edited")).toMatchObject({ verdict: "PROVEN", logs: [{ message: "edited ran" }] });
  });
});

test("a class loader is chosen for one call or for the connection", async () => {
  const configure = (input = {}) => rig.mcp.call("configure_connection", input);
  const { classLoaders, defaultClassLoader } = await configure();
  const [one, two] = classLoaders.filter(({ name }) => name === "java.net.URLClassLoader").map((it) => it.identity);
  expect(classLoaders[0]).toMatchObject({ ...defaultClassLoader, location: expect.stringContaining("/classes/") });

  expect((await configure({ classLoaderIdentity: one })).defaultClassLoader?.identity).toBe(one);
  expect(await rig.invoke("Plugin.loader")).toBe(one);
  expect((await call("Plugin.loader", [], { classLoaderIdentity: two })).result).toBe(two);
  expect((await configure({ classLoaderIdentity: "0" })).error?.availableOptions.map(({ id }) => id)).toContain(two);
  await configure({ classLoaderIdentity: "application" });
  expect(await rig.invoke("Plugin.loader")).toBe(defaultClassLoader!.identity);
});

describe("saved calls", () => {
  const input = { className: "app.Tools", methodName: "greet", argsJson: { name: "Bo", times: 1 } };
  const save = (name: string, more = {}) => rig.mcp.call("save_call", { name, input, ...more });

  test("one is stored with a version, less what names this run of the JVM, and replayed with overrides", async () => {
    await save("greet Bo", { input: { ...input, pid: rig.jvm.pid, verifySql: "false" }, description: "Says hello" });
    expect(JSON.parse(rig.workspace.read(".hotproof/calls/greet Bo.json"))).toEqual({
      version: 1,
      description: "Says hello",
      input: { ...input, argsJson: JSON.stringify(input.argsJson), verifySql: false },
    });
    expect((await rig.mcp.call("invoke_java_method", { savedCall: "greet Bo" })).result).toBe("null greets Bo.");
    rig.edit("Tools", '" greets "', '" hails "');
    const { data } = await rig.mcp.call("run_and_invoke", { savedCall: "greet Bo", argsJson: { name: "Cy" } });
    expect(data).toMatchObject({ verdict: "PROVEN", methodName: "greet", invokeResult: { result: "null hails Cy." } });
  });

  test("the terminal saves and replays them", async () => {
    const saved = await rig.workspace.hotproof(["verify", "app.Tools#greet", '["Di", 1]', "--trace", "--save", "di"]);
    const replayed = await rig.workspace.hotproof(["verify", "--saved", "di", "--args", '["Ed", 1]']);
    expect([saved.code, replayed.code], saved.stderr + replayed.stderr).toEqual([0, 0]);
    expect(replayed.stdout).toMatch(/null hails Ed\.[^]*Trace .*Tools\.greet\n.* {2}Tools\.see\n/);
    const unknown = await rig.workspace.hotproof(["verify", "--saved", "nothing"]);
    expect([unknown.code, unknown.stderr]).toEqual([
      1,
      expect.stringMatching(/no saved call named nothing[^]*greet Bo/),
    ]);
  });

  test("bad input is refused, and nothing is overwritten by accident", async () => {
    expect(await messageOf(save("../up"))).toContain("name has 1 to 60 letters");
    expect(await messageOf(save("new", { input: { ...input, rolback: true } }))).toContain("no parameter rolback");
    expect(await messageOf(save("new", { input: { className: "app.Tools" } }))).toContain("what to call");
    expect(await messageOf(save("di"))).toContain("already");
    expect((await save("di", { overwrite: true })).input).not.toHaveProperty("traceMethodDTO");

    const damaged = { cut: '{"version": 1, "inp', newer: '{"version": 2}' };
    for (const [name, text] of Object.entries(damaged)) {
      rig.workspace.write(`.hotproof/calls/${name}.json`, text);
      expect(await messageOf(save(name, { overwrite: true }))).toContain(`.hotproof/calls/${name}.json cannot be used`);
      expect(rig.workspace.read(`.hotproof/calls/${name}.json`)).toBe(text);
    }
    expect(await rig.mcp.call("list_saved_calls")).toMatchObject({
      calls: [{ name: "di" }, { name: "greet Bo" }],
      problems: [expect.stringContaining("cut.json"), expect.stringContaining("version 2")],
    });
    expect((await rig.mcp.call("delete_saved_call", { name: "di" })).success).toBe(true);
    expect(existsSync(join(rig.workspace.root, ".hotproof/calls/di.json"))).toBe(false);
    expect(await messageOf(rig.mcp.call("delete_saved_call", { name: "di" }))).toContain("no saved call named di");
  });
});
