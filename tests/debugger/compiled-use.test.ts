// Compiled expressions in use: their forms, effects and errors, the tools that take them, and what they leave behind.

import { describe, expect, test } from "vitest";

import { TILL } from "./compiled-programs.ts";
import { fileOf, ownRig, sharedRig, SOON, values } from "./rig.ts";

const EVALUATE = "jdwp_evaluate_expression";

describe("at a stop", () => {
  const rig = sharedRig(TILL);
  const stop = () => rig.stopAt("till", "app.Till.run");
  const failure = (expression: string, args: object = {}) => rig.fails(EVALUATE, { expression, ...args });

  test("a text is an expression, statements or a block, with or without a result", async () => {
    await stop();
    const nothing = await rig.evaluate("Thread.yield()");
    const forms = {
      "names.stream().map(String::length).reduce(0, Integer::sum) // letters": "5",
      "int n = 0; for (String name : names) { n += name.length(); } n * 2": "10",
      "{ try { return 'é'; } finally { bump(); } }": "'é'",
      "names.forEach(name -> bump());": nothing,
      "for (String name : names) { if (name.isEmpty()) return 1; else return; }": nothing,
      'switch (count) { case 1 -> "one"; default -> "more"; }': '"one"',
      "switch (count) { case 1: bump(); }": nothing,
      '"""\n  a "block" }"""': String.raw`"a \"block\" }"`,
      "names.stream().map(text -> text + count).collect(Collectors.joining())": '"ann1bo1"',
    };
    for (const [text, value] of Object.entries(forms)) expect(await rig.evaluate(text), text).toBe(value);
    expect(await rig.evaluate("calls")).toBe("4");
  });

  test("private members of other classes and of the JDK are open, and so are marks", async () => {
    await stop();
    const vault = "Optional.of(new Vault()).map(v -> v.peek(v.code) + v.peek(text) + new Vault.Key().cut).get()";
    expect(await rig.evaluate(vault)).toBe('"digit 1234hello12"');
    expect(await rig.evaluate("Optional.of((ArrayList<String>) names).map(l -> l.elementData[1]).get()")).toBe('"bo"');
    await rig.ok("jdwp_mark_instance", { label: "fixed", objectId: await rig.objectId("List.of(7, 8, 9)") });
    await rig.ok("jdwp_mark_instance", { label: "lambda", objectId: await rig.objectId("measure") });
    expect(await rig.evaluate('Optional.of(1).map(n -> $fixed.get(n) + "" + $lambda.apply(text)).get()')).toBe('"85"');
  });

  test("assignments reach the frame, also from a lambda and before a throw", async () => {
    const { job } = await stop();
    await rig.evaluate("names.forEach(name -> count += name.length())");
    const thrown = await failure('{ text = "set"; throw new java.io.IOException("checked"); }');
    expect(thrown).toMatchObject({ code: "EVALUATION_FAILED", details: { exception: "java.io.IOException" } });
    await rig.ok("jdwp_set_local", { varName: "measure", value: "word -> word.length() * 10" });
    const value = 'names.stream().reduce("", String::concat)';
    await rig.ok("jdwp_set_field", { objectId: await rig.objectId("till"), fieldName: "label", value });
    expect(await rig.finish(job)).toBe("6 set [ann, bo] 40 annbo 0");
  });

  test("an error points at its place, suggests near names, and comes before any effect", async () => {
    await stop();
    const errors = {
      "names.forEach(é -> cuont++)": `Did you mean count?\nbump(); names.forEach(é -> cuont++)\n${" ".repeat(27)}^`,
      "names.forEach(n -> n.lenght())": "java.lang.String has no method lenght. Did you mean length?",
      "names.forEach(n -> new Vualt())": "Did you mean Vault?",
      "names.forEach(n -> bmup())": "There is no method bmup here. Did you mean bump?",
      "names.forEach(n -> label.trim())": "label needs an instance of app.Till",
      "names.forEach(n -> count = n)": "String cannot be converted to int",
      "names.forEach(n -> n +)": "illegal start of expression",
    };
    for (const [text, expected] of Object.entries(errors)) {
      const error = { code: "EVALUATION_FAILED", message: expect.stringContaining(expected) };
      expect.soft(await failure(`bump(); ${text}`), text).toMatchObject(error);
    }
    expect(await rig.evaluate("calls")).toBe("0");
  });

  test("a loop that never ends can be cancelled", async () => {
    const { job } = await stop();
    const call = failure('System.out.println("spinning"); while (true) count = 2;');
    await rig.jvm.waitFor("spinning");
    expect((await rig.ok("jdwp_cancel_evaluation")).ended).toBe(true);
    expect((await call).message).toContain("cancelled");
    expect(await rig.finish(job)).toBe("2 hello [ann, bo] 4 old 0");
  });

  test("conditions, logpoints and watchers take lambdas, with their bindings", async () => {
    const expression = "Optional.of($exception).map(e -> e.getCause().getMessage()).get()";
    await rig.ok("jdwp_set_exception_logpoint", { className: "java.lang.IllegalStateException", expression });
    expect(await rig.run("app.Till.recover").result()).toBe("recovered");
    expect((await rig.events("EXCEPTION_LOG")).at(0)?.summary).toContain('"inner"');

    const condition = "pair.stream().anyMatch(n -> n == 3)";
    const { stop: third, breakpointId } = await rig.stopAt("round", "app.Till.loop", { condition });
    expect(values(third.locals)).toMatchObject({ round: "3" });
    const watcher = { breakpointId, label: "all", expression: "pair.stream().mapToInt(n -> n + round).sum()" };
    await rig.ok("jdwp_attach_watcher", watcher);
    const { results } = await rig.ok("jdwp_evaluate_watchers", {
      threadId: third.summary.threadId,
      scope: "current_frame",
    });
    expect(results).toMatchObject([{ value: "19" }]);
  });

  test("a frame of the JDK has its private members and its type variables", async () => {
    await rig.ok("jdwp_set_field_breakpoint", {
      className: "java.util.StringJoiner",
      fieldName: "size",
      mode: "modification",
      condition: 'Optional.of(delimiter).filter(d -> d.equals("+") && $newValue == 1).isPresent()',
    });
    rig.run("app.Till.joined");
    expect((await rig.next()).notes).toEqual([]);
    expect(await rig.evaluate("Optional.of(this).map(j -> j.elts.length + new ArrayList<>().size()).get()")).toBe("8");
  });

  test("a text is compiled once, and old ones are unloaded", async () => {
    // While all threads are suspended, JDK 17 keeps every object that the debugger has seen.
    await rig.stopAt("till", "app.Till.run", { suspendPolicy: "thread" });
    const own = (n: number) => `new Object() { int n = ${n}; }.getClass()`;
    await rig.ok("jdwp_mark_instance", { label: "seen", objectId: await rig.objectId("new WeakHashMap()") });
    const run = (n: number) => rig.evaluate(`{ $seen.put(${own(n)}, null); return; }`);
    for (const n of [0, 0, 0]) await run(n);
    expect(await rig.evaluate("$seen.size()")).toBe("1");
    for (let n = 1; n < 40; n++) await run(n);
    await rig.evaluate("System.gc()");
    await expect.poll(() => rig.evaluate("$seen.size()"), SOON).toBe("32");
  });
});

test("with the agent no stop is needed, and a text follows the classes and imports that a swap added", async () => {
  const rig = await ownRig(TILL).open();
  expect(await rig.fails(EVALUATE, { expression: "1 + 1" })).toMatchObject({
    code: "NO_STOP",
    hint: expect.stringContaining("attach_local_jvm"),
  });
  await rig.ok("attach_local_jvm", { pid: rig.jvm.pid });
  expect(await rig.evaluate("Till.bump() + new Vault().code")).toBe("1235");
  const text = "Optional.of(1).map(n -> Date.class.getName()).get()";
  const { job } = await rig.stopAt("till", "app.Till.run");
  expect(await rig.evaluate(text)).toBe('"java.util.Date"');
  await rig.finish(job);
  rig.workspace.write(
    fileOf("app.Fee"),
    "package app; class Fee { private static int flat = 3; static void use() {} }",
  );
  rig.workspace.edit(fileOf("app.Till"), "import java.util.*;", "import java.util.*; import java.sql.Date;");
  rig.workspace.edit(fileOf("app.Till"), "calls = 0;", "calls = 0; Fee.use();");
  await rig.ok("compile_and_reload_modified_files");
  rig.run("app.Till.run");
  await rig.next();
  expect(await rig.evaluate(text)).toBe('"java.sql.Date"');
  expect(await rig.evaluate("Optional.of(1).map(n -> n + Fee.flat).get()")).toBe("4");
});

test("a class of a named module that exports nothing can be used", async () => {
  const open = "public class Open { public static int one() { return 1; } }";
  const rig = await ownRig({ ...TILL, "app.Open": open, "module-info": "module till {}" }).prepare();
  const { classes } = rig.workspace;
  await rig.start({ main: "--module=till/rig.Driver", jvmOptions: ["--module-path", classes] });
  await rig.attach();
  await rig.stopAt("till", "app.Till.run");
  expect(await rig.evaluate("names.stream().mapToInt(n -> Open.one() + till.label.length()).sum()")).toBe("8");
  expect(await rig.evaluate("Open.class.getModule().getName()")).toBe('"till"');
});
