// `run_and_invoke` on JUnit tests. Each case goes on from the edits of the one before.

import { afterAll, beforeAll, describe, expect, test } from "vitest";

import { artifact } from "../builds/project.ts";
import { Client, stopOf } from "../debugger/rig.ts";
import { PRICING_FILE, Workspace } from "../harness/index.ts";
import { addPricingTest } from "./pricing.ts";

function project(copyOf: string, prepare: (workspace: Workspace) => void = () => {}) {
  const [workspace, client] = [Workspace.create({ copyOf }), new Client()];
  beforeAll(async () => {
    prepare(workspace);
    client.mcp = await workspace.mcp();
  });
  afterAll(() => workspace.dispose());
  const run = async (name: string, more: object = {}) => {
    const { data } = await client.mcp.call("run_and_invoke", { test: name, ...more });
    const report = data.invokeResult?.test;
    const started = data.steps?.findLast((step) => step.name === "connect")?.message;
    return { ...data, report, started, summary: `${report?.outcome ?? data.error?.message} ${data.verdict}` };
  };
  return { workspace, client, run };
}

describe("plain tests", () => {
  const TILL = "src/main/java/till/Till.java";
  const TILL_TEST = "src/test/java/till/TillTest.java";
  const { workspace, client, run } = project("tests/fixtures/till");

  test("are listed, and a wrong name or parameter is refused", async () => {
    const { configurations } = await client.ok("list_debug_tools_run_configurations", { typeDisplayName: "JUnit" });
    expect(configurations.map((it) => [it.name, it.test, it.moduleName])).toEqual([
      ["OldTest", "till.OldTest", "till"],
      ["TillTest", "till.TillTest", "till"],
    ]);
    const offered = async (name: string) => (await run(name)).error?.availableOptions[0]?.name;
    expect([await offered("TilTest"), await offered("TillTest#bulks")]).toEqual([
      "till.TillTest",
      "till.TillTest#bulk",
    ]);
    expect((await run("TillTest", { rollback: true })).error?.message).toContain("rollback cannot go with test");
  });

  test("each is judged on the edit since it last ran", async () => {
    const failed = await run("TillTest#bulk");
    expect([failed.summary, failed.success]).toEqual(["FAILED NO_CHANGES", false]);
    expect(failed.report?.failure).toMatchObject({
      message: "expected: <15> but was: <25>",
      stackTrace: expect.stringMatching(/^[^\n]*\n\tat till.TillTest.bulk\(TillTest.java:19\)$/),
    });
    expect(failed.logs.map(({ message }) => message)).toEqual(["selling 10"]);
    expect((await run("TillTest#single")).summary).toBe("PASSED NO_CHANGES");

    workspace.edit(TILL, "subtotal + 5", "subtotal - ");
    const broken = await run("TillTest#bulk");
    expect([broken.verdict, broken.hotswap.diagnostics[0]?.line]).toEqual(["NOT_SWAPPED", 14]);

    workspace.edit(TILL, "subtotal - ", "subtotal - 5");
    expect((await run("TillTest#single")).summary).toBe("PASSED NOT_REACHED");
    const fixed = await run("TillTest#bulk");
    expect([fixed.summary, fixed.changedMethods]).toMatchObject(["PASSED PROVEN", [{ methodName: "total", ran: 1 }]]);

    workspace.edit(TILL, "package till;", "package till; // A comment is no edit.");
    expect((await run("TillTest#bulk")).summary).toBe("PASSED PROVEN");
  });

  test("an edit that no swap could make is proven, with one to the test itself", async () => {
    workspace.edit(TILL, "{10};", "{nine()};\n    private static int nine() { return 9; }");
    workspace.edit(TILL_TEST, "assertEquals(15, new Till().total(2, 10))", "assertEquals(13, new Till().total(2, 9))");
    const { summary, changedMethods } = await run("till.TillTest#bulk()");
    expect(summary).toBe("PASSED PROVEN");
    expect(changedMethods.map(({ methodName }) => methodName).toSorted()).toEqual(["<clinit>", "bulk", "nine"]);
  });

  test("a rerun starts from nothing, with the build's options and the resources as they are", async () => {
    const printed = async () => {
      const { summary, report, logs } = await run("TillTest.WhenNew#single");
      return [summary, report?.passed, report?.keptState, logs.at(-1)?.message];
    };
    expect(await printed()).toEqual(["PASSED NO_CHANGES", 1, null, "sales 1, first, EUR, asserting true"]);
    workspace.write("src/test/resources/receipt.txt", "second");
    expect(await printed()).toEqual(["PASSED UNVERIFIED", 1, null, "sales 1, second, EUR, asserting true"]);
  });

  test("a class has a result for each nested, repeated and disabled test", async () => {
    const launched = await client.ok("execute_debug_tools_run_configuration", { configurationName: "TillTest" });
    expect(launched.test).toMatchObject({ outcome: "FAILED", passed: 5, failed: 1, skipped: 1 });
    expect(launched.test?.results[0]).toMatchObject({ methodName: "odd", displayName: "[2] 2" });
    expect(launched.test?.results).toContainEqual(expect.objectContaining({ outcome: "SKIPPED", reason: "not yet" }));
  });

  test("JUnit 4 runs a parameterised test, and one that ends its JVM has no verdict", async () => {
    expect((await run("OldTest#costsOne")).report?.results).toMatchObject([
      { displayName: "costsOne[1]", outcome: "FAILED", failure: { message: "expected:<1> but was:<2>" } },
      { displayName: "costsOne[0]", outcome: "PASSED" },
    ]);
    expect((await run("OldTest#exits")).summary).toMatch(/^The JVM ended.* null$/);
  });

  test("a breakpoint that is set beforehand hits, and follows its line into a rerun", async () => {
    const { breakpointId } = await client.ok("jdwp_set_breakpoint", { className: "till.Till", lineNumber: 15 });
    expect(stopOf((await run("TillTest#bulk")).invokeResult!).summary.breakpointId).toBe(breakpointId);
    expect(await client.evaluate("subtotal")).toBe("18");

    workspace.edit(TILL, "        sales++;", "        sales++;\n        sales++;");
    const { invokeResult } = await run("TillTest#bulk");
    expect(invokeResult?.notes).toEqual([expect.stringContaining("had not ended")]);
    expect(stopOf(invokeResult!).summary).toMatchObject({ breakpointId, at: { line: 16 } });
    expect((await client.ok("jdwp_resume_until_event")).status).toMatch(/^vm_/);
    const ended = await client.ok("get_invocation", { invocationId: invokeResult?.invocationId });
    expect([ended.test?.outcome, ended.verdict]).toEqual(["PASSED", "PROVEN"]);
  });

  test("beside a running program, a test borrows its breakpoints and leaves it the default JVM", async () => {
    const main = "public static void main(String[] a) throws Exception { System.in.read(); }";
    workspace.write("src/main/java/till/Open.java", `package till; public class Open { ${main} }`);
    const { connectionId } = await client.ok("execute_debug_tools_run_configuration", { configurationName: "Open" });
    const { invokeResult } = await run("TillTest#bulk");
    expect(stopOf(invokeResult!).summary.at).toMatchObject({ line: 16 });
    await client.ok("jdwp_resume");
    await client.ok("get_invocation", { invocationId: invokeResult?.invocationId });
    const call = await client.ok("invoke_java_method", { className: "till.Till", methodName: "nine" });
    expect(call.connectionId).toBe(connectionId);
    await expect.poll(async () => (await client.ok("jdwp_diagnose")).session?.connectionId).toBe(connectionId);
  });
});

describe("resources in a test", () => {
  const MAPPER = "src/main/resources/sums.xml";
  const SLIP = "src/main/resources/templates/slip.txt";
  const { workspace, run } = project("tests/fixtures/till", (till) => {
    till.edit("pom.xml", "</dependencies>", `${artifact("dependency", "org.mybatis:mybatis:3.5.19")}</dependencies>`);
    till.write(SLIP, "first");
    till.write(
      MAPPER,
      `<!DOCTYPE mapper PUBLIC "-//mybatis.org//DTD Mapper 3.0//EN" "https://mybatis.org/dtd/mybatis-3-mapper.dtd">
      <mapper namespace="sums">
        <select id="net" resultType="string">select 'net 1'</select>
        <select id="gross" resultType="string">select 'gross 1'</select>
      </mapper>`,
    );
    till.write(
      "src/test/java/till/SlipTest.java",
      `package till;
      import org.apache.ibatis.session.*;
      class SlipTest {
        @org.junit.jupiter.api.Test void prints() throws Exception {
          var settings = new Configuration();
          try (var mapper = getClass().getResourceAsStream("/sums.xml");
              var slip = getClass().getResourceAsStream("/templates/slip.txt")) {
            new org.apache.ibatis.builder.xml.XMLMapperBuilder(mapper, settings, "sums.xml", settings.getSqlFragments()).parse();
            String sql = settings.getMappedStatement("sums.net").getBoundSql(null).getSql();
            System.out.println(new String(slip.readAllBytes()) + ": " + sql);
          }
        }
      }`,
    );
  });

  test("count when it reads them, and one that it does not read keeps code from being PROVEN", async () => {
    expect((await run("SlipTest")).summary).toBe("PASSED NO_CHANGES");
    workspace.write(SLIP, "second");
    workspace.edit(MAPPER, "net 1", "net 2");
    const read = await run("SlipTest");
    expect([read.summary, read.logs.at(-1)?.message]).toEqual(["PASSED PROVEN", "second: select 'net 2'"]);
    expect(read.changedResources).toMatchObject([{ file: MAPPER, part: "net" }, { file: SLIP }]);

    workspace.edit(MAPPER, "gross 1", "gross 2");
    workspace.edit("src/test/java/till/SlipTest.java", '": "', '"; "');
    const missed = await run("SlipTest");
    expect([missed.summary, missed.caveats]).toEqual(["PASSED PARTLY_PROVEN", []]);
    expect(missed.changedResources).toMatchObject([{ part: "gross", read: false }]);
  });
});

describe("a Spring Boot test", () => {
  const { workspace, run } = project("sandbox/shop", addPricingTest);

  test("keeps its context through a swap and says so, but not through an edit that a swap leaves out", async () => {
    const first = await run("PricingTest#bulk");
    expect([first.summary, first.report?.keptState]).toEqual(["FAILED NO_CHANGES", null]);

    workspace.edit(PRICING_FILE, "subtotal.add(discount)", "subtotal.subtract(discount)");
    const fixed = await run("PricingTest#bulk");
    expect([fixed.summary, fixed.connectionId]).toEqual(["PASSED PROVEN", first.connectionId]);
    expect(fixed.report?.keptState).toContain("Spring contexts");
    expect(fixed.sql.map(({ sql }) => sql)).toEqual([expect.stringContaining("'KETTLE'"), "COMMIT"]);

    workspace.edit(
      PRICING_FILE,
      "this.products = products;",
      "this.products = java.util.Objects.requireNonNull(products);",
    );
    const renewed = await run("PricingTest#bulk");
    expect([renewed.summary, renewed.report?.keptState]).toEqual(["PASSED PROVEN", null]);
    expect(renewed.started).toContain("a constructor or initialiser of dev.hotproof.shop.pricing.PricingService");
  });
});
