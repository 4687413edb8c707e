// The core of the debugger, on every JDK that it supports as a target.

import { describe, expect, test } from "vitest";

import { ALL_JDKS } from "../harness/index.ts";
import { ownRig, stopOf, values } from "./rig.ts";

const SOURCES = {
  "app.Main": `public class Main {
    public static void main(String[] args) throws Exception {
      Till till = new Till();
      for (int price = 10; price <= 30; price += 10) {
        till.add(price); // @call
      }
      try {
        till.refuse();
      } catch (IllegalStateException e) { // @catch
        till.total = -till.total; // @negate
      }
      System.out.println("total " + till.total); // @print
      System.out.println("then " + new Till().add(System.in.read()));
    }
  }`,
  "app.Till": `class Till {
    int total;
    int add(int price) {
      String label = "item " + price;
      int taxed = tax(price); // @tax
      total += taxed; // @add
      return total;
    }
    static int tax(int price) {
      return price + price / 10; // @rate
    }
    void refuse() {
      throw new IllegalStateException("closed"); // @throw
    }
  }`,
};

describe.each(ALL_JDKS)("on JDK $name", (jdk) => {
  test("a program is followed from VM start, changed, and left running", async () => {
    const rig = await ownRig(SOURCES, { jdk, main: "app.Main", suspend: true }).prepare();
    const jvm = await rig.start();
    const attached = await rig.attach({ requireVmStart: true });
    expect(attached.stop?.summary).toMatchObject({ cause: "vm_start", allThreads: true, at: null });
    const version = await rig.ok("jdwp_get_version");
    expect(version.version).toMatch(new RegExp(`^(1\\.)?${jdk.name}\\b`));
    expect(version.text).toContain(version.name);

    const pending = await rig.breakAt("tax", { condition: 'price == 20 && label.endsWith("20")' });
    expect(pending).toMatchObject({ state: "PENDING", text: expect.stringContaining("[PENDING]") });
    await rig.ok("jdwp_set_logpoint", { ...rig.at("add"), expression: '"taxed=" + taxed' });
    await rig.ok("jdwp_set_exception_breakpoint", { className: "java.lang.IllegalStateException", thrownIn: "app.*" });

    const hit = await rig.ok("jdwp_resume_until_event");
    const { threadId } = stopOf(hit).summary;
    const place = `app\\.Till:${rig.line("tax")}`;
    expect(hit.text).toMatch(
      new RegExp(`Event fired at ${place}\\. Thread: main \\(ID=${threadId}, .*breakpoint=${pending.breakpointId}\\)`),
    );
    expect(hit.text).toMatch(/int taxed = tax\(price\);[^]*app\.Main[^]*"item 20"/);
    expect(await rig.breakpoint(pending.breakpointId)).toMatchObject({ state: "BOUND", hits: 1, falseConditions: 1 });
    const { variables } = await rig.ok("jdwp_get_locals", { threadId, frameIndex: 0 });
    expect(values(variables)).toEqual({
      this: expect.stringMatching(/^Object#\d+ \(app\.Till\)/),
      price: "20",
      label: '"item 20"',
    });
    const evaluated = await rig.ok("jdwp_evaluate_expression", { expression: "tax(price) + total" });
    expect(evaluated.text.split("\n")[0]).toBe("Result of tax(price) + total: 33");

    expect((await rig.step("into")).summary.at).toMatchObject({ methodName: "tax", line: rig.line("rate") });
    const out = await rig.step("out");
    expect([out.summary.at?.line, values(out.details)]).toEqual([rig.line("tax"), { returned: "22" }]);
    expect((await rig.step("over")).summary).toMatchObject({ cause: "step", at: { line: rig.line("add") } });
    const set = await rig.ok("jdwp_set_local", { threadId, frameIndex: 0, varName: "taxed", value: "1000" });
    expect(set).toMatchObject({ oldValue: "22", result: { value: "1000" } });

    const thrown = await rig.next();
    expect(thrown.summary).toMatchObject({ cause: "exception", at: { line: rig.line("throw") } });
    expect(thrown.catchSite).toMatchObject({ className: "app.Main", line: rig.line("catch") });
    expect((await rig.events("LOGPOINT")).map(({ summary }) => /taxed=(\d+)/.exec(summary)?.[1])).toEqual([
      "11",
      "22",
      "33",
    ]);

    await rig.ok("jdwp_set_field_breakpoint", { className: "app.Till", fieldName: "total", mode: "modification" });
    const written = await rig.next();
    expect(written.summary).toMatchObject({ cause: "field_breakpoint", at: { line: rig.line("negate") } });
    expect(values(written.details)).toMatchObject({ $oldValue: "1044", $newValue: "-1044" });

    expect(await rig.ok("jdwp_disconnect")).toMatchObject({ detached: true, breakpoints: 4, stops: 1 });
    await jvm.waitFor("total -1044");
    jvm.send("d");
    await jvm.waitFor("then 110");
  });
});
