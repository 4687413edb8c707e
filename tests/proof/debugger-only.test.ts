import { describe, expect, test } from "vitest";

import { JDKS } from "../harness/index.ts";
import { callOf, Rig } from "./rig.ts";

const NO_AGENT = { jdwp: true, jvmOptions: ["-XX:-EnableDynamicAgentLoading"] };

const TOTAL = `public class Total {
  static String text(int x) { return "total " + x; }
  static String stay(boolean forever) {
    while (forever) java.util.concurrent.locks.LockSupport.park();
    return "first";
  }
  static void park() {
    Thread thread = new Thread(() -> stay(true), "stuck-worker");
    thread.start();
    while (thread.getState() != Thread.State.WAITING) Thread.yield();
  }
}`;
const LATER = `public class Later { static String name() { return "first"; } }`;

describe.each(JDKS)("a JVM with a debugger and no agent, on JDK $name", (jdk) => {
  test("takes a swap, which is read back in part and UNVERIFIED", async () => {
    const rig = await Rig.forTest(jdk, { classes: { Total: TOTAL }, ...NO_AGENT });
    expect(await rig.prove("Total.text", 1)).toMatchObject({ verdict: "NO_CHANGES", result: "total 1" });
    // The JVM's pool keeps old strings, so going back to one is an edit that JDWP alone cannot see.
    for (const [from, to] of [
      ["total ", "sum "],
      ["sum ", "total "],
    ]) {
      rig.edit("Total", `"${from}"`, `"${to}"`);
      expect(await rig.prove("Total.text", 1)).toMatchObject({
        verdict: "UNVERIFIED",
        reason: expect.stringContaining("EnableDynamicAgentLoading"),
        result: `${to}1`,
        changedMethods: [{ methodName: "text", ran: null, linesNotReached: null }],
        hotswap: { status: "SUCCESS", readBack: "PARTIAL" },
      });
    }
    expect(await rig.prove("Total.text", 1)).toMatchObject({
      verdict: "UNVERIFIED",
      hotswap: { status: "NO_CHANGES" },
    });
    expect((await rig.mcp.call("read_target_application_logs")).error?.code).toBe("LOGS_UNAVAILABLE");
    expect((await rig.mcp.call("get_last_sql_statements")).error?.code).toBe("SQL_HISTORY_UNAVAILABLE");
  });

  test("NOT_LOADED says that a class will load its old code, until it has loaded and been swapped", async () => {
    const rig = await Rig.forTest(jdk, { classes: { Total: TOTAL, Later: LATER }, unloaded: ["Later"], ...NO_AGENT });
    rig.edit("Later", "first", "second");
    for (let call = 0; call < 2; call++) {
      expect(await rig.prove("Total.text", 1)).toMatchObject({ verdict: "UNVERIFIED", kinds: ["NOT_LOADED"] });
    }
    expect(await rig.invoke("Later.name")).toBe("first");
    expect(await rig.prove("Later.name")).toMatchObject({ result: "second", caveats: [], outstanding: [] });
  });

  test("survives a thread in an obsolete frame, and names it", async () => {
    const rig = await Rig.forTest(jdk, { classes: { Total: TOTAL }, ...NO_AGENT });
    await rig.invoke("Total.park");
    for (const [from, to] of [
      ["first", "second"],
      ["second", "third"],
    ]) {
      rig.edit("Total", from, to);
      const caveats = [{ kind: "OLD_FRAMES", message: expect.stringContaining("stuck-worker") }];
      expect(await rig.prove("Total.stay", false)).toMatchObject({ result: to, caveats });
    }
    expect(rig.jvm.alive()).toBe(true);
  });

  test("is reached by its port alone, and with the agent where that can be loaded", async () => {
    const rig = await Rig.forTest(jdk, { classes: { Total: TOTAL } });
    const closed = await rig.workspace.startJvm(jdk, "app.Main", {
      jdwp: true,
      args: ["Total"],
      jvmOptions: ["-XX:+DisableAttachMechanism"],
    });
    const open = await rig.workspace.startJvm(jdk, "app.Main", { jdwp: true });
    rig.edit("Total", "total ", "sum ");
    for (const [jvm, verdict] of [
      [closed, "UNVERIFIED"],
      [open, "PROVEN"],
    ] as const) {
      const input = { ...callOf("Total.text", [1]), host: "localhost", port: jvm.debugPort, allowAttach: true };
      for (let call = 0; call < 2; call++) {
        expect((await rig.mcp.call("run_and_invoke", input)).data).toMatchObject({
          verdict,
          invokeResult: { result: "sum 1" },
        });
      }
    }
  });
});
