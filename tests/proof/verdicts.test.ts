import { describe, expect, test } from "vitest";

import { eventually, JDKS } from "../harness/index.ts";
import { callOf, Rig } from "./rig.ts";

const PRICES = `
public class Prices {
  static int price(int quantity) {
    if (quantity >= 10) {
      return quantity * 9;
    }
    return quantity * 10;
  }
  static int tax(int price) {
    return 100 / price;
  }
}`;

const WORK = `import java.util.concurrent.*;
public class Work {
  static final ExecutorService POOL = Executors.newSingleThreadExecutor();
  static volatile int seen;
  static {
    POOL.execute(() -> {});
    Executors.newScheduledThreadPool(1).scheduleAtFixedRate(() -> seen = step(), 0, 1, TimeUnit.MILLISECONDS);
  }
  static int step() { return 1; }
  static int awaitOtherThread(int wanted) throws Exception {
    for (seen = 0; seen != wanted; ) Thread.sleep(1);
    return seen;
  }
  static int inPool() throws Exception { return POOL.submit(Work::step).get(); }
  static final CountDownLatch GATE = new CountDownLatch(1);
  static int slow() throws Exception { GATE.await(); return step(); }
  static void open() { GATE.countDown(); }
}`;

describe.each(JDKS)("verdicts on JDK $name", (jdk) => {
  test("each follows from the edit and the call, and the operation sums the calls", async () => {
    const rig = await Rig.forTest(jdk, { classes: { Prices: PRICES } });
    expect(await rig.prove("Prices.price", 10)).toMatchObject({ verdict: "NO_CHANGES", result: "90", success: true });

    rig.edit("Prices", "* 9", "* 8");
    rig.edit("Prices", "* 10", "* 11");
    const few = await rig.prove("Prices.price", 1);
    expect(few).toMatchObject({ verdict: "PARTLY_PROVEN", result: "11", caveats: [] });
    expect(few.hotswap).toMatchObject({ status: "SUCCESS", readBack: "FULL", reloadedClasses: ["app.Prices"] });
    expect(few.changedMethods).toEqual([
      {
        className: "app.Prices",
        methodName: "price",
        descriptor: "(I)I",
        file: "src/app/Prices.java",
        line: 5,
        ran: 1,
        changedLines: [5, 7],
        linesNotReached: [5],
      },
    ]);

    const other = await rig.prove("Prices.tax", 5);
    expect(other).toMatchObject({ verdict: "NOT_REACHED", changedMethods: [{ ran: 0, linesNotReached: [5, 7] }] });
    const many = await rig.prove("Prices.price", 10);
    expect(many).toMatchObject({ verdict: "PARTLY_PROVEN", result: "80", changedMethods: [{ linesNotReached: [7] }] });
    expect(many).toMatchObject({ hotswap: { status: "NO_CHANGES" }, judgedOperationId: few.hotswap.operationId });

    expect(await rig.operation(few.hotswap.operationId)).toMatchObject({
      verdict: "PROVEN",
      changedMethods: [{ ran: 2, linesNotReached: [] }],
      invocationIds: [few, other, many].map((run) => run.invokeResult?.invocationId),
    });
  });

  test("a call that throws can be PROVEN, and is no success", async () => {
    const rig = await Rig.forTest(jdk, { classes: { Prices: PRICES } });
    rig.edit("Prices", "100 /", "200 /");
    const run = await rig.prove("Prices.tax", 0);
    expect(run).toMatchObject({ verdict: "PROVEN", success: false, error: { code: "INVOCATION_FAILED" } });
    expect(run.invokeResult?.throwable).toMatch(/ArithmeticException[^]*app\.Prices\.tax\(Prices\.java:10\)/);

    const unconverted = await rig.prove("Prices.tax", "many");
    expect(unconverted).toMatchObject({ verdict: null, invokeResult: null, error: { code: "INVALID_ARGUMENT" } });
    expect(unconverted.error?.message).toContain("price");
  });

  test("a compile error gives its place, swaps nothing and calls nothing", async () => {
    const counter = "public class Counter { static int calls; static int next() { return calls += 1; } }";
    const rig = await Rig.forTest(jdk, { classes: { Prices: PRICES, Counter: counter } });
    rig.edit("Counter", "+= 1", "+= 100");
    rig.edit("Prices", "quantity * 9", "quantty * 9");
    const run = await rig.prove("Counter.next");
    expect(run).toMatchObject({
      verdict: "NOT_SWAPPED",
      invokeResult: null,
      error: { code: "HOTSWAP_COMPILE_FAILED" },
    });
    expect(run.hotswap).toMatchObject({
      status: "FAILED",
      diagnostics: [{ file: "src/app/Prices.java", line: 5, column: 14, message: expect.stringContaining("quantty") }],
    });
    expect(await rig.invoke("Counter.next")).toBe("1");

    rig.edit("Prices", "quantty", "quantity");
    expect(await rig.prove("Counter.next")).toMatchObject({ verdict: "PROVEN", result: "101" });
  });

  test("only this call and the tasks it hands out count", async () => {
    const rig = await Rig.forTest(jdk, { classes: { Work: WORK } });
    rig.edit("Work", "return 1;", "return 2;");
    expect(await rig.prove("Work.awaitOtherThread", 2)).toMatchObject({
      verdict: "NOT_REACHED",
      result: "2",
      changedMethods: [{ methodName: "step", ran: 0 }],
    });
    expect(await rig.prove("Work.inPool")).toMatchObject({
      verdict: "PROVEN",
      result: "2",
      changedMethods: [{ ran: 1 }],
    });
  });

  test("a call past its timeout has no verdict, and counts once it ends", async () => {
    const rig = await Rig.forTest(jdk, { classes: { Work: WORK } });
    rig.edit("Work", "return 1;", "return 2;");
    const { data: run } = await rig.mcp.call("run_and_invoke", { ...callOf("Work.slow"), timeoutMillis: 50 });
    expect(run).toMatchObject({ verdict: null, invokeResult: { state: "RUNNING" }, error: { code: "TIMEOUT" } });
    await rig.invoke("Work.open");
    await eventually(async () => (await rig.operation(run.hotswap.operationId)).verdict === "PROVEN");
  });

  test("an edit that no call reached stays outstanding through later edits of its method", async () => {
    const rig = await Rig.forTest(jdk, { classes: { Prices: PRICES } });
    rig.edit("Prices", "* 9", "* 8");
    const first = (await rig.prove("Prices.price", 1)).hotswap.operationId;

    rig.edit("Prices", "if (quantity >=", "quantity++;\n    if (quantity >=");
    expect(await rig.prove("Prices.price", 1)).toMatchObject({
      verdict: "PROVEN",
      outstanding: [{ operationId: first, changedMethods: [{ methodName: "price", linesNotReached: [6] }] }],
    });
    expect(await rig.prove("Prices.price", 10)).toMatchObject({ verdict: "PROVEN", result: "88", outstanding: [] });
    expect((await rig.operation(first)).verdict).toBe("PROVEN");
  });

  test("moved lines are swapped, but are no edit", async () => {
    const rig = await Rig.forTest(jdk, { classes: { Prices: PRICES } });
    rig.edit("Prices", "* 9", "* 8");
    const edit = await rig.prove("Prices.price", 1);

    rig.edit("Prices", "public class", "// A comment.\npublic class");
    expect(await rig.prove("Prices.price", 1)).toMatchObject({
      verdict: "NOT_REACHED",
      judgedOperationId: edit.hotswap.operationId,
      changedMethods: [{ linesNotReached: [6] }],
      hotswap: { status: "SUCCESS", changedMethods: [] },
    });
    expect((await rig.prove("Prices.tax", 0)).invokeResult?.throwable).toContain("Prices.java:11");
    expect((await rig.prove("Prices.price", 10)).verdict).toBe("PROVEN");
  });

  test("two JVMs mixed up give TARGET_MISMATCH, and neither is touched", async () => {
    const rig = await Rig.forTest(jdk, { classes: { Prices: PRICES }, jdwp: true });
    const second = await rig.workspace.startJvm(jdk, "app.Main", { jdwp: true });
    const [one] = (await rig.mcp.call("list_debug_tools_connections")).connections;
    expect(one.capabilities.debugger).toBe("AVAILABLE");
    rig.edit("Prices", "* 10", "* 11");
    const call = callOf("Prices.price", [1]);
    const codeOf = async (target: object) => (await rig.mcp.call("run_and_invoke", { ...call, ...target })).error?.code;

    expect(await codeOf({ connectionId: one.connectionId, pid: second.pid, allowAttach: true })).toBe(
      "TARGET_MISMATCH",
    );
    expect(await codeOf({ pid: rig.jvm.pid, port: second.debugPort, allowAttach: true })).toBe("TARGET_MISMATCH");
    const two = await rig.mcp.call("attach_local_jvm", { pid: second.pid });
    expect(await codeOf({ connectionId: one.connectionId, sessionName: two.sessionName })).toBe("TARGET_MISMATCH");
    expect(await codeOf({})).toBe("CONNECTION_AMBIGUOUS");
    expect((await rig.reload()).error?.code).toBe("SESSION_AMBIGUOUS");
    for (const { connectionId } of [one, two]) {
      expect((await rig.mcp.call("invoke_java_method", { ...call, connectionId })).result).toBe("10");
    }

    const agreed = { connectionId: two.connectionId, sessionName: two.sessionName, port: second.debugPort };
    expect((await rig.mcp.call("run_and_invoke", { ...call, ...agreed })).data.verdict).toBe("PROVEN");
    expect((await rig.mcp.call("invoke_java_method", { ...call, connectionId: one.connectionId })).result).toBe("10");
  });

  test("a JVM that runs another project is a TARGET_MISMATCH", async () => {
    const other = await Rig.forTest(jdk, { classes: { Prices: PRICES } });
    const root = `${other.workspace.root}-other`;
    other.workspace.write("../my project-other/Tool.java", "class Tool { static int one() { return 1; } }");
    const jvm = await other.workspace.startJvm(jdk, "app.Main");
    const input = { projectPath: root, pid: jvm.pid, allowAttach: true, className: "Tool", methodName: "one" };
    const reply = await other.mcp.call("run_and_invoke", input);
    expect(reply).toMatchObject({ error: { code: "TARGET_MISMATCH" }, data: { verdict: "NOT_SWAPPED" } });
  });

  test("the next backend judges the edit that the last one swapped", async () => {
    const rig = await Rig.forTest(jdk, { classes: { Prices: PRICES } });
    rig.edit("Prices", "* 9", "* 8");
    const { operationId } = (await rig.prove("Prices.price", 1)).hotswap;
    await rig.mcp.close();
    await eventually(() => rig.workspace.backends().length === 0);

    rig.mcp = await rig.workspace.mcp();
    await rig.attach();
    expect((await rig.operation(operationId)).verdict).toBe("NOT_REACHED");
    expect(await rig.prove("Prices.price", 10)).toMatchObject({ verdict: "PROVEN", judgedOperationId: operationId });

    await rig.jvm.stop();
    await eventually(async () => (await rig.operation(operationId)).lost);
  });
});
