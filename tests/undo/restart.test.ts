// `allowRestart` and `compare` on a plain program that Hotproof launched. The tests are one story, in order.

import { rmSync } from "node:fs";
import { join } from "node:path";

import { afterAll, beforeAll, describe, expect, test } from "vitest";

import { Client } from "../debugger/rig.ts";
import { isRunning, JDK17, JDK25, Workspace } from "../harness/index.ts";
import { callOf, fileOf, Rig } from "../proof/rig.ts";

const SOURCES = {
  Main: `public class Main {
  static final Till TILL = new Till();
  public static void main(String[] arguments) throws Exception {
    Till.name(0);
    System.out.println("ready");
    System.in.read();
  }
  static int fee() { return TILL.fee; }
  static String read(String name) throws Exception {
    try (java.io.InputStream in = Main.class.getResourceAsStream(name)) { return new String(in.readAllBytes()); }
  }
}`,
  Size: "public enum Size { SMALL, LARGE }",
  Jobs: `public class Jobs {
  static int level = Integer.parseInt("1");
  static String run(boolean first) {
    return new Object() { public String toString() { return "second"; } }.toString();
  }
}`,
  Base: "public class Base {}",
  Till: `public class Till {
  static int calls;
  static int rate = Integer.parseInt("1");
  int fee = 5;
  static String name(int index) {
    Size size = Size.values()[index];
    return "size " + size;
  }
  static int count() {
    System.out.println("counting");
    return ++calls * rate;
  }
}`,
};
const SETTINGS = "src/application.properties";
const TEMPLATE = "src/templates/home.html";

describe("a launched program", () => {
  const files = Object.entries(SOURCES).map(([name, body]) => [fileOf(name), `package app; ${body}`]);
  const client = new Client();
  let workspace: Workspace;
  let pid: string;
  beforeAll(async () => {
    workspace = Workspace.create({ files: Object.fromEntries(files) });
    workspace.write(SETTINGS, "mode=1");
    workspace.write(TEMPLATE, "one");
    const configurations = [{ name: "Till", mainClass: "app.Main", readyWhen: "ready" }];
    workspace.write(".hotproof/launch.json", JSON.stringify({ version: 1, configurations }));
    client.mcp = await workspace.mcp({ JAVA_HOME: JDK25.home });
    ({ pid } = await client.ok("execute_debug_tools_run_configuration", { configurationName: "Till" }));
  });
  afterAll(() => workspace.dispose());

  const edit = (name: string, from: string, to: string) => workspace.edit(fileOf(name), from, to);
  async function prove(method: string, args: unknown[], options: object = { allowRestart: true }) {
    const { data, error } = await client.mcp.call("run_and_invoke", { ...callOf(method, args), ...options });
    expect(data.hotswap, error?.message).toBeDefined();
    return { ...data, result: data.invokeResult?.result };
  }

  test("an edit that a swap takes, or that does not compile, restarts nothing", async () => {
    edit("Till", '"size "', "missing");
    expect(await prove("Till.name", [0])).toMatchObject({ verdict: "NOT_SWAPPED", restart: null });
    edit("Till", "missing", '"Size "');
    expect(await prove("Till.name", [0])).toMatchObject({ verdict: "PROVEN", restart: null, result: "Size SMALL" });
    expect(isRunning(pid)).toBe(true);
  });

  test("a source that only the user's build can compile restarts nothing", async () => {
    const kotlin = "src/app/Receipt.kt";
    workspace.write(kotlin, "package app\nclass Receipt");
    edit("Till", '"Size "', '"a size "');
    expect(await prove("Till.name", [0])).toMatchObject({ caveats: [{ kind: "NOT_BUILT" }], restart: null });
    rmSync(join(workspace.root, kotlin));
    edit("Till", '"a size "', '"Size "');
    expect(await prove("Till.name", [0])).toMatchObject({ verdict: "PROVEN", restart: null });
  });

  test("compare runs the method twice, and only when there is an edit that can follow", async () => {
    const compare = () => prove("Till.count", [], { compare: true });
    expect(await compare()).toMatchObject({ result: "1", comparison: { beforeInvocationId: null, result: null } });
    edit("Till", '"counting"', "missing");
    expect(await compare()).toMatchObject({ verdict: "NOT_SWAPPED", comparison: { beforeInvocationId: null } });
    edit("Till", "missing", '"adding"');
    const { verdict, comparison, logs } = await compare();
    expect([verdict, logs.length]).toEqual(["PROVEN", 1]);
    expect(comparison).toMatchObject({
      summary: expect.stringMatching(/^The method ran twice.* Different: result, logs\./),
      result: { same: false, rows: [{ before: "2", after: "3" }] },
      logs: { rows: [{ before: expect.stringMatching(/counting$/), after: expect.stringMatching(/adding$/) }] },
      notes: [expect.stringContaining("the first call changed stands")],
    });
    expect((await client.fails("run_and_invoke", { test: "Any", compare: true })).message).toContain("compare is for");
  });

  test("a first call that meets a breakpoint holds the swap back", async () => {
    edit("Till", '"adding"', '"summing"');
    const { breakpointId } = await client.ok("jdwp_set_breakpoint", { className: "app.Till", lineNumber: 11 });
    const error = await client.fails("run_and_invoke", { ...callOf("Till.count"), compare: true });
    expect(error.message).toContain("held at a breakpoint, so nothing was swapped");
    await client.ok("jdwp_clear_breakpoint", { breakpointId });
    await client.ok("jdwp_resume");
    const { logs } = await client.ok("get_invocation", { invocationId: error.details.invocationId });
    expect(logs).toMatchObject([{ message: "adding" }]);
    expect((await prove("Till.count", [])).verdict).toBe("PROVEN");
  });

  test("a refused edit is restarted into, and is still counted", async () => {
    edit("Size", "LARGE", "LARGE, HUGE");
    edit("Till", '    return "Size "', '    if (size == Size.HUGE) return "too big";\n    return "Size "');
    const refused = await prove("Till.name", [0], { compare: true });
    expect(refused).toMatchObject({ verdict: "NOT_SWAPPED", restart: null, comparison: { beforeInvocationId: null } });

    const run = await prove("Till.name", [0]);
    expect(run).toMatchObject({
      verdict: "PARTLY_PROVEN",
      reason: expect.stringMatching(/^The program was restarted\./),
      restart: { restarted: true, previousConnectionId: refused.connectionId, message: expect.stringMatching(/Size/) },
      caveats: [],
      hotswap: { status: "SUCCESS", readBack: "FULL" },
    });
    expect(run.changedMethods).toContainEqual(expect.objectContaining({ methodName: "name", linesNotReached: [7] }));
    expect([isRunning(pid), run.connectionId === refused.connectionId]).toEqual([false, false]);
    expect(await prove("Till.count", [])).toMatchObject({ verdict: "NOT_REACHED", restart: null, result: "1" });
    expect(await prove("Till.name", [2])).toMatchObject({ verdict: "PROVEN", restart: null, result: "too big" });
  });

  test("a caveat from an earlier reload restarts it, and an initialiser counts where it has really run", async () => {
    edit("Till", "fee = 5", "fee = 6");
    edit("Main", "new Till();", 'new Till();\n  static { System.out.println("starting"); }');
    expect((await prove("Main.fee", [], {})).result).toBe("5");
    expect(await prove("Main.fee", [])).toMatchObject({
      verdict: "PROVEN",
      reason: expect.stringContaining("for initialisers, since the restart"),
      restart: { restarted: true },
      result: "6",
    });

    edit("Till", "  int fee", "  static { if (rate > 1) calls = 100; }\n  int fee");
    expect(await prove("Main.fee", [])).toMatchObject({ verdict: "PARTLY_PROVEN", restart: { restarted: true } });
  });

  test("breakpoints are put back on their lines, and the call goes on to its verdict", async () => {
    const { breakpointId } = await client.ok("jdwp_set_breakpoint", { className: "app.Till", lineNumber: 13 });
    edit("Till", "class Till {", "class Till extends Base {\n");
    edit("Till", "++calls * rate", "++calls * rate * 7");
    const run = await prove("Till.count", []);
    expect(run).toMatchObject({ verdict: null, restart: { restarted: true }, invokeResult: { state: "STOPPED" } });
    expect(run.invokeResult!.stop!.summary).toMatchObject({ breakpointId, at: { line: 14 } });
    await client.ok("jdwp_clear_breakpoint", { breakpointId });
    await client.ok("jdwp_resume");
    const { invocationId } = run.invokeResult!;
    expect(await client.ok("get_invocation", { invocationId })).toMatchObject({ verdict: "PROVEN", result: "7" });
    expect((await client.fails("revert_hotswap")).code).toBe("HOTSWAP_CLASS_STRUCTURE_CHANGED");
  });

  test("configuration alone is in effect and UNVERIFIED, and a template beside it has to be read", async () => {
    workspace.write(SETTINGS, "mode=2");
    expect(await prove("Main.read", ["/application.properties"])).toMatchObject({
      verdict: "UNVERIFIED",
      restart: { restarted: true },
      caveats: [],
      result: "mode=2",
    });
    workspace.write(SETTINGS, "mode=3");
    workspace.write(TEMPLATE, "two");
    expect(await prove("Till.count", [])).toMatchObject({ verdict: "NOT_REACHED", restart: { restarted: true } });
    expect(await prove("Main.read", ["/templates/home.html"])).toMatchObject({
      verdict: "PROVEN",
      restart: null,
      result: "two",
    });
  });

  test("an anonymous class that the last JVM knew under another number is counted", async () => {
    expect((await prove("Jobs.run", [false])).result).toBe("second");
    const added = 'new Object() { public String toString() { return level > 5 ? "never" : "first"; } }.toString()';
    edit("Jobs", "    return new", `    if (first) return ${added};\n    return new`);
    edit("Jobs", '"1"', '"2"');
    const run = await prove("Jobs.run", [true]);
    expect(run).toMatchObject({ verdict: "PARTLY_PROVEN", restart: { restarted: true }, result: "first" });
    expect(run.changedMethods).toContainEqual(
      expect.objectContaining({ className: "app.Jobs$1", methodName: "toString", ran: 1, linesNotReached: [4] }),
    );
  });

  test("the terminal compares across a restart", async () => {
    edit("Till", " extends Base", "");
    edit("Till", "* 7", "* 9");
    const { code, stdout } = await workspace.hotproof(["verify", "app.Till#count", "--compare", "--allow-restart"]);
    expect(code, stdout).toBe(0);
    expect(stdout).toMatch(/^✓ PROVEN\n {2}The program was restarted\.[^]*\nRestart +Till was restarted/);
    expect(stdout).toMatch(/\nCompare +The method ran twice[^]*restarted between[^]*\n +- 7\n +\+ 9\n/);
  });

  test("a program that fails to start again says so", async () => {
    edit("Main", 'System.out.println("starting");', 'Integer.parseInt("no number");');
    const error = await client.fails("run_and_invoke", { ...callOf("Main.fee"), allowRestart: true });
    expect([error.code, error.message]).toEqual(["LAUNCH_FAILED", expect.stringMatching(/was stopped[^]*no number/)]);
  });
});

test("a program that Hotproof did not launch is left running", async () => {
  const rig = await Rig.forTest(JDK17, { classes: { Size: SOURCES.Size, Till: SOURCES.Till } });
  rig.edit("Size", "LARGE", "LARGE, HUGE");
  const { data } = await rig.mcp.call("run_and_invoke", { ...callOf("Till.name", [0]), allowRestart: true });
  expect(data).toMatchObject({
    verdict: "NOT_SWAPPED",
    restart: { restarted: false, message: expect.stringContaining("did not launch") },
  });
  expect(rig.jvm.alive()).toBe(true);
});
