import { describe, expect, test } from "vitest";

import { JDK17, JDKS } from "../harness/index.ts";
import { fileOf, Rig } from "./rig.ts";

const TEXT = `public class Text { static String get() { return "first"; } }`;

/** Much of what javac writes differently from one JDK to the next, or the JVM gives back differently. */
const VARIED = `import java.lang.annotation.*; import java.util.*; import java.util.function.*;
public class Varied<T extends Comparable<T>> implements Supplier<String> {
  @Retention(RetentionPolicy.RUNTIME) @Target({ElementType.TYPE_USE, ElementType.PARAMETER})
  @interface Tag { String[] value() default {"a"}; long size() default 1L << 40; }
  sealed interface Shape permits Dot, Box {}
  record Dot(@Tag int x) implements Shape {}
  record Box(List<@Tag("b") String> names) implements Shape { Box { Objects.requireNonNull(names); } }
  enum Colour { RED { @Override int rank() { return 1; } }, BLUE; int rank() { return 0; } }
  class Inner { Inner(@Tag int unused) {} }
  static final long BIG = 1L << 50;
  final int constant = 3;
  static final Object[] LOADED = { new Dot(1), new Box(List.of()), Colour.RED, new Varied<String>().new Inner(1), Tag.class, name(Colour.RED) };
  public String get() { Object any = this; return "as " + any + BIG + 1.5f + '\\0' + "\\uD83D\\uDE00"; }
  static String name(Colour colour) { return switch (colour) { case RED -> "r"; case BLUE -> "b"; }; }
  static Supplier<Function<String, Runnable>> nested(int n) { return () -> text -> () -> System.out.print(text + n); }
  static int version() { assert BIG > 0; return 1; }
}`;

const SHAPE = `import java.util.function.*;
public class Shape {
  enum Kind { A, B, C }
  static int count;
  static long total;
  static final IntSupplier FIRST = () -> 1;
  static final IntSupplier SECOND = () -> 2;
  static { kind(Other.Size.S); }
  static int size() { return 1; }
  static int kind(Other.Size size) { switch (size) { case S: return 1; case L: return 3; default: return 0; } }
  // More.
}`;

describe.each(JDKS)("reloading on JDK $name", (jdk) => {
  test.each([
    { built: "by itself", javac: ["-g"], builtWith: jdk },
    { built: "with -parameters and no debug information", javac: ["-g:none", "-parameters"], builtWith: jdk },
    { built: "by JDK 17", javac: ["-g"], builtWith: JDK17 },
  ])("finds no change in untouched sources, and only the edit after one, when built $built", async (build) => {
    const rig = await Rig.forTest(jdk, { classes: { Varied: VARIED }, ...build });
    // The compiler that built it must be one that Hotproof can find.
    await rig.mcp.close();
    await expect.poll(() => rig.workspace.backends()).toEqual([]);
    rig.mcp = await rig.workspace.mcp({ JAVA_HOME: JDK17.home });
    await rig.attach();

    expect(await rig.reload()).toMatchObject({ status: "NO_CHANGES", compiledClasses: [], changedFiles: [] });
    rig.edit("Varied", "BIG > 0; return 1;", "BIG > 0; return 2;");
    expect(await rig.prove("Varied.version")).toMatchObject({
      verdict: "PROVEN",
      result: "2",
      changedMethods: [{ methodName: "version" }],
      hotswap: { reloadedClasses: ["app.Varied"] },
    });
  });

  test("finds an edit made before attaching, also one that a build has put on the class path", async () => {
    const rig = await Rig.forTest(jdk, {
      classes: { Text: TEXT },
      beforeAttach: (workspace) => workspace.edit(fileOf("Text"), "first", "second"),
    });
    await rig.workspace.javac(jdk);
    expect(await rig.prove("Text.get")).toMatchObject({ verdict: "PROVEN", result: "second" });
  });

  test("swaps the users of a changed constant", async () => {
    const classes = {
      Limits: "public class Limits { static final int MAX = 1000; }",
      Derived: "public class Derived { static final int TWICE = Limits.MAX * 2; }",
      User: "public class User { static int get() { return Derived.TWICE; } }",
    };
    const rig = await Rig.forTest(jdk, { classes });
    rig.edit("Limits", "1000", "1001");
    expect(await rig.prove("User.get")).toMatchObject({
      verdict: "PROVEN",
      result: "2002",
      changedMethods: [{ className: "app.User" }],
    });
    expect((await rig.reload()).status).toBe("NO_CHANGES");
  });

  test("gives a class that is not loaded its new code, of any shape, and reads it back when it loads", async () => {
    const rig = await Rig.forTest(jdk, { classes: { Text: TEXT }, unloaded: ["Text"] });
    rig.edit("Text", "first", "second");
    const first = await rig.reload();
    expect(first).toMatchObject({
      status: "SUCCESS",
      classResults: [{ className: "app.Text", status: "PENDING_LOAD" }],
    });
    rig.edit("Text", `"second"; }`, `added(); } static String added() { return "third"; }`);
    const { operationId } = await rig.reload();

    expect(await rig.prove("Text.get")).toMatchObject({ verdict: "PROVEN", result: "third", caveats: [] });
    expect(await rig.operation(operationId)).toMatchObject({ classResults: [{ status: "RELOADED" }] });
    rig.edit("Text", "third", "fourth");
    expect(await rig.prove("Text.get")).toMatchObject({ verdict: "PROVEN", result: "fourth" });
  });

  test("adds a new class, and swaps it like any other afterwards", async () => {
    const rig = await Rig.forTest(jdk, { classes: { Text: TEXT } });
    rig.write("Pair", `record Pair(String left, String right) { String joined() { return left + "-" + right; } }`);
    rig.edit("Text", `"first"`, `new Pair("a", "b").joined()`);
    expect(await rig.prove("Text.get")).toMatchObject({ verdict: "PROVEN", result: "a-b" });
    rig.edit("Pair", `"-"`, `"+"`);
    expect(await rig.prove("Text.get")).toMatchObject({ verdict: "PROVEN", result: "a+b" });
  });

  test("with no agent, refuses what the JVM cannot take, names the member, and swaps no class", async () => {
    const other = "public class Other { enum Size { S, M, L } }";
    const rig = await Rig.forTest(jdk, {
      classes: { Shape: SHAPE, Other: other, Text: TEXT },
      jdwp: true,
      jvmOptions: ["-XX:-EnableDynamicAgentLoading"],
    });
    rig.edit("Text", "first", "second");
    const lambdas = ["FIRST = () -> 1;\n  static final IntSupplier SECOND = () -> 2;"];
    for (const [from, to, named] of [
      ["// More.", "int extra(String[] names, long n) { return 0; }", "method extra(String[], long) was added"],
      ["// More.", "String label;", "field String label was added"],
      ["// More.", "class Helper {}", "nested class app.Shape$Helper was added"],
      ["static int size() { return 1; }", "", "method size() was removed"],
      ["static int size()", "static long size()", "the type of method size() changed"],
      ["static int size()", "static synchronized int size()", "the modifiers of method size() changed"],
      ["int count;\n  static long total;", "long total;\n  static int count;", "field long total moved"],
      ["size() { return 1;", "size() { Runnable r = () -> {}; return 1;", "lambda lambda$size$"],
      ["class Shape", "class Shape extends Thread", "superclass changed from java.lang.Object to java.lang.Thread"],
      ["class Shape", "class Shape implements Cloneable", "java.lang.Cloneable"],
      ["case L:", "case M: return 2; case L:", "a switch on an enum has new or reordered cases"],
      [lambdas[0], "FIRST = () -> 2;\n  static final IntSupplier SECOND = () -> 1;", "took the place of another"],
    ]) {
      rig.write("Shape", SHAPE);
      rig.edit("Shape", from, to);
      const run = await rig.prove("Text.get");
      expect(run, named).toMatchObject({
        verdict: "NOT_SWAPPED",
        invokeResult: null,
        error: { code: "HOTSWAP_CLASS_STRUCTURE_CHANGED", message: expect.stringContaining(named) },
        hotswap: { status: "UNSUPPORTED", reloadedClasses: [] },
      });
    }
    expect(await rig.invoke("Text.get")).toBe("first");
    rig.write("Shape", SHAPE);
    expect(await rig.prove("Text.get")).toMatchObject({ verdict: "UNVERIFIED", result: "second" });
  });

  test("swaps a class that the agent itself hooks", async () => {
    const pool = `import java.util.concurrent.*;
    public class Pool extends ThreadPoolExecutor {
      static final Pool POOL = new Pool();
      static volatile String seen;
      Pool() { super(1, 1, 0, TimeUnit.SECONDS, new LinkedBlockingQueue<>()); }
      @Override protected void beforeExecute(Thread thread, Runnable task) { seen = "before"; }
      @Override protected void afterExecute(Runnable task, Throwable thrown) {}
      static String run() throws Exception { return POOL.submit(() -> "first").get(); }
    }`;
    // JDK 17 cannot be made to show the new code of a class that was instrumented.
    const verdict = jdk === JDK17 ? "UNVERIFIED" : "PROVEN";
    for (const agent of [false, true]) {
      const rig = await Rig.forTest(jdk, { classes: { Pool: pool }, agent });
      expect((await rig.prove("Pool.run")).verdict).toBe("NO_CHANGES");
      for (const [from, to] of [
        ["first", "second"],
        ["second", "third"],
      ]) {
        rig.edit("Pool", from, to);
        expect(await rig.prove("Pool.run")).toMatchObject({ verdict, result: to });
      }
    }
  });

  test("takes a source saved with a byte order mark and CRLF", async () => {
    const rig = await Rig.forTest(jdk, { classes: { Text: TEXT } });
    const source = `\uFEFFpackage app;\r\npublic class Text {\r\n  static String get() {\r\n    return "größe 价格";\r\n  }\r\n}\r\n`;
    rig.workspace.write(fileOf("Text"), source);
    expect(await rig.prove("Text.get")).toMatchObject({
      verdict: "PROVEN",
      result: "größe 价格",
      changedMethods: [{ line: 4 }],
    });
  });
});
