// Where a line breakpoint binds.

import { describe, expect, test } from "vitest";

import { sharedRig, values } from "./rig.ts";

const rig = sharedRig({
  "app.Plain": `class Plain {
    static int run() {
      int first = 1; // @before
      // nothing here // @comment
      int second = first + 1; // @after
      return size(second) + size("abc");
    }
    static int size(int number) {
      return number; // @number
    }
    static int size(String text) {
      return text.length(); // @text
    }
    static int closed;
    static void close(boolean fail) {
      try {
        if (fail) throw new IllegalStateException();
      } finally {
        closed++; // @finally
      }
    }
    static int both() {
      close(false);
      try { close(true); } catch (IllegalStateException e) { return closed; }
      return -1;
    }
  }
  class Sidekick {
    static int run() {
      return 5; // @sidekick
    }
  }`,
  "app.Lambdas": `import java.util.function.*;
  import java.util.stream.*;
  class Lambdas {
    static int apply(IntUnaryOperator one, IntUnaryOperator two) { return two.applyAsInt(one.applyAsInt(1)); }
    static int pair() {
      return apply(a -> a + 1, b -> b * 10); // @pair
    }
    static int chain() {
      return IntStream.of(3).filter(x -> x > 0).map(y -> y * 2).map(z -> z + 1).sum(); // @chain
    }
  }`,
  "app.Never": `class Never {
    static int run() {
      // never loaded // @unloadedComment
      return 1; // @unloaded
    }
  }`,
  "app.Noisy": `class Noisy {
    static {
      System.out.println("Noisy is initialised"); // @initialiser
    }
    static int run() { return 1; }
  }`,
  "app.Forced": `class Forced {
    static { System.out.println("Forced is initialised"); }
    static int run() {
      return 1; // @forced
    }
  }`,
  "app.Late": `class Late {
    static int answer() {
      return 42; // @late
    }
  }`,
  ...nest("ByClass"),
  ...nest("ByFile"),
  "app.Loaders": `import java.net.*;
  public class Loaders {
    public static int work() {
      return 7; // @loaded
    }
    static int run() throws Exception {
      URL[] path = { Loaders.class.getProtectionDomain().getCodeSource().getLocation() };
      return work() + (int) new URLClassLoader(path, null).loadClass("app.Loaders").getMethod("work").invoke(null);
    }
  }`,
});

function nest(name: string) {
  return {
    [`app.${name}`]: `import java.util.function.IntSupplier;
    class ${name} {
      class Inner { int get() {
        return 1; // @inner${name}
      } }
      static class Nested { int get() {
        return 2; // @nested${name}
      } }
      static int run() {
        class Local { int get() {
          return 3; // @local${name}
        } }
        IntSupplier anonymous = new IntSupplier() { public int getAsInt() {
          return 4; // @anonymous${name}
        } };
        return new ${name}().new Inner().get() + new Nested().get() + new Local().get() + anonymous.getAsInt();
      }
    }`,
  };
}

describe("a line", () => {
  test("is echoed with its locations, and stops all threads", async () => {
    await rig.run("app.Plain.run").result();
    const set = await rig.breakAt("after");
    expect(set).toMatchObject({
      kind: "breakpoint",
      state: "BOUND",
      suspendPolicy: "all",
      sourceLine: expect.stringContaining("int second = first + 1;"),
      locations: [{ at: { className: "app.Plain", methodName: "run", line: rig.line("after") }, copies: 1 }],
      warnings: [],
      text: expect.stringContaining("int second = first + 1;"),
    });
    const job = rig.run("app.Plain.run");
    expect((await rig.next()).summary).toMatchObject({ breakpointId: set.breakpointId, allThreads: true });
    await rig.thread("main", { suspended: true });
    expect(await rig.finish(job)).toBe("5");
  });

  test.each(["Plain.java", "src/app/Plain.java"])(
    "can be named by the file %s, for any of its classes",
    async (file) => {
      await rig.ok("jdwp_set_breakpoint", { file, lineNumber: rig.line("sidekick") });
      rig.run("app.Sidekick.run");
      expect((await rig.next()).summary.at).toMatchObject({ className: "app.Sidekick", line: rig.line("sidekick") });
    },
  );

  test("in a finally block binds every copy", async () => {
    const { breakpointId, job } = await rig.stopAt("finally", "app.Plain.both");
    expect(await rig.evaluate("fail")).toBe("false");
    expect(values((await rig.next()).locals).fail).toBe("true");
    expect((await rig.breakpoint(breakpointId))?.locations).toMatchObject([{ copies: 2 }]);
    expect(await rig.finish(job)).toBe("2");
  });

  test("binds in every class loader, also one that comes later", async () => {
    const loader = "Thread.currentThread().getStackTrace().length";
    const { breakpointId, job } = await rig.stopAt("loaded", "app.Loaders.run");
    const direct = Number(await rig.evaluate(loader));
    await rig.next();
    expect(Number(await rig.evaluate(loader))).toBeGreaterThan(direct);
    expect(await rig.breakpoint(breakpointId)).toMatchObject({ hits: 2, locations: [{ copies: 2 }] });
    expect(await rig.finish(job)).toBe("14");
  });

  test("without code is refused, naming the nearest lines with code", async () => {
    await rig.run("app.Plain.run").result();
    const { code, text } = await rig.fails("jdwp_set_breakpoint", rig.at("comment"));
    expect(code).toBe("INVALID_ARGUMENT");
    expect(text).toMatch(new RegExp(`\\b${rig.line("before")}\\b.*\\b${rig.line("after")}\\b`));
    expect((await rig.ok("jdwp_overview")).breakpoints).toEqual([]);
  });

  test("that is a comment is refused before its class loads", async () => {
    const { text } = await rig.fails("jdwp_set_breakpoint", rig.at("unloadedComment"));
    expect(text).toMatch(new RegExp(`\\b${rig.line("unloaded")}\\b`));
  });

  test("of a misspelt class gets similar names", async () => {
    const { text } = await rig.mcp.call("jdwp_set_breakpoint", { className: "app.Plian", lineNumber: 4 });
    expect(text).toContain("app.Plain");
  });

  test.each([
    { lineNumber: 4 },
    { className: "app.Plain" },
    { className: "app.Plain", lineNumber: 0 },
    { className: "app.Plain", lineNumber: 4, suspendPolicy: "some" },
    { className: "app.Plain", lineNumber: 4, suspendPolicy: "none", condition: "true" },
    { className: "app.Plain", lineNumber: 4, triggerBreakpointId: 9999 },
  ])("is not set by %j", async (args) => {
    expect((await rig.fails("jdwp_set_breakpoint", args)).code).toBe("INVALID_ARGUMENT");
    expect((await rig.ok("jdwp_overview")).breakpoints).toEqual([]);
  });
});

describe("a method", () => {
  test("stops at the first line of each overload", async () => {
    await rig.ok("jdwp_set_breakpoint", { className: "app.Plain", methodName: "size" });
    const job = rig.run("app.Plain.run");
    expect((await rig.next()).summary.at?.line).toBe(rig.line("number"));
    expect((await rig.next()).summary.at?.line).toBe(rig.line("text"));
    expect(await rig.finish(job)).toBe("5");
  });

  test("that a loaded class lacks is refused, naming those it has", async () => {
    await rig.run("app.Plain.run").result();
    const { text } = await rig.fails("jdwp_set_breakpoint", { className: "app.Plain", methodName: "sise" });
    expect(text).toContain("size");
  });

  test("that a class turns out to lack makes the breakpoint fail", async () => {
    const absent = { className: "java.util.zip.Adler32", methodName: "absent" };
    const { breakpointId, state } = await rig.ok("jdwp_set_breakpoint", absent);
    expect(state).toBe("PENDING");
    await rig.stopAt("after", "app.Plain.run");
    await rig.evaluate('Class.forName("java.util.zip.Adler32")');
    expect(await rig.breakpoint(breakpointId)).toMatchObject({ state: "FAILED" });
    expect((await rig.ok("jdwp_overview")).text).toMatch(/\[FAILED: .*absent/);
  });
});

describe("lambdas on one line", () => {
  const localsAtNextStop = async () => values((await rig.next()).locals);

  test("all hit, as arguments of one call", async () => {
    const { job } = await rig.stopAt("pair", "app.Lambdas.pair");
    expect([await localsAtNextStop(), await localsAtNextStop()]).toEqual([{ a: "1" }, { b: "2" }]);
    expect(await rig.finish(job)).toBe("20");
  });

  test("all hit, in a stream chain", async () => {
    const { job, breakpointId } = await rig.stopAt("chain", "app.Lambdas.chain");
    for (const locals of [{ x: "3" }, { y: "3" }, { z: "6" }]) expect(await localsAtNextStop()).toEqual(locals);
    const { locations = [] } = (await rig.breakpoint(breakpointId)) ?? {};
    expect(new Set(locations.map(({ lambda }) => lambda))).toEqual(new Set([null, 1, 2, 3]));
    expect(await rig.finish(job)).toBe("7");
  });

  test.each([
    [0, {}],
    [1, { x: "3" }],
    [3, { z: "6" }],
  ])("number %i can be chosen alone", async (lambda, locals) => {
    const { stop, job } = await rig.stopAt("chain", "app.Lambdas.chain", { lambda });
    expect(values(stop.locals)).toEqual(locals);
    expect(await rig.finish(job)).toBe("7");
  });

  test("a number beyond the last is refused", async () => {
    await rig.run("app.Lambdas.pair").result();
    expect((await rig.fails("jdwp_set_breakpoint", { ...rig.at("pair"), lambda: 3 })).code).toBe("INVALID_ARGUMENT");
  });
});

describe("a class that is not loaded", () => {
  test.each([
    ["ByClass", { className: "app.ByClass" }],
    ["ByFile", { file: "ByFile.java" }],
  ])("hits in its inner, nested, local and anonymous classes: %s", async (name, where) => {
    const lines = ["inner", "nested", "local", "anonymous"].map((kind) => rig.line(kind + name));
    for (const lineNumber of lines) {
      expect((await rig.ok("jdwp_set_breakpoint", { ...where, lineNumber })).state).toBe("PENDING");
    }
    const job = rig.run(`app.${name}.run`);
    for (const [index, suffix] of ["$Inner", "$Nested", "$1Local", "$1"].entries()) {
      expect((await rig.next()).summary.at).toMatchObject({ className: `app.${name}${suffix}`, line: lines[index] });
    }
    expect(await rig.finish(job)).toBe("10");
  });

  test("is waited for, and binds before its initialiser runs", async () => {
    expect((await rig.breakAt("initialiser")).state).toBe("PENDING");
    const job = rig.run("app.Noisy.run");
    expect((await rig.next()).summary.at).toMatchObject({ methodName: "<clinit>", line: rig.line("initialiser") });
    expect(rig.jvm.output()).not.toContain("Noisy is initialised");
    expect(await rig.events("CLASS_PREPARE")).toMatchObject([{ summary: expect.stringContaining("app.Noisy") }]);
    await rig.finish(job);
    expect(rig.jvm.output()).toContain("Noisy is initialised");
  });

  test("is loaded by forceLoad, from a stop", async () => {
    await rig.stopAt("after", "app.Plain.run");
    expect((await rig.breakAt("forced", { forceLoad: true })).state).toBe("BOUND");
    await rig.jvm.waitFor("Forced is initialised");
  });

  test("binds when an evaluation loads it, and the stop stays held", async () => {
    const late = await rig.breakAt("late");
    const { job, threadId } = await rig.stopAt("after", "app.Plain.run");
    expect(await rig.evaluate("Late.answer()")).toBe("42");
    expect((await rig.breakpoint(late.breakpointId))?.state).toBe("BOUND");
    expect((await rig.ok("jdwp_get_current_thread")).stop).toMatchObject({ threadId, at: { line: rig.line("after") } });
    await rig.thread("main", { suspended: true });
    expect([await rig.evaluate("first"), job.ended()]).toEqual(["1", false]);
    expect(await rig.finish(job)).toBe("5");
  });
});
