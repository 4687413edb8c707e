// `hotproof mcp` as the official client sees it.

import { existsSync } from "node:fs";

import { describe, expect, onTestFinished, test } from "vitest";

import { eventually, GREETER, GREETER_FILE, hello, Workspace } from "./harness/index.ts";

/** The fields that prompts written for DebugTools read, by tool. */
const FIELDS = {
  run_and_invoke: `
    data.success data.steps[].name data.steps[].status data.steps[].message data.invokeResult data.hotswap
    data.error data.logs data.sql`,
  get_debug_tools_status: `
    data.project.name data.project.path data.connections[].springReady data.connections[].httpProbe
    data.connections[].capabilities.invokeJavaMethod data.connections[].capabilities.classLoaderQuery
    data.connections[].capabilities.resultFetch data.connections[].capabilities.logs
    data.connections[].capabilities.sql data.attachableJvms data.debuggerSessions[].hotSwap data.nextAction`,
  list_attachable_jvms: `
    count jvms[].pid jvms[].displayName jvms[].attachName jvms[].configurationName jvms[].moduleName
    jvms[].projectName`,
  attach_local_jvm: `
    pid attachName message connectionId host port httpPort`,
  list_debug_tools_connections: `
    count connections[].connectionId connections[].applicationName connections[].pid connections[].source
    connections[].host connections[].port connections[].httpPort connections[].remark connections[].state
    connections[].active connections[].defaultClassLoader.name connections[].defaultClassLoader.identity
    connections[].headers connections[].printSqlType`,
  list_debug_tools_run_configurations: `
    count configurations[].name configurations[].typeName configurations[].typeDisplayName
    configurations[].mainClassName configurations[].moduleName`,
  execute_debug_tools_run_configuration: `
    configurationName executorId autoAttachEnabled requiresManualAttach nextAction expectedMainClassName
    expectedModuleName message availableConfigurationNames`,
  compile_and_reload_modified_files: `
    sessionName compileBeforeReload message availableSessionNames operationId status errorCode changedFiles
    compiledClasses reloadedClasses skippedClasses classResults`,
  get_hotswap_operation: `
    data.success data.sessionName data.compileBeforeReload data.message data.availableSessionNames data.operationId
    data.status data.errorCode data.changedFiles data.compiledClasses data.reloadedClasses data.skippedClasses
    data.classResults`,
  invoke_java_method: `
    applicationName className methodName parameterTypes resultClassType result throwable offsetPath traceOffsetPath
    durationMillis resultJson resultFetchStatus resultFetchError`,
  read_target_application_logs: `
    data[].timestamp data[].level data[].logger data[].thread data[].message data[].throwable`,
  get_last_sql_statements: `
    data[].timestamp data[].sql data[].consumeTimeMillis data[].dbType data[].applicationName`,
};

const CONNECTING_TOOLS = [
  "attach_local_jvm",
  "connect_debug_tools_agent",
  "attach_remote_jvm",
  "jdwp_connect",
  "jdwp_wait_for_attach",
  "jdwp_disconnect",
  "jdwp_reconnect",
];

const DESTRUCTIVE_TOOLS = `
  run_and_invoke compile_and_reload_modified_files revert_hotswap
  delete_remote_target execute_debug_tools_run_configuration control_launched_program
  invoke_java_method delete_saved_call
  jdwp_set_fast_logpoint jdwp_set_fast_breakpoint jdwp_restore_fast_logpoints
  jdwp_pop_frame jdwp_force_return jdwp_to_string jdwp_evaluate_expression jdwp_assert_expression
  jdwp_cancel_evaluation jdwp_set_local jdwp_set_field jdwp_evaluate_watchers`
  .trim()
  .split(/\s+/);

const HOST = { host: "127.0.0.1" };

/** `name[]` steps into a list, which must not be empty, and whose every item must have the rest. */
function has(value: unknown, [step, ...rest]: string[]): boolean {
  if (step === undefined) return value !== undefined;
  const field = (value as Record<string, unknown> | null | undefined)?.[step.replace("[]", "")];
  if (!step.endsWith("[]")) return has(field, rest);
  return Array.isArray(field) && field.length > 0 && field.every((item) => has(item, rest));
}

describe("before any tool is called", () => {
  test("the tools are listed with plain schemas, and no backend is started for that", async () => {
    const { workspace } = hello();
    const { client } = await workspace.mcp();
    const { tools } = await client.listTools();

    expect(client.getServerVersion()?.name).toBe("hotproof");
    expect(client.getInstructions()).toMatch(/run_and_invoke[^]*PROVEN/);
    expect(tools.map(({ name }) => name)).toEqual(expect.arrayContaining(Object.keys(FIELDS)));
    expect(tools.map(({ name }) => name)).not.toContain("get_snapshot");
    expect(Buffer.byteLength(JSON.stringify({ tools }))).toBeLessThan(64_000);
    const destructive = tools.filter(({ annotations }) => annotations?.destructiveHint);
    expect(destructive.map(({ name }) => name)).toEqual(DESTRUCTIVE_TOOLS);
    for (const { inputSchema, outputSchema, annotations } of tools) {
      expect(annotations).toEqual({ readOnlyHint: expect.any(Boolean), destructiveHint: expect.any(Boolean) });
      expect(outputSchema).toBeUndefined();
      expect(JSON.stringify(inputSchema)).not.toMatch(/"(\$ref|anyOf|oneOf|allOf|format)":/);
      expect(inputSchema.properties).toHaveProperty("projectPath");
      for (const property of Object.values(inputSchema.properties ?? {})) {
        expect(property).toMatchObject({ type: expect.any(String), description: expect.any(String) });
      }
    }
    expect(tools.find(({ name }) => name === "attach_local_jvm")?.inputSchema.required).toEqual(["pid"]);
    expect(existsSync(workspace.home)).toBe(false);
  });

  test("closing standard input ends the server, which has printed nothing", async () => {
    expect(await hello().workspace.hotproof(["mcp"], { stdin: "" })).toEqual({ code: 0, stdout: "", stderr: "" });
  });
});

describe("the flags", () => {
  test("narrow the list, and the instructions name only tools that are in it", async () => {
    const { workspace } = hello();
    const { tools } = await (await workspace.mcp()).client.listTools();
    const all = tools.map(({ name }) => name);
    const debugging = all.filter((name) => name.startsWith("jdwp_"));
    const harmless = tools.filter(
      ({ name, annotations }) => annotations?.readOnlyHint || CONNECTING_TOOLS.includes(name),
    );
    const sets = { all, debugger: debugging, workflow: all.filter((name) => !debugging.includes(name)) };
    for (const [set, names] of Object.entries(sets)) {
      for (const readOnly of [[], ["--read-only"]]) {
        const { client } = await workspace.mcp({}, ["--tools", set, ...readOnly]);
        const offered = (await client.listTools()).tools.map(({ name }) => name);
        expect(offered).toEqual(
          names.filter((name) => !readOnly.length || harmless.some((tool) => tool.name === name)),
        );
        const mentioned = client.getInstructions()?.match(/\b[a-z]+(_[a-z]+)+\b/g) ?? [];
        expect(mentioned.length).toBeGreaterThan(2);
        expect(offered).toEqual(expect.arrayContaining(mentioned));
        expect("resources" in (client.getServerCapabilities() ?? {})).toBe(set !== "workflow");
      }
    }
  });

  test.each([
    ["--read-only", "jdwp_evaluate_expression"],
    ["--read-only", "jdwp_set_breakpoint"],
    ["--read-only", "invoke_java_method"],
    ["--tools workflow", "jdwp_get_threads"],
    ["--tools debugger", "get_debug_tools_status"],
    ["--tools debugger --read-only", "run_and_invoke"],
  ])("%s refuses %s by name, before any backend hears of it", async (flags, tool) => {
    const { workspace } = hello();
    const mcp = await workspace.mcp({}, flags.split(" "));
    const { error } = await mcp.call(tool);
    expect(error?.message).toBe(`${tool} is not offered, because this server was started with ${flags}.`);
    const tools = (await mcp.client.listTools()).tools.map(({ name }) => name);
    for (const unknown of ["no_such_tool", "get_snapshot"]) {
      const message = expect.stringContaining(`There is no tool named ${unknown}.`);
      await expect(mcp.call(unknown)).rejects.toMatchObject({ code: -32602, message, data: { tools } });
    }
    expect(existsSync(workspace.home)).toBe(false);
  });

  test("the default debug port is each client's own: --port, else JVM_JDWP_PORT", async () => {
    const { workspace, start } = hello();
    const [first, second] = [
      String((await start({ jdwp: true })).debugPort),
      String((await start({ jdwp: true })).debugPort),
    ];
    const byFlag = await workspace.mcp({ JVM_JDWP_PORT: first }, ["--port", second]);
    expect((await byFlag.call("jdwp_connect", HOST)).address).toBe(`127.0.0.1:${second}`);
    const byVariable = await workspace.mcp({ JVM_JDWP_PORT: first });
    expect((await byVariable.call("jdwp_wait_for_attach", { ...HOST, port: null })).address).toBe(`127.0.0.1:${first}`);

    const misled = await workspace.mcp({ JVM_JDWP_PORT: "70000" });
    expect((await misled.call("jdwp_connect", HOST)).text).toMatch(
      /^Error \(INVALID_ARGUMENT\): JVM_JDWP_PORT must be a port from 1 to 65535, not 70000\.\nHint: /,
    );
  });
});

describe("the debugger's replies", () => {
  test("are prose, with the same facts as structured content", async () => {
    const { workspace, start } = hello();
    const suspended = "-agentlib:jdwp=transport=dt_socket,server=y,suspend=y,address=127.0.0.1:0";
    const [jvm, mcp] = await Promise.all([
      start({ jvmOptions: [suspended], ready: /address: \d+\s/ }),
      workspace.mcp(),
    ]);
    const attached = await mcp.call("jdwp_connect", { ...HOST, port: jvm.debugPort });
    expect(attached.text).toMatch(/^Attached to 127.0.0.1:\d+: [^]*\nEvent fired at .*via=vm_start\)\n/);

    const { breakpointId, text } = await mcp.call("jdwp_set_breakpoint", { className: GREETER, lineNumber: 14 });
    expect(text).toMatch(new RegExp(`^Breakpoint #${breakpointId} .* \\[PENDING\\]`));
    const waited = await mcp.call("jdwp_resume_until_event");
    expect(waited).toMatchObject({ status: "stopped", notices: [] });
    const tags = `ID=${waited.stop?.summary.threadId}, suspended=all, breakpoint=${breakpointId}`;
    expect(waited.text.split("\n").slice(0, 2)).toEqual([
      `Event fired at ${GREETER}:14. Thread: main (${tags})`,
      "> if (name.isEmpty()) {",
    ]);
    expect(waited.text).toMatch(/\n {2}#0 hello.Greeter.greet:14\n[^]*\nLocals:\n {2}name = "world"/);

    const evaluate = async (expression: string) => (await mcp.call("jdwp_evaluate_expression", { expression })).text;
    expect(await evaluate("name\n  .length()")).toBe("Result of name .length(): 5");
    expect(await evaluate(`${"-(".repeat(90)}1${")".repeat(90)}`)).toMatch(/\): 1$/);
    await evaluate(String.raw`Thread.currentThread().setName("a\nOK")`);
    expect((await mcp.call("jdwp_get_threads")).text).toMatch(/^a\\nOK \(ID=\d+\) /m);
    expect((await mcp.call("jdwp_get_events")).text).toMatch(
      /^\d+\. \[s1\] \[BREAKPOINT\] .* \(\d\d:\d\d:\d\d\.\d{3}\)$/m,
    );
  });

  test("the resources are the diagnosis, whole and its local JVMs", async () => {
    const { workspace, start } = hello();
    const [jvm, mcp] = await Promise.all([start({ jdwp: true }), workspace.mcp()]);
    await mcp.call("jdwp_connect", { ...HOST, port: jvm.debugPort });
    const read = async (uri: string) => (await mcp.client.readResource({ uri })).contents;
    const holding = (uri: string, text: string) => [{ uri, mimeType: "text/plain", text: expect.stringMatching(text) }];
    const listed = `Local JVMs:[^]*\n  pid ${jvm.pid}, `;

    expect((await mcp.client.listResources()).resources.map(({ uri }) => uri)).toEqual([
      "jdwp://diagnose",
      "jdwp://jvms",
    ]);
    const whole = `^Hotproof [^]*\nDebugger: 127.0.0.1:${jvm.debugPort}, [^]*${listed}`;
    expect(await read("jdwp://diagnose")).toEqual(holding("jdwp://diagnose", whole));
    expect(await read("jdwp://jvms")).toEqual(holding("jdwp://jvms", `^${listed}`));
    await expect(read("jdwp://other")).rejects.toThrow("There is no resource jdwp://other.");
  });
});

test("real replies about the shop have every field that DebugTools prompts read", async () => {
  const workspace = Workspace.create({ copyOf: "sandbox/shop" });
  onTestFinished(() => workspace.dispose());
  const mcp = await workspace.mcp();
  const absent: Record<string, string[]> = {};
  const call = async <Tool extends keyof typeof FIELDS>(tool: Tool, args: object = {}) => {
    const reply = await mcp.call(tool, args);
    expect(reply.error).toBeNull();
    const paths = FIELDS[tool].trim().split(/\s+/);
    absent[tool] = paths.filter((path) => !has(reply, path.split(".")));
    return reply;
  };
  const quote = {
    className: "dev.hotproof.shop.pricing.PricingService",
    methodName: "quote",
    argsJson: '["KETTLE", 10]',
  };

  await call("list_debug_tools_run_configurations");
  const { pid } = await call("execute_debug_tools_run_configuration", { configurationName: "ShopApplication" });
  await call("attach_local_jvm", { pid });
  await call("list_attachable_jvms");
  await call("list_debug_tools_connections");
  await call("get_debug_tools_status");
  const { invocationId } = await call("invoke_java_method", quote);
  const logs = await call("read_target_application_logs", { invocationId });
  await call("get_last_sql_statements", { invocationId });
  workspace.edit("src/main/java/dev/hotproof/shop/pricing/PricingService.java", ".add(", ".subtract(");
  const { operationId } = await call("compile_and_reload_modified_files");
  await call("get_hotswap_operation", { operationId });
  await call("run_and_invoke", quote);

  expect(absent).toEqual(Object.fromEntries(Object.keys(FIELDS).map((tool) => [tool, []])));
  expect(pid).toMatch(/^\d+$/);
  expect(logs).toMatchObject({
    data: [{ message: "Quoted 10 x KETTLE at 275.00", timestamp: expect.any(Number) }],
    coverage: { sources: expect.any(Array) },
    dropped: 0,
  });

  const { stdout } = await workspace.hotproof(["verify", `${quote.className}#quote`, quote.argsJson]);
  expect(stdout, "the terminal sees the same swap").toMatch(
    /^✓ PROVEN\n[^]*\nSQL +select .*'KETTLE'\n.* ms · 1 row · /,
  );
});

describe("errors", () => {
  test("every failure has one shape", async () => {
    const mcp = await hello().workspace.mcp();
    const call = { className: GREETER, methodName: "leave" };
    const failures: [string, object, string, string][] = [
      ["attach_local_jvm", {}, "INVALID_ARGUMENT", "attach_local_jvm needs the parameter pid."],
      ["list_attachable_jvms", { projectPath: 7 }, "INVALID_ARGUMENT", "projectPath must be a path, as text."],
      ["invoke_java_method", { ...call, dryRun: true }, "INVALID_ARGUMENT", "has no parameter dryRun."],
      ["run_and_invoke", call, "NO_CONNECTION", ""],
      ["read_target_application_logs", {}, "NO_CONNECTION", ""],
      ["get_hotswap_operation", { operationId: "none" }, "HOTSWAP_OPERATION_NOT_FOUND", "none"],
    ];
    const ids = new Set<string>();
    for (const [tool, args, code, message] of failures) {
      const { error, requestId, timestamp } = await mcp.call(tool, args);
      expect(error, tool).toMatchObject({ code, message: expect.stringContaining(message) });
      expect(Object.keys(error ?? {}).join(" ")).toBe(
        "code message hint availableOptions retryable nextAction details",
      );
      expect(new Date(timestamp).toISOString()).toBe(timestamp);
      ids.add(requestId);
    }
    expect(ids.size).toBe(failures.length);
  });

  test("a failure with nothing to show also fills the fields that DebugTools prompts read", async () => {
    const { workspace, main, start } = hello();
    const mcp = await workspace.mcp();
    const invoked = await mcp.call("invoke_java_method", { className: GREETER, methodName: "leave" });
    expect(invoked.throwable).toBe(invoked.error?.message);
    const run = await mcp.call("run_and_invoke", { className: GREETER, methodName: "leave" });
    expect(run.data).toEqual({ success: false, verdict: null, error: run.error });
    const launched = await mcp.call("execute_debug_tools_run_configuration", { configurationName: "Other" });
    expect(launched.availableConfigurationNames).toEqual([main]);
    const operation = await mcp.call("get_hotswap_operation", { operationId: "none" });
    expect(operation.data.errorCode).toBe("HOTSWAP_OPERATION_NOT_FOUND");

    const { sessionName } = await mcp.call("attach_local_jvm", { pid: (await start()).pid });
    expect(await mcp.call("compile_and_reload_modified_files", { sessionName: "other" })).toMatchObject({
      errorCode: "SESSION_NOT_FOUND",
      availableSessionNames: [sessionName],
    });
    const misspelt = await mcp.call("compile_and_reload_modified_files", { session: "other" });
    expect(misspelt).toMatchObject({ errorCode: "INVALID_ARGUMENT", availableSessionNames: [] });
  });

  test("a compile error is a failure that still has its diagnostics", async () => {
    const { workspace, start } = hello();
    const [jvm, mcp] = await Promise.all([start(), workspace.mcp()]);
    await mcp.call("attach_local_jvm", { pid: Number(jvm.pid) });
    workspace.edit(GREETER_FILE, "return FAREWELL;", "return missing;");
    expect(await mcp.call("compile_and_reload_modified_files")).toMatchObject({
      success: false,
      error: { code: "HOTSWAP_COMPILE_FAILED" },
      errorCode: "HOTSWAP_COMPILE_FAILED",
      diagnostics: [{ file: GREETER_FILE, line: 21 }],
    });
  });
});

describe("long work", () => {
  test("a launch reports progress, and what the program prints stays off the protocol", async () => {
    const { workspace, main } = hello();
    const mcp = await workspace.mcp();
    const steps: { progress: number; message?: string }[] = [];
    const input = { className: GREETER, methodName: "leave", allowStart: true, runConfigurationName: main };
    const { data } = await mcp.call("run_and_invoke", input, { onprogress: (step) => steps.push(step) });

    expect(data.invokeResult?.result).toBe("Goodbye");
    expect(steps.length).toBeGreaterThan(1);
    expect(steps).toEqual(steps.map((_, index) => ({ progress: index + 1, message: expect.any(String) })));
  });

  test("a slow call holds up no other, and cancelling it reaches the backend", async () => {
    const { workspace, start } = hello();
    const [jvm, mcp] = await Promise.all([start(), workspace.mcp()]);
    await mcp.call("attach_local_jvm", { pid: jvm.pid });
    const leave = async () =>
      (await mcp.call("invoke_java_method", { className: GREETER, methodName: "leave" })).result;
    const cancel = new AbortController();
    const input = { className: GREETER, methodName: "hang", timeoutMillis: 600_000 };
    const hanging = mcp.call("invoke_java_method", input, { signal: cancel.signal });
    await jvm.waitFor("hanging");
    expect(await leave()).toBe("Goodbye");

    cancel.abort("enough");
    await expect(hanging).rejects.toThrow("enough");
    await eventually(() => workspace.backendLog().includes("a request was cancelled"));
    expect(await leave()).toBe("Goodbye");
  });
});
