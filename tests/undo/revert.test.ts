// `revert_hotswap`. The tests of one JVM are one story, in order.

import { readdirSync, rmSync } from "node:fs";
import { join } from "node:path";

import { afterAll, beforeAll, describe, expect, test } from "vitest";

import { Client } from "../debugger/rig.ts";
import { eventually, JDK17, JDK25, JDKS } from "../harness/index.ts";
import { callOf, fileOf, Rig } from "../proof/rig.ts";

const PRICE = `public class Price {
  static String of(int count) {
    int total = count * 10;
    return "total " + total;
  }
  static String other(boolean rare) {
    if (rare) return "rare one";
    return "usual";
  }
  static String names() throws Exception {
    return Price.class.getDeclaredMethod("of", int.class).getParameters()[0].getName();
  }
}`;
const RATE = `public class Rate { static int value = Integer.parseInt("1"); static int get() { return value; } }`;
const PAGE = `public class Page {
  static String text(String name) throws Exception {
    try (java.io.InputStream in = Page.class.getResourceAsStream("/templates/" + name)) {
      return new String(in.readAllBytes());
    }
  }
}`;
const LATER = `public class Later { static String name() { return "first"; } }`;
const TEMPLATE = "src/templates/home.html";

function helpers(rig: () => Rig) {
  const client = () => Object.assign(new Client(), { mcp: rig().mcp });
  return {
    client,
    revert: (operationId?: string) => client().ok("revert_hotswap", { operationId }),
    /** A call with no reload, and its verdict. */
    async call(method: string, ...args: unknown[]) {
      const { invocationId } = await client().ok("invoke_java_method", callOf(method, args));
      return client().ok("get_invocation", { invocationId });
    },
  };
}

describe.each(JDKS)("on JDK $name", (jdk) => {
  let rig: Rig;
  const { client, revert, call } = helpers(() => rig);
  beforeAll(async () => {
    const classes = { Price: PRICE, Rate: RATE, Later: LATER };
    rig = await Rig.start(jdk, { classes, unloaded: ["Later"], jdwp: true, javac: ["-parameters"] });
  });
  afterAll(() => rig.workspace.dispose());

  test("with nothing swapped, or an id that names nothing, there is an error", async () => {
    expect((await client().fails("revert_hotswap")).message).toContain("nothing to revert");
    expect((await client().fails("revert_hotswap", { operationId: "swap-0" })).code).toBe(
      "HOTSWAP_OPERATION_NOT_FOUND",
    );
  });

  test("the earlier code is read back and runs, the source stays, and nothing calls the edit proven", async () => {
    rig.edit("Price", "count * 10", "count * 20");
    const proof = await rig.prove("Price.of", 1);
    expect(proof).toMatchObject({ verdict: "PROVEN", result: "total 20" });
    const [edit, source] = [proof.hotswap.operationId, rig.workspace.read(fileOf("Price"))];

    const reverted = await revert();
    expect(reverted).toMatchObject({
      status: "SUCCESS",
      verdict: "REVERTED",
      reverts: edit,
      readBack: "FULL",
      reloadedClasses: ["app.Price"],
      changedFiles: [fileOf("Price")],
    });
    expect(rig.workspace.read(fileOf("Price"))).toBe(source);
    expect(await call("Price.of", 1)).toMatchObject({
      result: "total 10",
      verdict: "REVERTED",
      changedMethods: [{ methodName: "of", ran: 1, linesNotReached: [] }],
    });
    expect(await rig.operation(edit)).toMatchObject({ verdict: "REVERTED", revertedBy: reverted.operationId });
    expect((await rig.operation(reverted.operationId)).verdict).toBe("REVERTED");
    const { invocationId } = proof.invokeResult!;
    expect((await client().ok("get_invocation", { invocationId })).verdict).toBe("REVERTED");
  });

  test("the next reload swaps the source's edit in again, as a new one", async () => {
    expect(await rig.prove("Price.other", false)).toMatchObject({ verdict: "NOT_REACHED", outstanding: [] });
    expect(await rig.prove("Price.of", 1)).toMatchObject({ verdict: "PROVEN", result: "total 20" });
  });

  test("reverts walk back one swap at a time, or to any operation at once, and can be reverted", async () => {
    const ids = [];
    for (const factor of [30, 40, 50]) {
      rig.edit("Price", `* ${factor - 10}`, `* ${factor}`);
      ids.push((await rig.reload()).operationId);
    }
    const total = async () => (await call("Price.of", 1)).result;
    await revert();
    expect(await total()).toBe("total 40");
    const second = await revert();
    expect(await total()).toBe("total 30");
    await revert(second.operationId);
    expect(await total()).toBe("total 40");
    expect((await revert(ids[0])).message).toContain("undoes 5 later swaps too");
    expect(await total()).toBe("total 20");
    for (const id of ids) expect((await rig.operation(id)).verdict).toBe("REVERTED");
  });

  test("a reload that failed stands for its moment", async () => {
    rig.edit("Price", "* 50", "* broken");
    const failed = await rig.reload();
    expect((await client().fails("revert_hotswap", { operationId: failed.operationId })).message).toContain("Neither");
    rig.edit("Price", "* broken", "* 60");
    await rig.reload();
    await revert(failed.operationId);
    expect((await call("Price.of", 1)).result).toBe("total 20");
  });

  test("a change that no call reached is outstanding again once its code is back", async () => {
    await rig.prove("Price.of", 1);
    rig.edit("Price", "rare one", "rare two");
    await rig.reload();
    rig.edit("Price", "rare two", "rare three");
    await rig.reload();
    const { operationId } = await revert();
    rig.edit("Price", "rare three", "rare two");
    expect(await rig.prove("Price.of", 1)).toMatchObject({ verdict: "REVERTED", hotswap: { status: "NO_CHANGES" } });
    rig.edit("Price", "* 60", "* 70");
    const { verdict, outstanding } = await rig.prove("Price.of", 1);
    expect([verdict, outstanding.at(-1)]).toMatchObject([
      "PROVEN",
      { operationId, changedMethods: [{ methodName: "other", linesNotReached: [7] }] },
    ]);
    expect(await rig.prove("Price.other", true)).toMatchObject({ result: "rare two", outstanding: [] });
  });

  test("a caveat ends with the revert, and returns with the edit", async () => {
    rig.edit("Rate", '"1"', '"2"');
    expect((await rig.prove("Rate.get")).kinds).toEqual(["STATIC_INITIALIZER"]);
    expect((await revert()).caveats).toEqual([]);
    expect(await call("Price.of", 1)).toMatchObject({ verdict: "REVERTED", caveats: [] });
    expect((await rig.prove("Rate.get")).kinds).toEqual(["STATIC_INITIALIZER"]);
    rig.edit("Rate", '"2"', '"1"');
    await rig.reload();
  });

  test("a class that has not loaded yet loads its earlier code", async () => {
    rig.edit("Later", "first", "second");
    await rig.reload();
    const { operationId, classResults } = await revert();
    expect(classResults).toMatchObject([{ status: "PENDING_LOAD" }]);
    expect((await call("Later.name")).result).toBe("first");
    expect((await rig.operation(operationId)).classResults).toMatchObject([{ status: "RELOADED" }]);
    expect(await rig.prove("Later.name")).toMatchObject({ verdict: "PROVEN", result: "second" });
  });

  test("an added class stays loaded, and has to be proven anew", async () => {
    rig.write("Extra", `class Extra { static String text(boolean rare) { return rare ? "rare" : "extra"; } }`);
    rig.edit("Later", '"second"', "Extra.text(false)");
    expect((await rig.prove("Later.name")).verdict).toBe("PARTLY_PROVEN");
    const { classResults } = await revert();
    expect(classResults).toContainEqual(expect.objectContaining({ className: "app.Extra", status: "SKIPPED" }));
    expect((await call("Later.name")).result).toBe("second");
    expect(await rig.prove("Later.name")).toMatchObject({ verdict: "PARTLY_PROVEN", result: "extra" });
  });

  test("added members go with the revert, and come back with the edit, which can be compared", async () => {
    rig.edit("Rate", "return value; }", "return more(); } static int extra = 4; static int more() { return extra; }");
    expect((await rig.prove("Rate.get")).result).toBe("4");
    expect(await revert()).toMatchObject({ readBack: "FULL", caveats: [] });
    expect((await call("Rate.get")).result).toBe("1");
    const { data } = await client().ok("run_and_invoke", { ...callOf("Rate.get"), compare: true });
    expect(data).toMatchObject({ verdict: "PROVEN", comparison: { result: { rows: [{ before: "1", after: "4" }] } } });
    await revert();
    rig.write("Rate", RATE);
  });

  test("a breakpoint follows its line back, and forth again", async () => {
    rig.edit("Price", "    int total", "    count += 1;\n    count += 2;\n    int total");
    await rig.reload();
    const { breakpointId } = await client().ok("jdwp_set_breakpoint", { className: "app.Price", lineNumber: 6 });
    const stop = async () => {
      const { stop, invocationId } = await client().ok("invoke_java_method", callOf("Price.of", [1]));
      const total = await client().evaluate("total");
      await client().ok("jdwp_resume");
      await client().ok("get_invocation", { invocationId });
      return [stop?.summary.breakpointId, stop?.summary.at.line, total];
    };
    await revert();
    expect(await stop()).toEqual([breakpointId, 4, "70"]);
    await rig.reload();
    expect(await stop()).toEqual([breakpointId, 6, "280"]);
    await client().ok("jdwp_clear_breakpoint", { breakpointId });
  });

  test("a new backend reverts what the last one swapped, from the terminal", async () => {
    const { workspace, jvm } = rig;
    await rig.mcp.close();
    await eventually(() => workspace.backends().length === 0);
    const printed = await workspace.hotproof(["revert", "--pid", jvm.pid]);
    expect(printed).toMatchObject({ code: 0, stdout: expect.stringMatching(/^↶ REVERTED {2}swap-\w+\n {2}Reverted /) });
    expect(printed.stdout).toContain(`Files    ${fileOf("Price")}`);
    rig.mcp = await workspace.mcp();
    expect(await call("Price.of", 1)).toMatchObject({ result: "total 70", verdict: "REVERTED" });

    rig.edit("Price", "    count += 1;\n    count += 2;\n", "");
    const verified = await workspace.hotproof(["verify", "app.Price#of", "[1]"]);
    expect(verified).toMatchObject({ code: 16, stdout: expect.stringMatching(/^! REVERTED\n/) });
    expect(await workspace.hotproof(["revert", "swap-0"])).toMatchObject({ code: 1, stdout: "" });
  });

  test("when the kept classes have gone, nothing is reverted", async () => {
    const projects = join(rig.workspace.home, "projects");
    for (const id of readdirSync(projects)) rmSync(join(projects, id, "versions-1"), { recursive: true });
    const error = await client().fails("revert_hotswap");
    expect([error.code, error.message]).toEqual(["HOTSWAP_FAILED", expect.stringContaining("no longer in")]);
    expect((await call("Later.name")).result).toBe("extra");
  });
});

describe("one JVM for each", () => {
  let rig: Rig;
  const { revert, call } = helpers(() => rig);

  test("a class whose file a build has overwritten comes back from the JVM, with its parameters' names", async () => {
    rig = await Rig.forTest(JDK17, { classes: { Price: PRICE }, javac: ["-parameters"] });
    rig.edit("Price", "count * 10", "count * 20");
    await rig.workspace.javac(JDK17, ["-parameters"]);
    await rig.mcp.call("compile_and_reload_modified_files", { compileBeforeReload: false });
    expect(await rig.invoke("Price.of", 1)).toBe("total 20");
    await revert();
    expect([await rig.invoke("Price.of", 1), await rig.invoke("Price.names")]).toEqual(["total 10", "count"]);
  });

  test("a JVM with no agent is reverted through the debugger", async () => {
    const noAgent = { jdwp: true, jvmOptions: ["-XX:-EnableDynamicAgentLoading"] };
    rig = await Rig.forTest(JDK25, { classes: { Price: PRICE }, ...noAgent });
    rig.edit("Price", '"total "', '"sum "');
    expect((await rig.prove("Price.of", 1)).result).toBe("sum 10");
    expect(await revert()).toMatchObject({ readBack: "PARTIAL", verdict: "REVERTED" });
    expect(await rig.invoke("Price.of", 1)).toBe("total 10");
    expect(await rig.prove("Price.of", 1)).toMatchObject({ verdict: "UNVERIFIED", result: "sum 10" });
  });

  test("an edited template comes back, one version after another", async () => {
    rig = await Rig.forTest(JDK25, { classes: { Page: PAGE }, files: { [TEMPLATE]: "one" } });
    for (const text of ["two", "three"]) {
      rig.workspace.write(TEMPLATE, text);
      expect(await rig.prove("Page.text", "home.html")).toMatchObject({ verdict: "PROVEN", result: text });
    }
    for (const text of ["two", "one"]) {
      expect(await revert()).toMatchObject({ changedFiles: [TEMPLATE], readBack: "FULL", caveats: [] });
      expect(await call("Page.text", "home.html")).toMatchObject({ verdict: "REVERTED", result: text });
    }
    expect(await rig.prove("Page.text", "home.html")).toMatchObject({ verdict: "PROVEN", result: "three" });
  });
});
