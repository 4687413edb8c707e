// Call trees, and how tracing lives with swaps, read-back, breakpoints and probes.

import { describe, expect, test } from "vitest";

import { fileOf, ownRig, type Rig, sharedRig } from "../debugger/rig.ts";
import { ALL_JDKS, JDK25 } from "../harness/index.ts";
import { outline } from "./replies.ts";

const SOURCES = {
  "app.Till": `import java.util.concurrent.*;
public class Till {
  static final ExecutorService POOL = Executors.newSingleThreadExecutor();
  public static int ring(int count) throws Exception {
    Tax tax = new app.tax.Flat();
    int total = 0;
    for (int i = 0; i < count; i++) total += getPrice();
    try { refuse(); } catch (IllegalStateException expected) { total++; }
    int net = total;
    return POOL.submit(() -> tax.on(net)).get(); // @end
  }
  static int getPrice() { return 10; }
  static void refuse() { throw new IllegalStateException(); }
  static long fib(int n) { return n < 2 ? n : fib(n - 1) + fib(n - 2); }
}`,
  "app.Tax": "public interface Tax { int on(int net); }",
  "app.tax.Flat": `public class Flat implements app.Tax {
  public int on(int net) {
    return net + round(net / 10.0); // @tax
  }
  private static int round(double value) { return (int) Math.round(value); }
}`,
  "app.Late": `public class Late {
  static int outer() { return Later.inner(); }
}`,
  "app.Later": `class Later {
  static int inner() {
    return 1; // @later
  }
}`,
};

const TREE = [
  "Till.ring",
  "  Till.getPrice x3",
  "  Till.refuse threw java.lang.IllegalStateException",
  "  Flat.on elsewhere",
  "    Flat.round",
];

const LOG_REDEFINITIONS = ["-Xlog:redefine+class+load=info"];
const redefinitions = (rig: Rig, name: string) => rig.jvm.output().split(`redefined name=${name},`).length - 1;

function traced(method: string, args: unknown[], options: object = {}) {
  const [name, methodName] = method.split(".");
  const traceMethodDTO = { traceMethod: true, traceMaxDepth: 5, ...options };
  return { className: `app.${name}`, methodName, argsJson: args, traceMethodDTO };
}

async function tree(rig: Rig, options: object = {}): Promise<string[]> {
  const call = await rig.ok("invoke_java_method", traced("Till.ring", [3], options));
  expect(call.notes).toEqual([]);
  return outline(call.trace!.root);
}

async function provesWhileTraced(rig: Rig): Promise<void> {
  expect(await tree(rig)).toEqual(TREE);
  expect(await rig.ok("compile_and_reload_modified_files")).toMatchObject({ status: "NO_CHANGES" });
  for (const [from, to, result] of [
    ["return 10;", "return 20;", "67"],
    ["return 20;", "return 30;", "100"],
  ] as const) {
    rig.workspace.edit(fileOf("app.Till"), from, to);
    const { data } = await rig.ok("run_and_invoke", traced("Till.ring", [3]));
    expect(data).toMatchObject({ verdict: "PROVEN", hotswap: { readBack: "FULL" }, changedMethods: [{ ran: 3 }] });
    expect([data.invokeResult!.result, outline(data.invokeResult!.trace!.root)]).toEqual([result, TREE]);
  }
}

describe("on JDK 17", () => {
  const rig = sharedRig(SOURCES, { agent: true, jvmOptions: LOG_REDEFINITIONS });

  test("classes that load during the call are traced, and a traced edit is PROVEN", () => provesWhileTraced(rig));

  test("tracing goes into the classes that the call can reach, and comes out again", async () => {
    const counts = () => ["app.Till", "app.tax.Flat", "rig.Driver"].map((name) => redefinitions(rig, name));
    const [till = 0, flat = 0] = counts();
    await tree(rig);
    await expect.poll(counts).toEqual([till + 2, flat + 2, 0]);
  });

  test("times nest", async () => {
    const { trace, durationMillis } = await rig.ok("invoke_java_method", traced("Till.ring", [3]));
    const tax = trace!.root.children[2]!;
    const round = tax.children[0]!;
    expect(round.startMillis).toBeGreaterThanOrEqual(tax.startMillis);
    expect(round.durationMillis).toBeLessThanOrEqual(tax.durationMillis);
    expect(tax.startMillis + tax.durationMillis).toBeLessThanOrEqual(trace!.root.durationMillis);
    expect(durationMillis).toBeGreaterThan(tax.durationMillis);
  });

  test.each([
    [{ traceMaxDepth: null }, TREE.slice(0, 4)],
    [{ traceSkipStartGetSetCheckBox: "true" }, TREE.filter((line) => !line.includes("getPrice"))],
    [{ traceIgnorePackageRegexp: "app\\.tax\\..*" }, TREE.slice(0, 3)],
    [{ traceBusinessPackageRegexp: "app\\.T.*" }, TREE.slice(0, 3)],
  ])("the options %j shape the tree", async (options, expected) => {
    expect(await tree(rig, options)).toEqual(expected);
  });

  test.each([
    [{ traceMaxDepth: 41 }, "from 1 to 40"],
    [{ traceIgnorePackageRegexp: "(" }, "no regular expression"],
    [{ depth: 2 }, "no depth"],
  ])("the options %j are refused", async (options, message) => {
    expect((await rig.fails("invoke_java_method", traced("Till.ring", [3], options))).message).toContain(message);
  });

  test("a tree that is too large says how much it dropped", async () => {
    const call = await rig.ok("invoke_java_method", traced("Till.fib", [22], { traceMaxDepth: 40 }));
    const count = (node: NonNullable<typeof call.trace>["root"]): number =>
      node.children.reduce((sum, child) => sum + count(child), node.calls);
    expect([call.result, count(call.trace!.root) + call.trace!.dropped]).toEqual(["17711", 57_313]);
    expect(call.trace!.dropped).toBeGreaterThan(0);
  });

  test("an edit to a class that loads under the trace is read back", async () => {
    rig.workspace.edit(fileOf("app.Later"), "return 1;", "return 2;");
    const { data } = await rig.ok("run_and_invoke", traced("Late.outer", []));
    expect(data).toMatchObject({ verdict: "PROVEN", hotswap: { classResults: [{ status: "RELOADED" }] } });
    expect(outline(data.invokeResult!.trace!.root)).toEqual(["Late.outer", "  Later.inner"]);
  });

  test("breakpoints and probes hit during a trace and after it, and a swap made meanwhile stays", async () => {
    const probe = (expression: string) =>
      rig.ok("jdwp_set_fast_logpoint", { ...rig.at("tax"), expression, userApproved: true });
    await probe("net");
    expect(await tree(rig)).toEqual(TREE);
    await rig.ok("jdwp_set_breakpoint", { ...rig.at("end"), lambda: 0, suspendPolicy: "thread" });
    const held = await rig.ok("invoke_java_method", traced("Till.ring", [1]));
    expect([held.state, await rig.evaluate("net")]).toEqual(["STOPPED", "31"]);
    expect((await rig.fails("invoke_java_method", traced("Late.outer", []))).message).toContain(held.invocationId);
    expect(await rig.ok("compile_and_reload_modified_files")).toMatchObject({ status: "NO_CHANGES" });

    expect((await probe("-net")).breakpoint?.state).toBe("BOUND");
    rig.workspace.edit(fileOf("app.tax.Flat"), "10.0", "1.0");
    expect(await rig.ok("compile_and_reload_modified_files")).toMatchObject({ status: "SUCCESS", readBack: "FULL" });
    await rig.ok("jdwp_resume");
    expect(await rig.ok("get_invocation", { invocationId: held.invocationId })).toMatchObject({ result: "62" });

    const after = await rig.ok("invoke_java_method", { className: "app.Till", methodName: "ring", argsJson: [2] });
    expect(after.state).toBe("STOPPED");
    await rig.ok("jdwp_resume");
    const ended = await rig.ok("get_invocation", { invocationId: after.invocationId });
    expect(ended).toMatchObject({ result: "122", verdict: "PROVEN", trace: null });
    expect(await rig.events("FAST_LOGPOINT")).toHaveLength(5);
  });
});

test("tracing comes out when the backend dies under the call", async () => {
  const rig = await ownRig(SOURCES, { agent: true, jvmOptions: LOG_REDEFINITIONS }).open();
  await rig.breakAt("later");
  expect((await rig.ok("invoke_java_method", traced("Late.outer", []))).state).toBe("STOPPED");
  expect(redefinitions(rig, "app.Later")).toBe(0);
  process.kill(rig.workspace.backends()[0]!.pid, "SIGKILL");
  await expect.poll(() => redefinitions(rig, "app.Later")).toBe(1);
  expect(await rig.run("app.Late.outer").result()).toBe("1");
});

test.each([ALL_JDKS[0]!, JDK25])("a traced edit is PROVEN on JDK $name", async (jdk) => {
  await provesWhileTraced(await ownRig(SOURCES, { jdk, agent: true }).open());
});
