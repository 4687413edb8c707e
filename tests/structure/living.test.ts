// What a fresh start cannot show: the state of old objects, memory, counting, and code that outlives Hotproof.

import { afterAll, beforeAll, describe, expect, test } from "vitest";

import { JDK17, JDK25 } from "../harness/index.ts";
import { callOf, fileOf, Rig } from "../proof/rig.ts";

const CLASSES = {
  Till: `public class Till {
    static final Till LIVE = new Till();
    private int sold;
    static int sell() { return ++LIVE.sold; }
    static int spare() { return 0; }
    // More.
  }`,
  Memory: `import java.lang.ref.*;
  public class Memory {
    static String check() throws Exception { return "unchanged"; }
    // More.
  }`,
  Rates: `public class Rates {
    static int rate() { return 1; }
    // More.
  }`,
  Late: `public class Late {
    static String first = "first".trim();
    static String get() { return first; }
  }`,
  Holder: "public class Holder { static final Class<?> LATE = Late.class; }",
  Ticker: `public class Ticker {
    static volatile boolean goes;
    static { new Thread(() -> { while (true) { if (goes) tick(); java.util.concurrent.locks.LockSupport.parkNanos(20_000_000); } }, "ticker").start(); }
    static void go() { goes = true; }
    static void tick() {}
    // More.
  }`,
};

describe("structural edits of a program that has been running", () => {
  let rig: Rig;
  beforeAll(async () => {
    rig = await Rig.start(JDK17, { classes: CLASSES, unloaded: ["Late"] });
  });
  afterAll(() => rig.workspace.dispose());
  const add = (name: string, members: string) => rig.edit(name, "// More.", `${members}\n// More.`);

  test("an old object keeps its state, and the value of an added field lasts through later swaps", async () => {
    expect(await rig.invoke("Till.sell")).toBe("1");
    add("Till", "private long takings;");
    rig.edit("Till", "return ++LIVE.sold;", "LIVE.takings += 10; return ++LIVE.sold + (int) LIVE.takings;");
    expect(await rig.prove("Till.sell")).toMatchObject({ verdict: "PROVEN", result: "12" });
    add("Till", "private int other;");
    rig.edit("Till", "+= 10", "+= 100 + LIVE.other");
    expect(await rig.prove("Till.sell")).toMatchObject({ verdict: "PROVEN", result: "113" });
  });

  test("an added method can be called by name, and its branches are counted", async () => {
    add(
      "Till",
      "int share(int parts, boolean rounded) {\nif (rounded) {\nreturn 100;\n}\nreturn (int) takings / parts;\n}",
    );
    const argsJson = { rounded: { type: "simple", content: false }, parts: { type: "simple", content: 2 } };
    const { data } = await rig.mcp.call("run_and_invoke", { className: "app.Till", methodName: "share", argsJson });
    const missed = rig.workspace.read(fileOf("Till")).split("\n").indexOf("return 100;") + 1;
    expect(data).toMatchObject({
      verdict: "PARTLY_PROVEN",
      invokeResult: { result: "55", receiver: { kind: "LIVE_INSTANCE" } },
      changedMethods: [{ className: "app.Till", methodName: "share", ran: 1, linesNotReached: [missed] }],
    });
    expect((await rig.prove("Till.spare")).verdict).toBe("NOT_REACHED");
    await rig.invoke("Till.share", 1, true);
    expect((await rig.operation(data.hotswap.operationId)).verdict).toBe("PROVEN");
  });

  test("a trace names added methods as they are written", async () => {
    add("Till", "int half() { return share(2, false); }\nprivate static int viaLive() { return LIVE.half(); }");
    const { data } = await rig.mcp.call("run_and_invoke", {
      ...callOf("Till.viaLive"),
      traceMethodDTO: { traceMethod: true, traceMaxDepth: 5 },
    });
    expect(data.verdict).toBe("PROVEN");
    const named = JSON.stringify(data.invokeResult).match(/app\.Till[\w$]*\.(viaLive|half|share)/g);
    expect([...new Set(named)]).toEqual(["app.Till.viaLive", "app.Till.half", "app.Till.share"]);
  });

  test("a removed method cannot be called", async () => {
    rig.edit("Till", "static int spare() { return 0; }", "");
    expect((await rig.reload()).status).toBe("SUCCESS");
    const { error } = await rig.mcp.call("invoke_java_method", { className: "app.Till", methodName: "spare" });
    expect(error?.message).toContain("has no method spare");
  });

  test("an added field keeps neither its object nor, after that, its value alive", async () => {
    add("Memory", "Object load;");
    rig.edit(
      "Memory",
      `return "unchanged";`,
      `Memory kept = new Memory(), dropped = new Memory();
      kept.load = "kept";
      dropped.load = new int[9];
      Reference<Object> object = new WeakReference<>(dropped), value = new WeakReference<>(dropped.load);
      dropped = null;
      for (int i = 0; i < 500 && kept.load != null && value.get() != null; i++) { System.gc(); Thread.sleep(10); }
      return kept.load + " " + object.get() + " " + value.get();`,
    );
    expect((await rig.prove("Memory.check")).result).toBe("kept null null");
  });

  test("threads that set an added field of many objects at once lose nothing", async () => {
    add(
      "Memory",
      `int number;
      static long crowd() {
        return java.util.stream.IntStream.range(0, 20_000).parallel().mapToObj(n -> { Memory it = new Memory(); it.number = n; return it; })
          .collect(java.util.stream.Collectors.toList()).parallelStream().mapToLong(it -> it.number).sum();
      }`,
    );
    expect((await rig.prove("Memory.crowd")).result).toBe("199990000");
  });

  test("an initialiser that throws is a caveat, and the next edit mends it", async () => {
    add("Rates", `static final int RATE = Integer.parseInt("x");`);
    rig.edit("Rates", "return 1;", "return RATE;");
    const broken = await rig.prove("Rates.rate");
    expect(broken.caveats).toEqual([
      { kind: "STATIC_INITIALIZER", message: expect.stringContaining("NumberFormatException") },
    ]);
    rig.edit("Rates", `"x"`, `"5"`);
    const mended = await rig.prove("Rates.rate");
    expect(mended).toMatchObject({ result: "5", caveats: [] });
    expect(mended.outstanding.flatMap(({ caveats }) => caveats)).toEqual([]);
  });

  test("a class that is loaded and not initialised runs its whole new initialiser, in order", async () => {
    rig.write(
      "Late",
      `public class Late {
        static String before = "a".trim();
        static String first = before + "b";
        static String after = first + "c";
        static String get() { return after; }
      }`,
    );
    expect(await rig.prove("Late.get")).toMatchObject({ result: "abc", caveats: [] });
  });

  test("the code goes on working when Hotproof has gone, also where it first runs then", async () => {
    add(
      "Ticker",
      `private static final java.nio.file.Path FLAG = java.nio.file.Paths.get("flag");
      private int count; static final Ticker ONE = new Ticker();
      String next() { return "tick " + ++count; }`,
    );
    rig.edit("Ticker", "tick() {}", "tick() { if (FLAG.toFile().exists()) System.out.println(ONE.next()); }");
    expect((await rig.prove("Ticker.go")).hotswap.status).toBe("SUCCESS");
    await rig.mcp.close();
    await expect.poll(() => rig.workspace.backends()).toEqual([]);
    rig.workspace.write("flag", "");
    await rig.jvm.waitFor("tick 3");
  });
});

test("a class of a named module takes a private method, a field and an override", async () => {
  const rig = await Rig.forTest(JDK25, {
    classes: {
      Base: `class Base { String name() { return "base"; } }`,
      Part: `class Part extends Base { private int n = 2; static String get() { return new Part().name(); } }`,
    },
    files: { "src/module-info.java": "module app {}" },
    jvmOptions: ["--module-path", "../classes", "--add-modules", "app"],
  });
  const members = `int added; private int sum() { return ++added + n; }
    String name() { return super.name() + sum() + getClass().getModule().getName(); }`;
  rig.edit("Part", "static String get", `${members} static String get`);
  expect(await rig.prove("Part.get")).toMatchObject({ verdict: "PROVEN", result: "base3app" });
});
