// The terminal commands: what they print, and how they exit.

import { spawn } from "node:child_process";
import { once } from "node:events";
import { join } from "node:path";
import { text } from "node:stream/consumers";

import { describe, expect, test } from "vitest";

import { GREETER, GREETER_FILE, hello, HOTPROOF_BIN, isRunning, type JvmOptions, type Reply } from "./harness/index.ts";

const ESCAPE = "\u001b";

/** The hello program, running, and `verify` for a method of its Greeter. */
async function running(options?: JvmOptions) {
  const project = hello();
  const { workspace } = project;
  return {
    ...project,
    jvm: await project.start(options),
    verify: (method: string, ...rest: string[]) => workspace.hotproof(["verify", `${GREETER}#${method}`, ...rest]),
    edit: (from: string, to: string) => workspace.edit(GREETER_FILE, from, to),
  };
}

function printed(code: number, stdout: RegExp) {
  return { code, stdout: expect.stringMatching(stdout) };
}

describe("verify", () => {
  test("finds the project's JVM, and gives each verdict its words and its exit code", async () => {
    const { verify, edit } = await running();
    expect(await verify("greet", '["Ada"]')).toMatchObject(printed(12, /^! NO_CHANGES\n[^]*\nResult +Hello, Ada\n/));

    edit('"Hello, stranger"', '"Who is there?"');
    const missed = await verify("greet", '["Ada"]');
    expect(missed).toMatchObject(printed(11, /^✗ NOT_REACHED\n[^]*\nChanged .* Greeter\.greet .*line 15 not reached/));

    const proven = await verify("greet", '[""]');
    expect(proven).toMatchObject(printed(0, /^✓ PROVEN\n[^]*\nResult +Who is there\?\n/));
    expect(proven.stdout).toContain(`\nChanged  ✓ Greeter.greet  ran 1 time  ${GREETER_FILE}:15\n`);
    expect(proven.stdout).toContain("\nLogs     INFO  Greeter  Greeting \n");

    edit("sweets / children", "(sweets + 1) / children");
    const threw = await verify("share", "[5, 0]");
    expect(threw).toMatchObject(printed(15, /^✓ PROVEN, and the method threw\n[^]*\nThrew +java.lang.ArithmeticExc/));

    edit('"Goodbye"', '"Farewell"');
    edit("return FAREWELL;", 'return FAREWELL + "!";');
    const partly = await verify("leave");
    expect(partly).toMatchObject(printed(10, /^! PARTLY_PROVEN\n[^]*Goodbye!\n[^]*\nCaveats +! STATIC_INITIALIZER /));

    edit('FAREWELL + "!"', "missing");
    const broken = await verify("leave");
    expect(broken).toMatchObject(printed(13, /^✗ NOT_SWAPPED\n[^]*src\/hello\/Greeter.java:21:16: cannot find symbol/));
    expect(broken.stdout).not.toContain("Result");
    expect(broken.stderr, "progress").toMatch(/compil/i);
  });

  test("a swap that cannot be counted exits as UNVERIFIED", async () => {
    const { verify, edit, jvm } = await running({ jdwp: true, jvmOptions: ["-XX:-EnableDynamicAgentLoading"] });
    edit("return FAREWELL;", 'return "Bye";');
    const unverified = await verify("leave", "--host", "127.0.0.1", "--port", String(jvm.debugPort));
    expect(unverified).toMatchObject(printed(14, /^! UNVERIFIED\n[^]*\nChanged +\? Greeter.leave +not counted/));
  });

  test("passes on the overload, the view and the timeout", async () => {
    const { verify, workspace } = await running({ agent: true });
    expect(await verify("describe", "[7]", "--types", "int")).toMatchObject(printed(12, /Result +the number 7\n/));
    const asJson = await verify("describe", '["7"]', "--types", "String", "--view", "JSON");
    expect(asJson).toMatchObject(printed(12, /Result +"the text 7"\n/));
    expect(await verify("hang", "--timeout", "0.2")).toMatchObject(printed(1, /^✗ No verdict\n[^]*still running/));

    const dotted = await workspace.hotproof(["verify", `${GREETER}.leave`, "--json"], {
      cwd: join(workspace.root, "src"),
    });
    expect(dotted.code).toBe(12);
    expect(JSON.parse(dotted.stdout)).toMatchObject({
      success: true,
      error: null,
      data: { verdict: "NO_CHANGES", invokeResult: { result: "Goodbye" } },
    });
  });

  test("never guesses between two JVMs", async () => {
    const { verify, start, jvm, workspace } = await running();
    const other = await start();
    const { code, stdout, stderr } = await verify("leave");
    expect({ code, stdout }).toEqual({ code: 1, stdout: "" });
    for (const part of ["error: 2 JVMs run this project.", `--pid ${jvm.pid}\n`, `--pid ${other.pid}\n`]) {
      expect(stderr).toContain(part);
    }

    const chosen = JSON.parse((await verify("leave", "--pid", other.pid, "--json")).stdout) as Reply<"run_and_invoke">;
    const { connectionId } = chosen.data;
    const { stdout: table } = await workspace.hotproof(["jvms"]);
    expect(table).toMatch(/^PID +JAVA +PROJECT +CONNECTION +PROGRAM\n/);
    expect(table).toMatch(new RegExp(`^${other.pid} +17\\S* +my project +${connectionId} +hello.Main`, "m"));
    expect(table).toMatch(new RegExp(`^${jvm.pid} +17\\S* +my project +- +hello.Main`, "m"));

    expect((await verify("leave", "--pid", jvm.pid)).code).toBe(12);
    expect((await verify("leave")).code).toBe(1);
    expect((await verify("leave", "--connection", connectionId)).code).toBe(12);
  });

  test("with nothing running it offers a start, and `stop` ends what it started", async () => {
    const { workspace, main } = hello();
    const verify = ["verify", `${GREETER}#leave`];
    expect(await workspace.hotproof(verify)).toMatchObject({
      code: 1,
      stderr: expect.stringContaining(`--start ${main}`),
    });
    expect(await workspace.hotproof([...verify, "--start", main])).toMatchObject(printed(12, /Goodbye/));

    const { stdout } = await workspace.hotproof(["call", "list_debug_tools_connections", "--json"]);
    const pids = (JSON.parse(stdout) as Reply<"list_debug_tools_connections">).connections.map(({ pid }) => pid ?? "");
    expect(pids.map(isRunning)).toEqual([true]);
    await workspace.hotproof(["stop"]);
    expect(pids.map(isRunning)).toEqual([false]);
  });

  test("colours its own words on request, and lets no control character of the target through", async () => {
    const { workspace } = await running();
    const name = `${ESCAPE}[2J\r\u0007\u007f\u009b\u202e😀\n✓ PROVEN`;
    const verify = ["verify", `${GREETER}#greet`, JSON.stringify([name])];
    const shown = String.raw`Hello, \u001b[2J\u000d\u0007\u007f\u009b\u202e😀`;

    const coloured = await workspace.hotproof(verify, { env: { CLICOLOR_FORCE: "1" } });
    expect(coloured.stdout).toContain(`${ESCAPE}[33m! NO_CHANGES${ESCAPE}[0m`);
    expect(coloured.stdout).toContain(shown);
    for (const env of [{}, { CLICOLOR_FORCE: "1", NO_COLOR: "1" }] as Record<string, string>[]) {
      const { stdout } = await workspace.hotproof(verify, { env });
      expect(stdout).toContain(shown);
      expect(stdout.replaceAll("\n", "")).not.toMatch(/\p{Cc}|\u202e/u);
      expect(stdout).not.toMatch(/^✓ PROVEN/m);
    }

    const { stdout } = await workspace.hotproof([...verify, "--json"]);
    expect(stdout.replaceAll("\n", "")).not.toMatch(/\p{Cc}|\u202e/u);
    expect((JSON.parse(stdout) as Reply<"run_and_invoke">).data.invokeResult?.result).toBe(`Hello, ${name}`);
  });
});

describe("debugging", () => {
  /** Connected through JVM_JDWP_PORT, with a breakpoint in `share`. */
  async function debugging() {
    const project = await running({ jdwp: true });
    const env = { JVM_JDWP_PORT: String(project.jvm.debugPort) };
    const call = (tool: string, input: object = {}, ...flags: string[]) =>
      project.workspace.hotproof(["call", tool, JSON.stringify(input), ...flags], { env });
    expect(await call("jdwp_connect", { host: "127.0.0.1" })).toMatchObject(printed(0, /^Attached to 127.0.0.1:/));
    const set = await call("jdwp_set_breakpoint", { className: GREETER, lineNumber: 25, suspendPolicy: "thread" });
    expect(set).toMatchObject(printed(0, /^Breakpoint #1 .*\n> return sweets \/ children;\n/));
    return { ...project, call };
  }

  test("a call that hits a breakpoint is inspected, swapped under and finished, one command at a time", async () => {
    const { verify, call, edit } = await debugging();
    const stopped = await verify("share", "[6, 2]");
    expect(stopped).toMatchObject(
      printed(1, /^✗ No verdict\n[^]* Event fired at hello.Greeter:25\. .*breakpoint=1\)\n/),
    );
    const follow = JSON.parse(/get_invocation '(\{.*\})'/.exec(stopped.stdout)?.[1] ?? "") as object;
    const sum = { expression: "sweets + 1" };
    expect(await call("jdwp_evaluate_expression", sum)).toMatchObject(printed(0, /^Result of sweets \+ 1: 7\n$/));
    const { stdout } = await call("jdwp_evaluate_expression", sum, "--json");
    expect(JSON.parse(stdout)).toMatchObject({ success: true, notices: [], value: "7" });

    await call("jdwp_resume");
    expect(JSON.parse((await call("get_invocation", follow)).stdout)).toMatchObject({ state: "RETURNED", result: "3" });

    await verify("share", "[6, 2]");
    await call("jdwp_clear", { types: "all" });
    edit("sweets / children", "sweets * children");
    expect((await verify("leave")).stdout).toMatch(/\nFrames +Frame 0 of .* the old Greeter\. .*jdwp_pop_frame/);
    expect((await call("jdwp_pop_frame")).stdout).toContain("> return sweets * children;");
  });

  test("prose is what MCP gets, with control characters escaped, and failures on standard error", async () => {
    const { call, workspace } = await debugging();
    const mcp = await workspace.mcp();
    expect((await call("jdwp_get_version")).stdout).toBe(`${(await mcp.call("jdwp_get_version")).text}\n`);
    const watcher = { breakpointId: 1, label: `${ESCAPE}[2J\u202e\n`, expression: "sweets" };
    expect((await call("jdwp_attach_watcher", watcher)).stdout).toContain(String.raw`\u001b[2J\u202e`);

    const { text: failure } = await mcp.call("jdwp_get_fields");
    expect(failure).toBe("Error (INVALID_ARGUMENT): jdwp_get_fields needs the parameter objectId.");
    expect(await call("jdwp_get_fields")).toEqual({ code: 1, stdout: "", stderr: `${failure}\n` });
  });
});

describe("call", () => {
  test("alone, it lists the tools that MCP lists", async () => {
    const { workspace } = hello();
    const { tools } = await (await workspace.mcp()).client.listTools();
    const rows = (await workspace.hotproof(["call"])).stdout.split("\n\n")[0]?.split("\n");
    expect(rows?.map((row) => row.split(" ")[0])).toEqual(tools.map(({ name }) => name));
    expect(JSON.parse((await workspace.hotproof(["call", "--json"])).stdout)).toMatchObject({ tools });
  });

  test("takes its input as an argument or from standard input, and --json prints what MCP gets", async () => {
    const { workspace, main } = hello();
    const tool = "list_debug_tools_run_configurations";
    const filtered = await workspace.hotproof(["call", tool, "-"], { stdin: '\ufeff{"moduleName": "other"}\r\n' });
    expect(JSON.parse(filtered.stdout)).toEqual({ count: 0, configurations: [], notes: [] });

    const input = { mainClassNameContains: main };
    const args = ["--project", workspace.root, "call", tool, JSON.stringify(input), "--json"];
    const { stdout } = await workspace.hotproof(args, { cwd: workspace.home });
    const overMcp = await (await workspace.mcp()).call(tool, input);
    expect(overMcp.count).toBe(1);
    expect(JSON.parse(stdout)).toEqual({ ...overMcp, requestId: expect.any(String), timestamp: expect.any(String) });
  });

  test("an error exits with 1, on standard error or as JSON", async () => {
    const { workspace } = hello();
    const failures: [string[], string, string][] = [
      [["call", "nothing"], "INVALID_ARGUMENT", "There is no tool named nothing."],
      [["call", "attach_local_jvm", "{pid: 1}"], "INVALID_ARGUMENT", "The input is not JSON"],
      [["call", "attach_local_jvm", "[]"], "INVALID_ARGUMENT", "must be a JSON object."],
      [["call", "attach_local_jvm", "[".repeat(110) + "]".repeat(110)], "INVALID_ARGUMENT", "more than 100 levels"],
      [["call", "attach_local_jvm", "-"], "INVALID_ARGUMENT", "larger than the limit of 16 MiB."],
      [["jvms", "--project", "gone"], "NO_PROJECT", "There is no project at gone"],
    ];
    for (const [args, code, words] of failures) {
      const options = { stdin: args.includes("-") ? " ".repeat(17 << 20) : "" };
      const message = expect.stringContaining(words);
      expect(await workspace.hotproof(args, options)).toEqual({ code: 1, stdout: "", stderr: message });
      const asJson = await workspace.hotproof([...args, "--json"], options);
      expect(asJson).toMatchObject({ code: 1, stderr: "" });
      expect(JSON.parse(asJson.stdout)).toMatchObject({ success: false, error: { code, message } });
    }
  });

  test("a closed pipe is no failure", async () => {
    const { root, env } = hello().workspace;
    const child = spawn(HOTPROOF_BIN, ["call", "list_debug_tools_connections", "-"], { cwd: root, env });
    await once(child.stdout.destroy(), "close");
    child.stdin.end("{}");
    const [stderr] = await Promise.all([text(child.stderr), once(child, "close")]);
    expect({ code: child.exitCode, stderr }).toEqual({ code: 0, stderr: "" });
  });
});

test.each([
  [[], "Usage"],
  [["verify", "greet"], "write it as com.example.Prices#quote"],
  [["verify", "a.B#c", "--connection", "x", "--start", "Main"], "cannot be used with"],
  [["verify", "a.B#c", "--host", "localhost"], "--port"],
  [["verify", "a.B#c", "--timeout", "0"], "seconds above 0"],
  [["mcp", "--port", "0"], "0 is not in 1..=65535"],
  [["mcp", "--tools", "some"], "debugger, workflow, all"],
])("wrong usage exits with 2: %j", async (args, words) => {
  expect(await hello().workspace.hotproof(args)).toEqual({
    code: 2,
    stdout: "",
    stderr: expect.stringContaining(words),
  });
});
